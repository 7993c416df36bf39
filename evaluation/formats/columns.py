"""The fast reader of columns separated by white space, which TREC's runs and qrels are.

A chunk of tidy lines goes straight to polars. Any other is tidied first, and then goes the same way.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from evaluation.formats.source import Source
from evaluation.grouped import Array
from evaluation.parallel import in_order
from evaluation.problems import LINES_SHOWN, Problem
from evaluation.rows import Batch

CHUNK_BYTES = 1 << 22
TYPES = {"rank": pl.Int32, "score": pl.Float64, "grade": pl.Int32}
TAB, LINE_FEED, FORM_FEED, SPACE, COMMENT = b"\t\n\f #"


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    wrong_width: str
    """The message for a line with another number of columns, which it gets as `found`."""
    open_ended: bool = False
    """A line may have more columns. They are dropped, and such a batch gives each line's `width`."""


def first_lines(source: Source, most: int = 200) -> list[list[bytes]]:
    """The columns of the first lines that are neither blank nor comments."""
    head = source.head()
    lines = head.split(b"\n", 2 * most)
    # Unless it is the only one, the last may be cut short.
    if found := _split(lines[:-1], most):
        return found
    return next(filter(None, (_split(chunk.split(b"\n"), most) for chunk in source.chunks())), [])


def usual_width(lines: list[list[bytes]]) -> int:
    """How many columns most lines have, so that a faulty first line is the one that gets blamed."""
    return Counter(map(len, lines)).most_common(1)[0][0] if lines else 0


def read_columns(source: Source, layout: Layout) -> Iterator[Batch]:
    """The file's rows with their `line`, a chunk at a time. Numbers stay text in a chunk where one does not parse."""
    yield Batch(pl.DataFrame(schema={**_schema(layout), "line": pl.UInt32}), source.name, printable=True)
    yield from in_order(partial(_read_chunk, source.name, layout), source.numbered_chunks(CHUNK_BYTES))


def _split(lines: list[bytes], most: int) -> list[list[bytes]]:
    columns = (line.split(None, 99) for line in lines)
    return list(islice((line for line in columns if line and not line[0].startswith(b"#")), most))


def _schema(layout: Layout) -> dict[str, type[pl.DataType]]:
    return {name: TYPES.get(name, pl.String) for name in layout.columns}


def _read_chunk(file: str, layout: Layout, numbered: tuple[int, bytes]) -> Batch:
    first, chunk = numbered
    if not chunk.endswith(b"\n"):
        chunk += b"\n"
    printable = chunk.isascii() and b"\x7f" not in chunk
    if (frame := _read_tidy(chunk, layout)) is None:
        chunk = _single_spaced(chunk)
        if (frame := _read_tidy(chunk, layout)) is None:
            return _read_untidy(file, layout, first, chunk)
    lines = pl.Series("line", np.arange(first, first + len(frame), dtype=np.uint32))
    return Batch(frame.hstack([lines]), file, printable=printable)


def _read_tidy(chunk: bytes, layout: Layout) -> pl.DataFrame | None:
    """The rows, if each line is one: the right number of columns, and one kind of single separator between them."""
    width = len(layout.columns)
    first_line = chunk[: chunk.index(b"\n")]
    separator = "\t" if b"\t" in first_line else " "
    if first_line.count(separator.encode()) != width - 1 or b"\r" in chunk:
        return None
    if (frame := _parse(chunk, _schema(layout), separator)) is None or any(column.has_nulls() for column in frame):
        return None
    # Full rows account for `width` separators and line ends each. Any more would be inside or after a value.
    if np.count_nonzero(np.frombuffer(chunk, np.uint8) <= SPACE) != len(frame) * width:
        return None
    return None if b"#" in chunk and frame.to_series(0).str.starts_with("#").any() else frame


def _parse(text: bytes, schema: Mapping[str, type[pl.DataType]], separator: str = " ") -> pl.DataFrame | None:
    # polars takes some text that starts with an x for a zlib stream.
    skip = int(text.startswith(b"x"))
    try:
        return pl.read_csv(
            b"\n" + text if skip else text,
            skip_lines=skip,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema=schema,
            truncate_ragged_lines=True,
            extra_columns="ignore",
            raise_if_empty=False,
        )
    except pl.exceptions.ComputeError:
        return None


def _single_spaced(chunk: bytes) -> bytes:
    """The same lines with one space between columns and none around them."""
    if b"\r" in chunk:
        chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = np.frombuffer(chunk, np.uint8)
    ends = text == LINE_FEED
    gaps = (text == SPACE) | (text - np.uint8(TAB) <= FORM_FEED - TAB)
    blanks = gaps ^ ends
    text = np.maximum(text, blanks.view(np.uint8) * np.uint8(SPACE))
    spare = np.append(blanks[:-1] & gaps[1:], False)
    if spare.any():
        text = text[~spare]
    indents = (text == SPACE) & np.append(True, text[:-1] == LINE_FEED)
    return bytes(text[~indents] if indents.any() else text)


def _read_untidy(file: str, layout: Layout, first: int, chunk: bytes) -> Batch:
    """Read single-spaced lines of which some are blank, comments or faulty."""
    text = np.frombuffer(chunk, np.uint8)
    ends = np.flatnonzero(text == LINE_FEED)
    starts = np.append(0, ends[:-1] + 1)
    widths = np.add.reduceat(text == SPACE, starts, dtype=np.int32) + 1
    filled = (ends > starts) & (text[starts] != COMMENT)
    width = len(layout.columns)
    fits = filled & (widths >= width if layout.open_ended else widths == width)
    problems = []
    if len(wrong := np.flatnonzero(filled & ~fits)):
        lines = tuple((wrong[:LINES_SHOWN] + first).tolist())
        found = {"found": int(widths[wrong[0]])}
        problems.append(Problem("columns", layout.wrong_width, found, file=file, lines=lines, count=len(wrong)))
    rows = text[np.repeat(fits, ends - starts + 1)].tobytes()
    frame = _parse(rows, _schema(layout))
    if frame is None or any(column.has_nulls() for column in frame):
        frame = _parse(rows, dict.fromkeys(layout.columns, pl.String))
    assert frame is not None, "any line can be read as text"
    extra: dict[str, Array] = {"line": (np.flatnonzero(fits) + first).astype(np.uint32)}
    if (widths[fits] > width).any():
        extra["width"] = widths[fits]
    printable = np.count_nonzero(text - np.uint8(SPACE) > ord("~") - SPACE) == len(ends)
    return Batch(frame.hstack(pl.DataFrame(extra)), file, problems, bool(printable))
