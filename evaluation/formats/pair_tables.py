"""Runs and qrels as tables: from a spreadsheet, as CSV, or in columns under a header."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from evaluation.formats.batches import Row, in_batches, with_problems
from evaluation.formats.delimited import Rows
from evaluation.formats.faults import DAMAGED_ID, SPREADSHEET_DAMAGE, Faults
from evaluation.formats.fields import QRELS, RUN, Names, find_roles
from evaluation.formats.source import Source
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
        columns = list(table.roles.values())
        ids = [table.roles["topic"], table.roles["document"]]
        rows: Iterator[Row] = ((line, *[cells[at] for at in columns]) for line, cells in _rows(table, ids, faults))
        yield from in_batches(rows, list(table.roles), faults)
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


def _rows(table: Table, ids: Sequence[int], faults: Faults) -> Rows:
    for at in ids:
        table.check_id_column(at, faults)
    quoted = _quoted_columns(table)
    with_commas = [at for at in range(min(table.width, 100)) if at not in ids and _has_decimal_commas(table.column(at))]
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
        for line, cells in _rows(table, _id_columns(table), faults):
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
