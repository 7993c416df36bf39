import os
import socket
import sys
from pathlib import Path

import click
from filelock import FileLock, Timeout

from campaign import data_folder
from campaign.cli.site import Refusal, data_option, opened_site, refuse_to_start
from campaign.demo import folder as demo_folder

SHARED_SERVICES = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "RUNPOOL_S3_BUCKET")


@click.command()
@data_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free port.")
@click.option("--worker/--no-worker", default=True, help="Do jobs in this process. Without, run `runpool worker`.")
@click.option("--demo", is_flag=True, help=f"Look around in a made-up campaign, kept in {demo_folder.DEFAULT}.")
def command(data: Path | None, port: int, worker: bool, demo: bool) -> None:
    """Run the site on this machine: web server, worker and sweeper."""
    data = data or Path(demo_folder.DEFAULT if demo else data_folder.DEFAULT)
    if not worker and not os.environ.get("REDIS_URL"):
        raise Refusal("--no-worker needs REDIS_URL, since no other process can reach this one's queue.")
    lock = _lock(data)
    listener = _listen(port)
    demo_to_build = demo and _begin_demo(data)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ.setdefault("RUNPOOL_URL", address)
    data_folder.remember_address(data, address)

    with opened_site(data):
        from campaign import embedded, web_server
        from campaign.links import link_address
        from campaign.production import safety
        from tracks.actions.links import issue_first_account_link
        from tracks.jobs.sweeper import start_sweeping

        if safety.reached_from_outside():
            refuse_to_start(safety.exposure_faults())
        if worker:
            embedded.start_workers()
        start_sweeping(embedded.THREADS if worker else 0)
        server = web_server.create(listener)
        if demo:
            _open_demo(data, build=demo_to_build)
        elif secret := issue_first_account_link():
            click.echo(f"Make the organiser's account with this link. It works once:\n  {link_address(secret)}")
        click.echo(f"Runpool is running at {address}/ with its data in {data}. Ctrl-C stops it.")
        server.run()
    lock.release()
    sys.stdout.flush()
    # A job in hand is safe to drop, since the next start takes it up. Python would wait for its thread.
    os._exit(0)


def _begin_demo(data: Path) -> bool:
    if shared := [name for name in SHARED_SERVICES if os.environ.get(name)]:
        raise Refusal(f"The demo keeps to a folder of its own. Unset {', '.join(shared)}.")
    if not demo_folder.may_hold_demo(data):
        raise Refusal(
            f"{data} holds something else, and the demo keeps to a folder of its own. Choose one with --data."
        )
    return demo_folder.begin(data)


def _open_demo(data: Path, *, build: bool) -> None:
    from campaign.demo import story

    if build:
        story.play(lambda step: click.echo(f"{step}...", err=True))
        demo_folder.finish(data)
    click.echo("Each link signs you in once. Starting the demo again prints new ones.")
    for role, link in story.sign_in_links().items():
        click.echo(f"  {role.capitalize():12}{link}")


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
