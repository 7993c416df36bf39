"""How a command names a file to read, its encoding, and the grades in it that are relevant."""

import json
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from campaign.cli.progress import Progress
from evaluation.formats.source import Source

FILE = click.Path(allow_dash=True, readable=False)
EXTENSIONS = re.compile(r"(?<=.)(\.(gz|bz2|xz|zip|tar|txt|run|trec|tsv|csv|xml|jsonl?|xlsx))+$", re.IGNORECASE)

encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of files that are not UTF-8, such as windows-1251."
)
relevant_from_option = click.option(
    "-l",
    "--relevant-from",
    type=click.IntRange(-(2**31), 2**31),
    metavar="GRADE",
    default=1,
    help="The lowest relevant grade, for measures that give no rel= of their own.  [default: 1]",
)


def run_name(file: Path) -> str:
    """What a run is called when nobody names it."""
    return EXTENSIONS.sub("", file.name)


def open_source(file: str, encoding: str | None, on_progress: Callable[[float], None] | None = None) -> Source:
    """`-` is standard input."""
    if file == "-":
        return Source(sys.stdin.buffer, "standard input", encoding, on_progress=on_progress)
    return Source(Path(file), file, encoding, on_progress=on_progress)


def open_sources(files: Collection[str], encoding: str | None, bar: Progress) -> list[Source]:
    """Reading them is the bar's present step."""
    return [open_source(file, encoding, part) for file, part in zip(files, bar.parts(len(files)), strict=True)]


def rule_as_json(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    """A callback for an option that respells ids."""
    try:
        return json.loads(text or "{}")
    except ValueError:
        raise click.BadParameter('Write the rule as JSON, such as \'{"strip_prefix": "MB", "digits": 1}\'.') from None
