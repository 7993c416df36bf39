"""Runs and qrels as tables: from a spreadsheet, as CSV, or in columns under a header."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import polars as pl

from evaluation.formats import tidy
from evaluation.formats.batches import as_frames, in_batches, with_problems
from evaluation.formats.delimited import Rows, split_rows
from evaluation.formats.faults import DAMAGED_ID, SPREADSHEET_DAMAGE, Faults
from evaluation.formats.fields import QRELS, RUN, Names, find_roles
from evaluation.formats.source import Source, lines_in
from evaluation.formats.tables import Table, text_table, workbook_table
from evaluation.id_rule import NOT_IN_IDS
from evaluation.problems import InputError, gettext_noop, shown
from evaluation.rows import Batch

COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
QUOTED_START = re.compile(rb'\s*"[^"]*"\t')

UNKNOWN_HEADER = gettext_noop(
    "This row looks like a header, but its columns are not known (%(labels)s). "
    "Head them “topic”, “document”, and “score” for a run or “grade” for qrels."
)
MISSING_COLUMN = gettext_noop("The header has no “%(column)s” column (it has: %(labels)s). Add it, or rename one.")
BAD_CELL = gettext_noop("Cell %(column)s of this row is empty or holds a space (“%(cell)s”). Correct it.")


def read_pair_table(
    source: Source,
    head: bytes | None,
    names: Names,
    needs: Sequence[str],
    read_columns: Callable[[Source], Iterator[Batch]],
) -> Iterator[Batch]:
    """`head` is None for a workbook. A header must have one of the roles in `needs`, if there are any.

    A table with no header is handed to `read_columns` as plain text, so that its columns mean what they do there.
    """
    if head is None:
        table = workbook_table(source, names, _is_header)
    else:
        table = text_table(source, head, names, _is_header, "\t;, ")
    faults = Faults(source.name)
    if table.roles:
        if needs and table.roles.keys().isdisjoint(needs):
            labels = shown(", ".join(table.labels))
            raise source.error("no-column", MISSING_COLUMN, table.header_line, column=needs[0], labels=labels)
        yield from in_batches(_frames(source, table, faults), list(table.roles), faults)
    elif head is None or _is_more_than_columns(table, head):
        yield from with_problems(read_columns(_as_plain_text(source, table, faults)), *faults.problems)
    else:
        yield from read_columns(source)


def _is_header(roles: Mapping[str, int]) -> bool:
    return "topic" in roles and "document" in roles


def _is_more_than_columns(table: Table, head: bytes) -> bool:
    """Whether a table with no header would be misread as columns between white space."""
    if table.format == "csv":  # Unless its commas stand inside ids, with spaces between the columns.
        return 2 * sum(len(cell.split()) > 1 for _, row in table.sample for cell in row) < len(table.sample)
    return bool(QUOTED_START.match(head) or _quoted_columns(table)) or _has_damaged_ids(table)


def _frames(source: Source, table: Table, faults: Faults) -> Iterator[pl.DataFrame]:
    for part in _parts(source, table, table.roles, [table.roles["topic"], table.roles["document"]], faults):
        if isinstance(part, pl.DataFrame):
            yield part
        else:
            places = table.roles.values()
            yield from as_frames(((line, *[cells[at] for at in places]) for line, cells in part), list(table.roles))


def _parts(
    source: Source, table: Table, places: Mapping[str, int], ids: Sequence[int], faults: Faults
) -> Iterator[pl.DataFrame | Rows]:
    """The table from top to bottom: a frame of the cells at `places` for a tidy stretch, and rows for any other."""
    for at in ids:
        table.check_id_column(at, faults)
    with_commas = [at for at in range(min(table.width, 100)) if at not in ids and _has_decimal_commas(table.column(at))]
    # How TSV is quoted shows in its first line with a tab, which only a header at the very top makes known.
    knows_quoting = table.header_line == 1 or (not table.header_line and table.format == "csv")
    if table.format == "xlsx" or not knows_quoting or table.width > 100:
        yield _rows(table, ids, with_commas, faults)
        return
    chunks = source.numbered_chunks(tidy.PIECE_BYTES)
    header = []
    if table.header_line:
        first, end, rest = next(chunks)[1].partition(b"\n")
        header, chunks = [(1, first + end)], chain([(2, rest)], chunks)

    def row_by_row(stretch: Iterable[tidy.Chunk]) -> Rows:
        def read(faults: Faults, width: int) -> Rows:
            return split_rows(source, lines_in(chain(header, stretch)), table.delimiter, faults, width)

        return _rows(replace(table, read=read), ids, with_commas, faults)

    if any("\n" in label for label in table.labels):
        yield row_by_row(chunks)
        return
    pieces = tidy.tried(chunks, tidy.chunk_size, partial(_tidy_rows, table, places, ids, with_commas))
    for piece, frame in pieces:
        if frame is not None:
            yield frame
        elif any(b'"' in chunk for _, chunk in piece):  # A quoted cell may go on in the next piece.
            yield row_by_row(chain(piece, chain.from_iterable(later for later, _ in pieces)))
        else:
            yield row_by_row(piece)


def _tidy_line(table: Table, used: Collection[int]) -> str:
    """A pattern for a row that needs no cleaning. A cell that is not `used` may be empty, or hold spaces."""
    separator = table.delimiter

    def cell(at: int, banned: str) -> str:
        if at in used or separator == " ":
            return tidy.visible_but(banned + "#") + tidy.visible_but(banned) + "*"
        return rf"(?:{tidy.visible_but(banned + '#')}[^{banned}\x00-\x1f]*)?"

    bare = [cell(at, '"' + separator) for at in range(table.width)]
    if table.format != "csv":
        return separator.join(bare)
    return separator.join(f"""(?:{each}|"{cell(at, '"')}")""" for at, each in enumerate(bare))


def _tidy_rows(
    table: Table, places: Mapping[str, int], ids: Sequence[int], with_commas: Sequence[int], chunks: list[tidy.Chunk]
) -> pl.DataFrame | None:
    frame = tidy.cells(chunks, _tidy_line(table, places.values()), table.delimiter, places, '"')
    named = {at: name for name, at in places.items()}
    if frame is None or tidy.may_be_damaged(frame, *(named[at] for at in ids)):
        return None
    if table.labels and (frame[named[ids[0]]] == table.labels[ids[0]]).any():  # Joined files repeat their header.
        return None
    with_points = pl.col([named[at] for at in with_commas if at in named]).str.replace_all(",", ".", literal=True)
    return frame.with_columns(with_points)


def _rows(table: Table, ids: Sequence[int], with_commas: Sequence[int], faults: Faults) -> Rows:
    quoted = _quoted_columns(table)
    for line, cells in table.rows(faults, any_width=table.format == "columns" and not table.roles, comments=True):
        cells = [cell.strip() for cell in cells]
        if cells[0].startswith("#") and (table.format == "columns" or " " in cells[0] or not any(cells[1:])):
            continue
        for at in quoted:
            cells[at] = cells[at].removeprefix('"').removesuffix('"')
        for at in with_commas:
            cells[at] = cells[at].replace(",", ".")
        for at in ids:
            if SPREADSHEET_DAMAGE.fullmatch(cells[at]):
                faults.error("damaged-id", DAMAGED_ID, line, id=cells[at])
                break
        else:
            yield line, cells


def _as_plain_text(source: Source, table: Table, faults: Faults) -> Source:
    """The same rows on the same lines."""
    for line, cells in table.sample[:1]:
        if (len(cells) > 2 or len(find_roles(cells, RUN | QRELS)) == 2) and not re.search(r"\d", "".join(cells)):
            raise source.error("unknown-header", UNKNOWN_HEADER, line, labels=shown(", ".join(cells)))
    text, written = io.BytesIO(), 0
    try:
        for part in _parts(source, table, {str(at): at for at in range(table.width)}, _id_columns(table), faults):
            if isinstance(part, pl.DataFrame):
                text.write(b"\n" * (part["line"][0] - written - 1))
                part.drop("line").write_csv(text, include_header=False, separator=" ", quote_style="never")
                written = part["line"][-1]
                continue
            for line, cells in part:
                cells = cells[: table.width]
                bad = next((at for at, cell in enumerate(cells) if not cell or NOT_IN_IDS.search(cell)), None)
                if bad is None:
                    text.write(("\n" * (line - written - 1) + " ".join(cells) + "\n").encode())
                    written = line
                else:
                    faults.error("bad-cell", BAD_CELL, line, column=bad + 1, cell=cells[bad])
    except InputError as error:
        raise faults.refusal(error) from None
    if not written:
        faults.finish()
    return replace(source.quiet(), file=text, encoding="utf-8", on_unpacked=None)


def _id_columns(table: Table) -> list[int]:
    return [0, 2 if table.width > 3 else 1][: table.width]


def _quoted_columns(table: Table) -> list[int]:
    """Columns that R or pandas quoted from top to bottom. One id in quotation marks keeps them."""
    columns = ((at, table.column(at)) for at in range(min(table.width, 100)))
    return [at for at, cells in columns if cells and all(re.fullmatch('"[^"]+"', cell) for cell in cells)]


def _has_damaged_ids(table: Table) -> bool:
    return any(SPREADSHEET_DAMAGE.fullmatch(cell) for at in _id_columns(table) for cell in table.column(at))


def _has_decimal_commas(cells: list[str]) -> bool:
    """Not where the commas could as well part thousands, unless the order is the same either way."""
    numbers = [cell for cell in cells if COMMA_NUMBER.fullmatch(cell)]
    if not numbers or any("." in cell for cell in cells):
        return False
    return len(numbers) == len(cells) or not all(map(MAYBE_THOUSANDS.fullmatch, numbers))
