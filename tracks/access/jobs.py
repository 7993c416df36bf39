from django.db.models import QuerySet

from tracks.access.people import require_operator
from tracks.access.standing import Standing, Visitor
from tracks.models import Job
from tracks.refusals import Hidden


def visible_job(visitor: Visitor, job_id: int) -> Job:
    """A track's jobs are its organisers' business. Any other job is seen by the user who started it."""
    if job := Job.objects.select_related("track__campaign").filter(pk=job_id).first():
        if job.track and Standing(visitor, job.track.campaign, job.track).organises:
            return job
        if not job.track and job.user_id is not None and job.user_id == visitor.pk:
            return job
    raise Hidden


def track_jobs(who: Standing) -> QuerySet[Job]:
    who.require_organiser()
    return who.track.jobs.all()


def site_jobs(visitor: Visitor) -> QuerySet[Job]:
    """The operator may know that a job exists and how it stands, but not its arguments, result or faults in files."""
    require_operator(visitor)
    return Job.objects.defer("arguments", "result")


def jobs_awaiting_retry(visitor: Visitor) -> QuerySet[Job]:
    """A parent stands for its children."""
    return site_jobs(visitor).filter(state=Job.State.FAILED, parent=None).exclude(fault="")


def job_to_retry(visitor: Visitor, job_id: int) -> Job:
    if getattr(visitor, "is_operator", False) and (job := site_jobs(visitor).filter(pk=job_id).first()):
        return job
    return visible_job(visitor, job_id)
