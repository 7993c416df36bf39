"""Celery workers as threads beside the web server, for a site that is one process."""

import threading

from django.conf import settings

from campaign.celery import app
from tracks.jobs.sweeper import forget_workers
from tracks.models import Job

THREADS_FOR_A_QUEUE = 2
THREADS = THREADS_FOR_A_QUEUE * len(Job.Queue)


def start_workers() -> None:
    """One worker for each queue, so that checking an upload never waits behind a long rescoring."""
    if not settings.REDIS_URL:
        forget_workers()
    for queue in Job.Queue.values:
        worker = app.WorkController(
            hostname=f"{queue}@embedded",
            pool_cls="threads",
            concurrency=THREADS_FOR_A_QUEUE,
            queues=[queue],
            # With a limit, the memory broker's loop sleeps for two seconds whenever the limit is reached.
            prefetch_multiplier=1 if settings.REDIS_URL else 0,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
            use_eventloop=False,
            ready_callback=(ready := _Ready()),
        )
        threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True).start()
        # The choice of queues is the application's, and a worker reads it as it starts.
        ready.wait(10)


class _Ready(threading.Event):
    def __call__(self, consumer: object) -> None:
        self.set()
