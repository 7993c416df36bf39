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
