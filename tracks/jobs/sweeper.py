"""Finding the jobs that a dead worker or a lost message left behind. Any number of sweepers may run at once."""

import logging
import threading
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections, transaction
from django.db.models import Q
from django.db.models.functions import Now

from tracks.jobs import endings
from tracks.jobs.queue import publish
from tracks.models import Job

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_SWEEPS = 1
MOST_REPUBLISHED = 500


def sweep() -> None:
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=Now())
    for job_id in list(expired.values_list("pk", flat=True)):
        with transaction.atomic():
            if job := expired.select_for_update(no_key=True).filter(pk=job_id).first():
                endings.try_again_or_fail(job)

    # A waiting job may only be behind others, or its message may be lost. A second message does no harm.
    a_while_ago = Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    due = Job.objects.filter(Q(republished_at=None) | Q(republished_at__lt=a_while_ago), state=Job.State.QUEUED)
    if waiting := dict(due.order_by("pk").values_list("pk", "queue")[:MOST_REPUBLISHED]):
        for job_id, queue in waiting.items():
            publish(job_id, queue)
        due.filter(pk__in=waiting).update(republished_at=Now())


def sweep_until(stopped: threading.Event) -> None:
    while not stopped.is_set():
        try:
            close_old_connections()
            sweep()
        except Exception as error:  # The database or the broker is away. It is the sweeper's job to outlast that.
            logger.warning("The sweep failed and will be repeated: %r", error)
        stopped.wait(SECONDS_BETWEEN_SWEEPS)


def forget_workers() -> None:
    """For a process that holds the only workers and the only broker: what they had in hand died with them."""
    Job.objects.filter(state=Job.State.RUNNING, lease_until__isnull=False).update(lease_until=Now())
    Job.objects.filter(state=Job.State.QUEUED).update(republished_at=None)
