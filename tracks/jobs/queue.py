"""Naming the kinds of job, and putting one in the queue."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from celery import current_app
from django.conf import settings
from django.db import transaction

from tracks.models import Job, Track, User

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

logger = logging.getLogger(__name__)
SECONDS_TO_SPARE_THE_BROKER = 5
_broker_failed_at = -math.inf
TASK_NAME = "runpool.perform_job"
Work = TypeVar("Work", bound=Callable[..., None])


@dataclass(frozen=True)
class Handler:
    work: Callable[..., None]
    label: "StrOrPromise"
    on_failure: Callable[[Job], None] | None


HANDLERS: dict[str, Handler] = {}


def handler(
    kind: str, label: "StrOrPromise", on_failure: Callable[[Job], None] | None = None
) -> Callable[[Work], Work]:
    """Register the function that does jobs of this kind. It gets an `Attempt` and the job's arguments.

    It may run more than once, even at the same time, so it writes its results only inside `attempt.finishing()`.
    `on_failure` runs in the transaction that fails the job for good.
    """

    def register(work: Work) -> Work:
        HANDLERS[kind] = Handler(work, label, on_failure)
        return work

    return register


def enqueue(
    kind: str,
    arguments: dict[str, Any],
    *,
    track: Track | None,
    user: User | None = None,
    parent: Job | None = None,
    queue: Job.Queue = Job.Queue.BULK,
) -> Job:
    """Add a job in the caller's transaction. A parent ends when its last child does."""
    job = Job.objects.create(
        kind=kind,
        arguments=arguments,
        track=track,
        user=user,
        parent=parent,
        queue=queue,
        last_attempt=settings.JOB_ATTEMPTS,
    )
    announce(job)
    return job


def announce(job: Job) -> None:
    """Tell the workers, once the transaction has committed. If the broker is away, the sweeper does it later."""

    def send() -> None:
        global _broker_failed_at
        # Or each of a request's jobs would wait out the time-out of a broker that does not answer.
        if time.monotonic() - _broker_failed_at < SECONDS_TO_SPARE_THE_BROKER:
            return
        try:
            publish(job.pk, job.queue)
        except Exception as error:
            _broker_failed_at = time.monotonic()
            logger.warning("The broker is away, so job %s is left to the sweeper: %r", job.pk, error)

    transaction.on_commit(send)


def publish(job_id: int, queue: str) -> None:
    current_app.send_task(TASK_NAME, args=[job_id], queue=queue, retry=False, ignore_result=True)


def messages_waiting() -> dict[str, int]:
    """How many messages the broker holds in each queue."""
    with current_app.connection_for_write() as broker:
        return {queue: broker.default_channel.queue_declare(queue).message_count for queue in Job.Queue.values}


def label(kind: str) -> "StrOrPromise":
    return HANDLERS[kind].label if kind in HANDLERS else kind
