"""The fast reader of columns separated by white space, which TREC's runs and qrels are.

A chunk of tidy lines goes straight to polars. Any other is tidied first, and then goes the same way.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from evaluation.formats.source import Source
from evaluation.grouped import Array
from evaluation.parallel import in_order
from evaluation.problems import LINES_SHOWN, Problem, gettext_noop
from evaluation.rows import Batch

CHUNK_BYTES = 1 << 23
UNTIDY_BYTES = 1 << 20  # Tidying takes many times the memory of its text.
CACHED_BYTES = 1 << 18  # A multiple of 128.
TYPES = {"rank": pl.Int32, "score": pl.Float64, "grade": pl.Int32}
IGNORED = "iteration"
PASSING = ("topic", "tag")
TAB, LINE_FEED, FORM_FEED, SPACE, COMMENT, TILDE = b"\t\n\f #~"
SPREADSHEET_ERROR = re.compile(rb"\n#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!) ")
FILLED_LINE = re.compile(rb"^[^\S\n]*[^\s#].*", re.MULTILINE)

LOST_TOPIC = gettext_noop("The line starts with a spreadsheet's error, such as #N/A, in place of a topic. Correct it.")


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    wrong_width: str
    """The message for a line with another number of columns, which it gets as `found`."""
    open_ended: bool = False
    """A line may have more columns. They are dropped, and such a batch gives each line's `width`."""


def first_lines(source: Source, most: int = 50) -> list[list[bytes]]:
    """The columns of the first lines that are neither blank nor comments."""
    # Unless it is the only one, the head's last line may be cut short.
    if found := _split(source.head().rpartition(b"\n")[0], most):
        return found
    return next(filter(None, (_split(chunk, most) for chunk in source.chunks())), [])


def usual_width(lines: list[list[bytes]]) -> int:
    """How many columns most lines have, so that a faulty first line is the one that gets blamed."""
    return Counter(map(len, lines)).most_common(1)[0][0] if lines else 0


def read_columns(source: Source, layout: Layout) -> Iterator[Batch]:
    """The file's rows with their `line`, a chunk at a time. Numbers stay text in a chunk where one does not parse."""
    chunks = source.numbered_chunks(CHUNK_BYTES)
    at_least_one = chain([next(chunks, (1, b""))], chunks)
    return chain.from_iterable(in_order(partial(_read_chunk, source.name, layout), at_least_one))


def _split(text: bytes, most: int) -> list[list[bytes]]:
    return [line[0].split(None, 99) for line in islice(FILLED_LINE.finditer(text), most)]


def _read_chunk(file: str, layout: Layout, numbered: tuple[int, bytes]) -> list[Batch]:
    first, chunk = numbered
    if not chunk.endswith(b"\n"):
        chunk += b"\n"
    if batch := _read_tidy(file, layout, first, chunk):
        return [batch]
    batches, start = [], 0
    while start < len(chunk):
        end = chunk.find(b"\n", start + UNTIDY_BYTES) + 1 or len(chunk)
        piece = _single_spaced(chunk[start:end])
        batch = _read_tidy(file, layout, first, piece)
        batches.append(batch or _read_untidy(file, layout, first, piece))
        start, first = end, first + (len(batch.frame) if batch else piece.count(b"\n"))
    return batches


def _read_tidy(file: str, layout: Layout, first: int, chunk: bytes) -> Batch | None:
    """The rows, if each line is one: the right number of columns, and one kind of single separator between them."""
    tabs, width = b"\t" in chunk, len(layout.columns)
    if (tabs and b" " in chunk) or b"\r" in chunk:
        return None
    gaps, single, plain = _survey(np.frombuffer(chunk, np.uint8))
    if not single or gaps % width:
        return None
    frame = _parse(chunk, layout, TYPES, "\t" if tabs else " ")
    # Full rows account for `width` separators and line ends each. Any more would be inside or after a value.
    if frame is None or len(frame) * width != gaps:
        return None
    if b"#" in chunk and frame.to_series(0).str.starts_with("#").any():
        return None
    frame.hstack([pl.Series("line", np.arange(first, first + len(frame), dtype=np.uint32))], in_place=True)
    return Batch(frame, file, sound_ids=plain)


class _Survey(NamedTuple):
    gaps: int
    """How many bytes are white space or control characters."""
    single: bool
    """No two gaps are side by side, and none comes first."""
    plain: bool
    """Every other byte is visible ASCII, and no value is long enough to be too long for an id."""


def _survey(text: Array) -> _Survey:
    count, single, plain = 0, bool(text[0] > SPACE), True
    for start in range(0, len(text), CACHED_BYTES):
        part = text[start : start + CACHED_BYTES + 1]
        gaps = part <= SPACE
        count += int(np.count_nonzero(gaps[:CACHED_BYTES]))
        single = single and not (gaps[1:] & gaps[:-1]).any()
        # A value of 255 bytes or more would cover one of these stretches of 128, which pack into two words.
        words = np.packbits(gaps[: len(gaps) // 128 * 128]).view(np.uint64)
        plain = plain and bool(part.max() <= TILDE and (words[::2] | words[1::2]).all())
    return _Survey(count, single, plain)


def _parse(
    text: bytes, layout: Layout, types: Mapping[str, type[pl.DataType]], separator: str = " "
) -> pl.DataFrame | None:
    """None if a line is short of columns or a number does not parse."""
    # polars takes some text that starts with an x for a zlib stream.
    skip = int(text.startswith(b"x"))
    try:
        frame = pl.read_csv(
            b"\n" + text if skip else text,
            columns=[place for place, name in enumerate(layout.columns) if name != IGNORED],
            skip_lines=skip,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema={name: types.get(name, pl.String) for name in layout.columns},
            truncate_ragged_lines=True,
            extra_columns="ignore",
            raise_if_empty=False,
        )
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        return None
    if any(column.has_nulls() for column in frame):
        return None
    # The parser's pieces have room to spare, which would take a quarter of a large run's memory.
    return pl.DataFrame([column if column.name in PASSING else column.rechunk() for column in frame])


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
    problems = []
    if len(lost := np.searchsorted(starts, [error.start() for error in SPREADSHEET_ERROR.finditer(b"\n" + chunk)])):
        problems.append(_problem("spreadsheet-error", LOST_TOPIC, {}, file, lost + first))
    width = len(layout.columns)
    fits = filled & (widths >= width if layout.open_ended else widths == width)
    if len(wrong := np.flatnonzero(filled & ~fits)):
        problems.append(_problem("columns", layout.wrong_width, {"found": int(widths[wrong[0]])}, file, wrong + first))
    rows = text[np.repeat(fits, ends - starts + 1)].tobytes()
    if (frame := _parse(rows, layout, TYPES)) is None:
        frame = _parse(rows, layout, {})
    assert frame is not None, "any line can be read as text"
    extra: dict[str, Array] = {"line": (np.flatnonzero(fits) + first).astype(np.uint32)}
    if (widths[fits] > width).any():
        extra["width"] = widths[fits]
    gaps, _, plain = _survey(text)
    return Batch(frame.hstack(pl.DataFrame(extra)), file, problems, plain and gaps == int(widths.sum()))


def _problem(code: str, template: str, values: Mapping[str, int], file: str, lines: Array) -> Problem:
    return Problem(code, template, values, file=file, lines=tuple(lines[:LINES_SHOWN].tolist()), count=len(lines))
