import os
from contextlib import suppress
from pathlib import Path

import click

from campaign.cli.site import Refusal, as_service, data_option, opened_site


@click.command()
@data_option
@click.option(
    "--processes",
    type=click.IntRange(1),
    default=2,
    show_default=True,
    envvar="RUNPOOL_WORKER_PROCESSES",
    help="Jobs of any kind done at once. One more process is kept for checking uploads.",
)
def command(data: Path | None, processes: int) -> None:
    """In production: do the site's jobs, taking them from Redis, and sweep up lost ones."""
    if not os.environ.get("REDIS_URL"):
        raise Refusal("A separate worker needs REDIS_URL. Without Redis, `runpool serve` does the jobs itself.")
    as_service()
    # With no address, it works for a `runpool serve --no-worker` on this machine.
    with opened_site(data, production="RUNPOOL_URL" in os.environ):
        from django.db import Error

        from campaign.production.supervisor import supervise
        from campaign.production.workers import WorkerProcess
        from tracks.jobs import sweeper, workers
        from tracks.models import Job

        children = [
            WorkerProcess([Job.Queue.PROMPT.value]),
            *(WorkerProcess(Job.Queue.values) for _ in range(processes)),
        ]
        sweeper.start_sweeping(len(children))
        supervise(children)
        with suppress(Error):
            workers.sign_off()
