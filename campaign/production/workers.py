"""Worker processes. Each does one job at a time, so that a job over its limits can be ended without harm to others.

The limits are kept from outside the process. Celery's own memory limit is checked only after a task, and its time
limit would not record the failure in the job. A child imports this module before Django is set up.
"""

import logging
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import psutil
from django.conf import settings
from django.db import Error, close_old_connections

from campaign.production.supervisor import SPAWN, Child
from evaluation.problems import Problem

logger = logging.getLogger(__name__)


class WorkerProcess(Child):
    def __init__(self, queues: Sequence[str]) -> None:
        self.deadline = SPAWN.RawValue("d")
        """When the job in hand runs out of time, by the machine's monotonic clock. It is 0 between jobs."""
        super().__init__(_take_jobs, queues, self.deadline)

    def start(self) -> None:
        self.deadline.value = 0
        self.exceeded: Problem | None = None
        super().start()

    def watch(self) -> None:
        from tracks.jobs import endings

        if not (deadline := self.deadline.value) or self.exceeded:
            return
        if time.monotonic() > deadline:
            self.exceeded = endings.OUT_OF_TIME
        elif _megabytes(self.process.pid) > settings.JOB_MEMORY_MB:
            self.exceeded = endings.OUT_OF_MEMORY
        if self.exceeded:
            logger.error("Process %s is ended: %s", self.process.pid, self.exceeded.code)
            self.process.kill()

    def ended(self, stopping: bool) -> None:
        from tracks.jobs import endings, workers

        super().ended(stopping)
        ending: Callable[..., None] = endings.hand_back if stopping else endings.try_again_or_fail
        if self.exceeded:
            ending = partial(endings.fail, problems=[self.exceeded])
        try:
            close_old_connections()
            workers.end_job_of(self.process.pid or 0, ending)
        except Error as error:
            logger.warning("The job of process %s is left to the sweeper: %r", self.process.pid, error)


def _take_jobs(queues: Sequence[str], deadline: Any) -> None:
    from celery import signals
    from celery.worker import state

    from campaign.celery import app
    from tracks.jobs.attempts import claimed
    from tracks.jobs.workers import process_name

    def stop(*_: Any) -> None:
        state.should_stop = 0  # The status to end with, once the job in hand is done.

    def before_job(sender: Any, **_: Any) -> None:
        deadline.value = time.monotonic() + settings.JOB_SECONDS[sender.queue]

    def after_job(**_: Any) -> None:
        worked, deadline.value = deadline.value, 0
        # Allocators keep what a large job has freed, and the next job would be blamed for it.
        if worked and _megabytes(os.getpid()) > settings.JOB_MEMORY_MB / 2:
            stop()

    signal.signal(signal.SIGTERM, stop)
    claimed.connect(before_job)
    signals.task_postrun.connect(after_job)
    # The solo pool asks for no message while it works, so none waits behind a long job.
    app.WorkController(
        hostname=f"runpool@{process_name()}",
        pool_cls="solo",
        concurrency=1,
        queues=queues,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        ready_callback=lambda consumer: logger.info("Taking jobs.", extra={"facts": {"queues": queues}}),
    ).start()


def _megabytes(pid: int | None) -> float:
    with suppress(psutil.NoSuchProcess):
        return float(psutil.Process(pid).memory_info().rss) / 2**20
    return 0
