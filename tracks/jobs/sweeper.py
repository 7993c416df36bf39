"""Finding the jobs that a dead worker or a lost message left behind. Any number of sweepers may run at once."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import close_old_connections, transaction
from django.db.models import F, Q
from django.db.models.functions import Now

from tracks.jobs import endings
from tracks.jobs.housekeeping import tidy
from tracks.jobs.queue import messages_waiting, publish
from tracks.jobs.workers import report_in
from tracks.models import Job
from tracks.models.jobs import Worker

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_SWEEPS = 1
SECONDS_BETWEEN_REPORTS = 10
SECONDS_BETWEEN_TIDYING = 3600
MOST_REPUBLISHED = 500


def sweep() -> None:
    _take_back_expired()
    if Job.objects.filter(state=Job.State.QUEUED).exists():
        for queue, messages in messages_waiting().items():
            _republish(queue, messages)


def _take_back_expired() -> None:
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=Now())
    for job_id in list(expired.values_list("pk", flat=True)):
        with transaction.atomic():
            # A worker frozen in its last transaction holds the row until the database cuts it off.
            if job := expired.select_for_update(no_key=True, skip_locked=True).filter(pk=job_id).first():
                logger.warning("The lease of job %s ran out on %s.", job.pk, job.worker)
                endings.try_again_or_fail(job)


def _republish(queue: str, messages: int) -> None:
    """A second message does no harm, but a long queue would fill with them. So none goes unless some are missing."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue=queue)
    if messages >= waiting.count():
        return
    a_while_ago = Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    due = waiting.filter(Q(republished_at=None) | Q(republished_at__lt=a_while_ago))
    longest_first = due.order_by(F("republished_at").asc(nulls_first=True), "pk")
    if job_ids := list(longest_first.values_list("pk", flat=True)[:MOST_REPUBLISHED]):
        for job_id in job_ids:
            publish(job_id, queue)
        due.filter(pk__in=job_ids).update(republished_at=Now())


def start_sweeping(processes: int) -> None:
    """Sweep, tidy and report in for as long as this process lives. `processes` is how many jobs it does at once."""
    _repeat("sweep", sweep, SECONDS_BETWEEN_SWEEPS)
    _repeat("tidying", tidy, SECONDS_BETWEEN_TIDYING, after=60)
    if processes:
        _repeat("report", partial(report_in, processes), SECONDS_BETWEEN_REPORTS)


def _repeat(name: str, chore: Callable[[], None], seconds: float, after: float = 0) -> None:
    def repeat() -> None:
        time.sleep(after)
        failure = ""
        while True:
            try:
                close_old_connections()
                chore()
                failure = ""
            except Exception as error:  # The database or the broker is away. It is the sweeper's job to outlast that.
                if failure != (failure := repr(error)):
                    logger.warning("The %s failed and will be repeated: %s", name, failure)
            time.sleep(seconds)

    threading.Thread(target=repeat, name=name, daemon=True).start()


def forget_workers() -> None:
    """For a process that holds the only workers and the only broker: what they had in hand died with them."""
    Job.objects.filter(state=Job.State.RUNNING, lease_until__isnull=False).update(lease_until=Now())
    Job.objects.filter(state=Job.State.QUEUED).update(republished_at=None)
    Worker.objects.all().delete()
