"""How a command names a file to read, and its encoding."""

import sys
from pathlib import Path

import click

from evaluation.formats.source import Source

FILE = click.Path(allow_dash=True, readable=False)

encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of files that are not UTF-8, such as windows-1251."
)


def open_source(file: str, encoding: str | None) -> Source:
    """`-` is standard input."""
    if file == "-":
        return Source(sys.stdin.buffer, "standard input", encoding)
    return Source(Path(file), file, encoding)
