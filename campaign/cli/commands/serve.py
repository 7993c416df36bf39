import os
import socket
import sys
from pathlib import Path

import click
from filelock import FileLock, Timeout

from campaign import data_folder
from campaign.cli.site import Refusal, data_option, opened_site, refuse_to_start


@click.command()
@data_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free port.")
@click.option("--worker/--no-worker", default=True, help="Do jobs in this process. Without, run `runpool worker`.")
def command(data: Path | None, port: int, worker: bool) -> None:
    """Run the site on this machine: web server, worker and sweeper."""
    data = data or Path(data_folder.DEFAULT)
    if not worker and not os.environ.get("REDIS_URL"):
        raise Refusal("--no-worker needs REDIS_URL, since no other process can reach this one's queue.")
    lock = _lock(data)
    listener = _listen(port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ.setdefault("RUNPOOL_URL", address)

    with opened_site(data):
        from django.conf import settings
        from django.urls import reverse

        from campaign import embedded, web_server
        from campaign.production import safety
        from tracks.actions.links import issue_first_account_link
        from tracks.jobs.sweeper import start_sweeping

        if safety.reached_from_outside():
            refuse_to_start(safety.exposure_faults())
        if worker:
            embedded.start_workers()
        start_sweeping(embedded.THREADS if worker else 0)
        server = web_server.create(listener)
        if secret := issue_first_account_link():
            link = settings.SITE_URL + reverse("link", args=[secret])
            click.echo(f"Make the organiser's account with this link. It works once:\n  {link}")
        click.echo(f"Runpool is running at {address}/ with its data in {data}. Ctrl-C stops it.")
        server.run()
    lock.release()
    sys.stdout.flush()
    # A job in hand is safe to drop, since the next start takes it up. Python would wait for its thread.
    os._exit(0)


def _lock(data: Path) -> FileLock:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(data / "serve.lock")
        lock.acquire(blocking=False)
    except Timeout as error:
        raise Refusal(f"Another Runpool is serving {data}. Stop it, or choose another folder with --data.") from error
    except OSError as error:
        raise Refusal(f"Cannot write to {data}: {error.strerror}. Choose another folder with --data.") from error
    return lock


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Refusal(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
