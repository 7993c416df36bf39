import os
from pathlib import Path

import click

from campaign.cli.site import Refusal, data_option, opened_site


@click.command()
@data_option
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True, help="Jobs done at once.")
def command(data: Path | None, processes: int) -> None:
    """Do the site's jobs, taking them from Redis."""
    if not os.environ.get("REDIS_URL"):
        raise Refusal("A separate worker needs REDIS_URL. Without Redis, `runpool serve` does the jobs itself.")
    with opened_site(data):
        from campaign.celery import app

        app.worker_main(["--quiet", "worker", f"--concurrency={processes}", "--without-mingle", "--without-gossip"])
