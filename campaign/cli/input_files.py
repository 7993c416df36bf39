"""How a command names a file to read, its encoding, and the grades in it that are relevant."""

import re
import sys
from pathlib import Path

import click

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


def open_source(file: str, encoding: str | None) -> Source:
    """`-` is standard input."""
    if file == "-":
        return Source(sys.stdin.buffer, "standard input", encoding)
    return Source(Path(file), file, encoding)
