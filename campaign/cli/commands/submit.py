import io
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from campaign.cli.client import RemoteTrack, problem_from, track_options
from campaign.cli.input_files import run_name
from campaign.cli.progress import Progress, progress
from campaign.cli.reporting import report
from evaluation.problems import printable

EXIT_STATUS = {"accepted": 0, "checking": 0, "failed": 1, "rejected": 2, "withdrawn": 2}
LONGEST_WAIT_FOR_A_SCORE = 120


@click.command()
@click.argument(
    "files", metavar="RUN...", nargs=-1, required=True, type=click.Path(True, dir_okay=False, path_type=Path)
)
@track_options
@click.option("--name", help="The run's name.  [default: the file's]")
@click.option("--task", help="The task's short name, where the track has several.")
@click.option("--description")
@click.option("--type", help="One of the track's types, such as automatic or manual.  [default: its first]")
@click.option("--priority", type=click.IntRange(1), metavar="N", help="1 is judged first.  [default: last]")
@click.option("--answer", "answers", multiple=True, metavar="KEY=TEXT", help="To one of the track's questions.")
@click.option("--replaces", type=int, metavar="ID", help="A run to withdraw once this one is accepted.")
@click.option("--encoding", metavar="NAME", help="The encoding of files that are not UTF-8, such as windows-1251.")
@click.option("--team", help="For an organiser: the team that the run belongs to.")
@click.option("--baseline", is_flag=True, help="For an organiser: mark the run as a baseline.")
@click.option("--no-wait", is_flag=True, help="Stop once the site has the run, before its verdict.")
def command(
    files: tuple[Path, ...],
    track: str | None,
    url: str | None,
    token: str | None,
    answers: tuple[str, ...],
    no_wait: bool,
    **details: Any,
) -> None:
    """Upload a run to a track, wait for the verdict, and print the receipt.

    Several files are parts of one run. The exit status is 0 if it is accepted, 2 if it is rejected or refused, and 1
    if the site failed or could not be reached. Repeating the command never makes a second run.
    """
    if not track:
        raise click.UsageError("Missing option '--track'.")
    if not all("=" in answer for answer in answers):
        raise click.UsageError("Write each --answer as KEY=TEXT.")
    remote = RemoteTrack(track, url, token)
    fields = {name: str(value) for name, value in details.items() if value is not None and value is not False}
    fields |= dict(f"answers.{answer}".split("=", 1) for answer in answers)
    with progress("Uploading") as bar:
        run = _upload(remote, files, {"name": run_name(files[0]), "key": uuid.uuid4().hex, **fields}, bar)
        if not no_wait:
            run = _awaited(remote, run, bar)
    report(map(problem_from, run["problems"]))
    for line in _receipt(remote, run):
        click.echo(printable(line))
    raise click.exceptions.Exit(EXIT_STATUS[run["state"]])


class _Sent(io.FileIO):
    on_progress: Callable[[float], None]

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self.on_progress(self.tell() / max(os.fstat(self.fileno()).st_size, 1))
        return block


def _upload(remote: RemoteTrack, files: tuple[Path, ...], fields: dict[str, str], bar: Progress) -> Any:
    with ExitStack() as stack:
        parts = []
        for file, on_progress in zip(files, bar.parts(len(files)), strict=True):
            sent = stack.enter_context(_Sent(file))
            sent.on_progress = on_progress
            parts.append(("file", (printable(file.name), sent)))
        return remote.ask(f"{remote.path}/runs/", "POST", data=fields, files=parts)


def _awaited(remote: RemoteTrack, run: Any, bar: Progress) -> Any:
    pause, patience = 0.05, float(LONGEST_WAIT_FOR_A_SCORE)
    if run["state"] == "checking":
        click.echo(f"The site has run {run['id']}, and is checking it. That goes on if you stop waiting.", err=True)
    while run["state"] == "checking" or (run["scoring"] and patience > 0):
        bar.start("The site is checking the run" if run["state"] == "checking" else "The site is scoring the run")
        time.sleep(pause)
        patience -= pause * run["scoring"]
        pause = min(pause * 1.15, 2)
        run = remote.ask(f"runs/{run['id']}/")
    return run


def _receipt(remote: RemoteTrack, run: Any) -> Iterator[str]:
    facts = [("state", run["state"]), ("run", run["id"]), ("name", run["name"]), ("team", run["team"])]
    facts += [("received", run["received_at"])]
    facts += [("sha256", f"{file['sha256']}  {file['name']}") for file in run["files"]]
    facts += [(measure, f"{value:.4f}") for measure, value in (run["scores"] or {}).items()]
    facts += [("receipt", f"{remote.site}/runs/{run['id']}/")]
    return (f"{name:<9} {value}" for name, value in facts)
