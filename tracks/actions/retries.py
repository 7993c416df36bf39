from django.db import transaction
from django.utils.translation import gettext as _

from tracks import jobs
from tracks.access.jobs import job_to_retry
from tracks.access.standing import Visitor
from tracks.actions import audit
from tracks.models import Job, User
from tracks.refusals import Conflict, Hidden


@transaction.atomic
def retry_job(visitor: Visitor, job_id: int) -> Job:
    """Start afresh a job that failed by the server's fault. For its track's organisers and the site's operator."""
    if not isinstance(visitor, User):
        raise Hidden
    job = Job.objects.select_for_update(no_key=True).get(pk=job_to_retry(visitor, job_id).pk)
    if job.state != Job.State.FAILED:
        raise Conflict(_("Only a job that has failed can be retried."))
    if not job.can_be_retried:
        raise Conflict(_("This job would fail in the same way. Put right what it reports, and start the work again."))
    jobs.retry(job)
    audit.record(visitor, job.track, "retry_job", job=job.pk, kind=job.kind)
    return job
