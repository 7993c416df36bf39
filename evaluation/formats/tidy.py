"""The quick way through tables, JSON and XML: a piece whose every row has one plain shape is read by polars.

Any other piece is read row by row, so the rules for odd input and every message are written once, in the readers.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from evaluation.formats.batches import Row, as_frames
from evaluation.id_rule import INVISIBLE
from evaluation.parallel import in_order
from evaluation.problems import InputError

Item = TypeVar("Item")
Chunk = tuple[int, bytes]
"""Whole lines, and the number of the first."""

PIECE_BYTES = 1 << 21


def visible_but(characters: str) -> str:
    """A pattern for one character that may stand in an id and is none of these."""
    return f"[^{INVISIBLE[1:-1]}{pl.escape_regex(characters)}]"


def tried(
    items: Iterable[Item], size: Callable[[Item], int], read: Callable[[list[Item]], pl.DataFrame | None]
) -> Iterator[tuple[list[Item], pl.DataFrame | None]]:
    """Pieces of the items, each with what `read` makes of it. An error in the items comes after all that precede it."""
    errors = []

    def pieces() -> Iterator[list[Item]]:
        piece, held = [], 0
        try:
            for item in items:
                piece.append(item)
                if (held := held + size(item)) >= PIECE_BYTES // 2:
                    yield piece
                    piece, held = [], 0
        except InputError as error:
            errors.append(error)
        if piece:
            yield piece

    yield from in_order(lambda piece: (piece, read(piece)), pieces())
    if errors:
        raise errors[0]


def frames(
    pieces: Iterable[tuple[list[Item], pl.DataFrame | None]],
    row_by_row: Callable[[list[Item]], Iterable[Row]],
    columns: Sequence[str],
) -> Iterator[pl.DataFrame]:
    for piece, frame in pieces:
        yield from as_frames(row_by_row(piece), columns) if frame is None else [frame]


def chunk_size(chunk: Chunk) -> int:
    return len(chunk[1])


def cells(
    chunks: Sequence[Chunk], line: str, separator: str, places: Mapping[str, int], quote: str | None = None
) -> pl.DataFrame | None:
    """The `line` numbers and the named cells as text, if every line matches the pattern `line`."""
    # The blank first line keeps polars from taking text that starts with an x for a zlib stream.
    text = b"".join([b"\n", *(chunk for _, chunk in chunks)])
    if not pl.Series([text]).cast(pl.String).str.contains(rf"\A(?:\n{line})+\n*\z").item():
        return None
    frame = pl.read_csv(
        text.rstrip(b"\n") if text.endswith(b"\n\n") else text,
        columns=sorted(places.values()),
        skip_lines=1,
        has_header=False,
        separator=separator,
        quote_char=quote,
        infer_schema=False,
    )
    numbers = pl.Series("line", np.arange(len(frame), dtype=np.uint32) + chunks[0][0])
    columns = dict(zip(sorted(places.values()), frame, strict=True))
    return pl.DataFrame([numbers, *(columns[at].alias(name) for name, at in places.items())]).rechunk()


def may_be_damaged(frame: pl.DataFrame, *ids: str) -> bool:
    """Whether an id has anything of what a spreadsheet leaves in place of one."""
    return any(frame[name].str.contains(r"^#|E\+").any() for name in ids)
