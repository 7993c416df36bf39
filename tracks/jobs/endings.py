"""How a job ends. Each function runs in a transaction that holds the job's row."""

from collections.abc import Iterable

from django.db.models import Count, Q
from django.db.models.functions import Now

from evaluation.problems import Problem, gettext_noop
from tracks.jobs.queue import HANDLERS
from tracks.models import Job
from tracks.models.jobs import OPEN_STATES

BROKE_DOWN = Problem(
    "job_failed",
    gettext_noop("The server could not finish this work. Nothing is wrong with your request: try it again."),
)


def settle(job: Job) -> None:
    """End a job whose own work is done, or leave it running without a worker until its children end."""
    children = job.children.aggregate(all=Count("id"), open=Count("id", filter=Q(state__in=OPEN_STATES)))
    if children["open"]:
        job.progress = 1 - children["open"] / children["all"]
        job.lease_until = None
        job.save(update_fields=["progress", "lease_until", "result", "problems"])
    elif children["all"] and (failed := job.children.filter(state=Job.State.FAILED).first()):
        fail(job, map(Problem.from_json, failed.problems))
    else:
        job.progress = 1
        _end(job, Job.State.DONE)


def fail(job: Job, problems: Iterable[Problem]) -> None:
    job.problems = [problem.as_json() for problem in problems]
    if (handler := HANDLERS.get(job.kind)) and handler.on_failure:
        handler.on_failure(job)
    _end(job, Job.State.FAILED)


def try_again_or_fail(job: Job) -> None:
    if job.attempt >= job.last_attempt:
        fail(job, [BROKE_DOWN])
    else:
        Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED, lease_until=None, republished_at=None, progress=0)


def _end(job: Job, state: Job.State) -> None:
    job.state = state
    Job.objects.filter(pk=job.pk).update(
        state=state,
        lease_until=None,
        finished_at=Now(),
        progress=job.progress,
        result=job.result,
        problems=job.problems,
    )
    if job.parent_id:
        # The lock makes children that end together count each other.
        parent = Job.objects.select_for_update(no_key=True).get(pk=job.parent_id)
        if parent.state == Job.State.RUNNING and parent.lease_until is None:
            settle(parent)
