"""Which processes do the jobs, and what becomes of the job of one that is gone."""

import logging
import os
import socket
from collections.abc import Callable

from django.db import transaction
from django.db.models.functions import Now

from tracks.models import Job
from tracks.models.jobs import Worker

logger = logging.getLogger(__name__)


def process_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def report_in(processes: int) -> None:
    if not Worker.objects.filter(name=process_name()).update(processes=processes, seen_at=Now()):
        Worker.objects.create(name=process_name(), processes=processes, seen_at=Now())


def sign_off() -> None:
    Worker.objects.filter(name=process_name()).delete()


@transaction.atomic
def end_job_of(pid: int, ending: Callable[[Job], None]) -> None:
    """This machine's process has ended, so there is no need to wait for its lease to run out."""
    held = Job.objects.filter(state=Job.State.RUNNING, lease_until__isnull=False, worker=process_name(pid))
    for job in held.select_for_update(no_key=True):
        ending(job)
        facts = {"job": job.pk, "kind": job.kind, "attempt": job.attempt, "state": job.state}
        causes = [problem["code"] for problem in job.problems]
        logger.warning("Job %s lost its process %s.", job.pk, pid, extra={"facts": {**facts, "causes": causes}})
