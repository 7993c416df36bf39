"""How a command names a file to read, its encoding, and the grades in it that are relevant."""

import sys
from pathlib import Path

import click

from evaluation.formats.source import Source

FILE = click.Path(allow_dash=True, readable=False)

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


def open_source(file: str, encoding: str | None) -> Source:
    """`-` is standard input."""
    if file == "-":
        return Source(sys.stdin.buffer, "standard input", encoding)
    return Source(Path(file), file, encoding)
