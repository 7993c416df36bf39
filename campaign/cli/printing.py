"""Results on standard output, a piece at a time, since they may be far larger than what they are made from."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from campaign.cli.progress import progress

ROWS_AT_ONCE = 20_000


def print_text(pieces: Iterable[str | bytes]) -> None:
    """As bytes, or Windows would double the carriage returns of CSV."""
    with progress("Writing", printing=True):
        sys.stdout.buffer.writelines(piece if isinstance(piece, bytes) else piece.encode() for piece in pieces)
        sys.stdout.buffer.flush()


def aligned(rows: Iterable[Sequence[str]], names: int) -> Iterator[str]:
    """Lines in which the first `names` columns stand to the left. A very long table may widen on its way down."""
    rows, widths = iter(rows), None
    while part := list(islice(rows, ROWS_AT_ONCE)):
        needed = [max(map(len, column)) for column in zip(*part, strict=True)]
        widths = list(map(max, needed, widths or needed))
        line = "  ".join(f"%{'-' * (at < names)}{width}s" for at, width in enumerate(widths))
        yield "".join([(line % tuple(row)).rstrip() + "\n" for row in part])
