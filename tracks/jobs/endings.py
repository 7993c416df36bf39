"""How a job ends. Each function runs in a transaction that holds the job's row."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Now

from evaluation.problems import Problem, gettext_noop
from tracks.jobs.queue import HANDLERS, announce
from tracks.models import Job
from tracks.models.jobs import OPEN_STATES
from tracks.prepared import prepared

BROKE_DOWN = Problem(
    Job.Fault.BROKE_DOWN.value,
    gettext_noop("The server could not finish this work. Nothing is wrong with your request: try it again."),
)
OUT_OF_TIME = Problem(
    Job.Fault.OUT_OF_TIME.value,
    gettext_noop(
        "This work took longer than the server allows. Try it again, or ask the site's operator for more time."
    ),
)
OUT_OF_MEMORY = Problem(
    Job.Fault.OUT_OF_MEMORY.value,
    gettext_noop(
        "This work needed more memory than the server allows. Ask the site's operator for more, and try again."
    ),
)
MOST_POSTPONEMENTS = 120
"""Each lasts a lease, so by default a job outlasts an outage of an hour."""


@prepared
def _children(parent: int) -> QuerySet[Job, tuple[str, int]]:
    return Job.objects.filter(parent=parent).values_list("state").annotate(Count("id"))


def settle(job: Job) -> None:
    """End a job whose own work is done, or leave it running without a worker until its children end."""
    children = dict(_children(job.pk))
    if still_open := sum(children.get(state, 0) for state in OPEN_STATES):
        job.progress = 1 - still_open / sum(children.values())
        job.lease_until = None
        job.save(update_fields=["progress", "lease_until", "result", "problems"])
    elif children and (failed := job.children.filter(state=Job.State.FAILED).first()):
        fail(job, map(Problem.from_json, failed.problems))
    else:
        job.progress = 1
        _end(job, Job.State.DONE)


def fail(job: Job, problems: Iterable[Problem]) -> None:
    job.problems = [problem.as_json() for problem in problems]
    faults = [problem["code"] for problem in job.problems if problem["code"] in Job.Fault.values]
    job.fault = faults[0] if faults and job.queue else ""  # No worker can take up what a command did itself.
    if (handler := HANDLERS.get(job.kind)) and handler.on_failure:
        handler.on_failure(job)
    _end(job, Job.State.FAILED)


def try_again_or_fail(job: Job) -> None:
    if job.attempt >= job.last_attempt:
        fail(job, [BROKE_DOWN])
    else:
        _queue_again(job, republished_at=None)


def postpone(job: Job) -> None:
    """The database or the storage is away, which uses up no attempt. The sweeper offers the job again in a while."""
    if job.postponed >= MOST_POSTPONEMENTS or not job.queue:
        fail(job, [BROKE_DOWN])
    else:
        _queue_again(job, republished_at=Now(), postponed=F("postponed") + 1, last_attempt=F("last_attempt") + 1)


def hand_back(job: Job) -> None:
    """Its worker was told to stop, which uses up no attempt either."""
    _queue_again(job, republished_at=None, last_attempt=F("last_attempt") + 1)


def retry(job: Job) -> None:
    """Start a failed job afresh. Of a parent's work, only that of its failed children is done again."""
    _restart(job)
    parent_id = job.parent_id
    while parent_id:
        parent = Job.objects.select_for_update(no_key=True).get(pk=parent_id)
        if parent.state == Job.State.FAILED:
            _await_children(parent)
        parent_id = parent.parent_id


def _restart(job: Job) -> None:
    failed = job.children.select_for_update(no_key=True).filter(state=Job.State.FAILED).order_by("pk")
    if children := list(failed):
        for child in children:
            _restart(child)
        _await_children(job)
        return
    fresh: dict[str, Any] = {"problems": [], "fault": "", "finished_at": None, "postponed": 0, "republished_at": None}
    _queue_again(job, last_attempt=F("attempt") + settings.JOB_ATTEMPTS, queued_at=Now(), **fresh)
    announce(job)


def _await_children(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, problems=[], fault="", finished_at=None)


def _queue_again(job: Job, **changes: Any) -> None:
    job.state = Job.State.QUEUED
    Job.objects.filter(pk=job.pk).update(state=job.state, lease_until=None, progress=0, **changes)


def _end(job: Job, state: Job.State) -> None:
    job.state = state
    Job.objects.filter(pk=job.pk).update(
        state=state,
        lease_until=None,
        finished_at=Now(),
        progress=job.progress,
        result=job.result,
        problems=job.problems,
        fault=job.fault,
    )
    if job.parent_id:
        # The lock makes children that end together count each other.
        parent = Job.objects.select_for_update(no_key=True).get(pk=job.parent_id)
        if parent.state == Job.State.RUNNING and parent.lease_until is None:
            settle(parent)
