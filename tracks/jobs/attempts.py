"""One worker's try at one job: claim it, hold its lease, and write the result only if it is still ours."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Expression, F, QuerySet
from django.db.models.functions import Now
from django.dispatch import Signal
from django.utils import translation

from evaluation.problems import InputError, Problem
from tracks.jobs import endings
from tracks.jobs.queue import HANDLERS
from tracks.jobs.workers import process_name
from tracks.models import Job, Track
from tracks.outages import is_outage
from tracks.prepared import prepared
from tracks.refusals import Refused

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_REPORTS = 0.5
claimed = Signal()
"""Sent by a job that this process has just taken from the queue. Its limits count from then."""


class Superseded(Exception):
    """The lease ran out and the job has passed to another attempt."""


class Attempt:
    def __init__(self, job: Job, on_progress: Callable[[float], None] | None = None) -> None:
        self.job, self._on_progress = job, on_progress
        self.finished = False
        self._reported = time.monotonic()

    def progress(self, share: float) -> None:
        """Say how far the work is, from 0 to 1. It is cheap to call often."""
        if self._on_progress:
            self._on_progress(share)
        if time.monotonic() - self._reported >= SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            if not self._ours().update(progress=share):
                raise Superseded

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A short transaction that takes place only while this attempt is the current one."""
        with transaction.atomic():
            if not self._ours().update(lease_until=_lease()):
                raise Superseded
            yield

    @contextmanager
    def finishing(self, warnings: Iterable[Problem] = ()) -> Iterator[dict[str, Any]]:
        """The transaction that writes the results and ends the job. What goes in the dict is the job's result."""
        with transaction.atomic():
            if not _locked_if_ours(self.job.pk, self.job.attempt):
                raise Superseded
            yield self.job.result
            self.job.problems = [warning.as_json() for warning in warnings]
            endings.settle(self.job)
        self.finished = True

    def _ours(self) -> QuerySet[Job]:
        return _in_attempt(self.job.pk, self.job.attempt)


def _in_attempt(job: int, attempt: int) -> QuerySet[Job]:
    return Job.objects.filter(pk=job, state=Job.State.RUNNING, attempt=attempt, lease_until__isnull=False)


@prepared
def _locked_if_ours(job: int, attempt: int) -> QuerySet[Job, int]:
    return _in_attempt(job, attempt).select_for_update(no_key=True).values_list("pk", flat=True)


@prepared
def _waiting(waiting_job: int) -> QuerySet[Job]:
    return Job.objects.select_related("track", "user").filter(pk=waiting_job, state=Job.State.QUEUED)


def perform(job_id: int) -> None:
    """Do the job, unless it is taken or over: a message may arrive twice."""
    job = _waiting.first(job_id)
    if job is not None and _claim(job):
        claimed.send(job)
        carry_out(Attempt(job))


def take_on(kind: str, arguments: dict[str, Any], *, track: Track | None) -> Job:
    """A job that this process is about to `carry_out`. No worker could, so it is never queued and has one attempt."""
    return Job.objects.create(
        kind=kind,
        arguments=arguments,
        track=track,
        state=Job.State.RUNNING,
        attempt=1,
        last_attempt=1,
        lease_until=_lease(),
        worker=process_name(),
    )


def carry_out(attempt: Attempt) -> None:
    job, started = attempt.job, time.monotonic()
    facts = {"job": job.pk, "kind": job.kind, "attempt": job.attempt}
    try:
        with _renewing(attempt), translation.override((job.user and job.user.language) or settings.LANGUAGE_CODE):
            _work(attempt)
    except Superseded:
        logger.warning("Job %s passed to another worker; this attempt is dropped.", job.pk, extra={"facts": facts})
    else:
        facts |= {"state": job.state, "seconds": round(time.monotonic() - started, 3)}
        logger.info("job", extra={"facts": facts})


def _work(attempt: Attempt) -> None:
    job = attempt.job
    try:
        HANDLERS[job.kind].work(attempt, **job.arguments)
        if not attempt.finished:
            with attempt.finishing():
                pass
    except Superseded:
        raise
    except InputError as error:
        with attempt.holding():
            endings.fail(job, error.problems)
    except Refused as refusal:
        with attempt.holding():
            endings.fail(job, [Problem("refused", "%(reason)s", {"reason": str(refusal)})])
    except Exception as error:
        if not connection.in_atomic_block:
            connection.close()  # It may be the connection that broke.
        outage = is_outage(error)
        if not (outage or attempt.finished or attempt._ours().exists()):
            raise Superseded from error  # Its successor may well have removed what it was reading.
        if outage:
            logger.warning("Job %s (%s) waits for a service to return: %r", job.pk, job.kind, error)
        else:
            logger.exception("Job %s (%s) broke down in attempt %s.", job.pk, job.kind, job.attempt)
        if not attempt.finished:
            with attempt.holding():
                (endings.postpone if outage else endings.try_again_or_fail)(job)


def _claim(job: Job) -> bool:
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
    taken = waiting.update(
        state=Job.State.RUNNING, attempt=F("attempt") + 1, lease_until=_lease(), worker=process_name()
    )
    job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
    return bool(taken)


def _lease() -> Expression:
    """By the database's clock, since the workers' clocks may disagree."""
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


@contextmanager
def _renewing(attempt: Attempt) -> Iterator[None]:
    over = threading.Event()

    def renew() -> None:
        while not over.wait(settings.JOB_LEASE_SECONDS / 3):
            try:
                attempt._ours().update(lease_until=_lease())
            except Error:
                logger.warning("Could not renew the lease of job %s.", attempt.job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, name=f"lease-{attempt.job.pk}", daemon=True).start()
    try:
        yield
    finally:
        over.set()
