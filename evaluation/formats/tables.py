"""A table from TSV, CSV or xlsx: its delimiter, its header wherever that stands, and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from evaluation.formats.delimited import Rows, split_rows
from evaluation.formats.faults import Faults
from evaluation.formats.fields import Names, find_roles, repeated_label
from evaluation.formats.source import HEAD, Source
from evaluation.id_rule import NOT_IN_IDS
from evaluation.problems import gettext_noop, shown

HEADER_WITHIN = 30
SAMPLE_ROWS = 200
FORMATTED_NUMBER = re.compile(r"\d+[.,]0|[1-9]\d{0,2}(?:[.,]\d{3})+")
FORMATS = {"\t": "tsv", ";": "csv", ",": "csv", " ": "columns"}

Sample = list[tuple[int, list[str]]]
IsHeader = Callable[[Mapping[str, int]], bool]

TOO_WIDE = gettext_noop(
    "This row has %(found)s cells where the table has %(width)s. "
    "If a cell holds the separator, put the cell in quotation marks."
)
ONE_CELL = gettext_noop(
    "This row has only one cell. Put the separator after the id, or join the row to the one that it continues."
)
LIKE_NUMBERS = gettext_noop(
    "Ids such as “%(id)s” look as if a spreadsheet or a data frame had formatted them as numbers. They were read as "
    "written, so check that your other files spell them the same way."
)
SAME_LABEL = gettext_noop("Two columns are headed “%(label)s”. Rename or remove one.")
SEVERAL_SHEETS = gettext_noop(
    "The sheets “%(first)s” and “%(second)s” both hold such a table. Keep one, or hide the other."
)
ABOVE_HEADER = gettext_noop("This row stands above the header and was not read, although it looks like a record.")


@dataclass(frozen=True)
class Table:
    format: str
    read: Callable[[Faults, int], Rows]
    sample: Sample
    """The first rows below the header that are not empty."""
    width: int
    labels: list[str] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)
    """The column of each role; empty where there is no header."""
    header_line: int = 0
    delimiter: str = ""

    def rows(self, faults: Faults, *, any_width: bool = False, comments: bool = False) -> Rows:
        """The rows below the header, none empty, and each with at least `width` cells."""
        width, header_line, labels = self.width, self.header_line, self.labels
        for line, cells in self.read(faults, width):
            if line <= header_line:
                if line < header_line and _filled(cells) >= _filled(labels) and re.fullmatch(r"\S*\d\S*", cells[0]):
                    faults.warn("above-header", ABOVE_HEADER, line)
                continue
            if not (cells and (cells[0].strip() or "".join(cells).strip())) or cells == labels:
                continue
            if len(cells) < width:
                # A workbook leaves out empty cells. In text, a row without a separator is a piece of another.
                if len(cells) == 1 and self.format != "xlsx" and not (comments and cells[0].startswith("#")):
                    faults.error("one-cell", ONE_CELL, line)
                    continue
                cells += [""] * (width - len(cells))
            elif len(cells) > width and not any_width and _filled(cells) > width:
                faults.error("too-many-cells", TOO_WIDE, line, found=_filled(cells), width=width)
                continue
            yield line, cells

    def column(self, at: int) -> list[str]:
        return [cells[at].strip() for _, cells in self.sample if at < len(cells) and not cells[0].startswith("#")]

    def check_id_column(self, at: int, faults: Faults) -> None:
        ids = self.column(at)
        formatted = [id for id in ids if FORMATTED_NUMBER.fullmatch(id)]
        if formatted and all(id.isdigit() for id in set(ids).difference(formatted)):
            faults.warn("ids-like-numbers", LIKE_NUMBERS, None, id=formatted[0])

    def has_unknown_header(self) -> bool:
        """Whether the first row has a word where every other has something with a digit."""
        first, *others = [bool(re.search(r"\d|^$", cells[0])) for _, cells in self.sample] or [True]
        return not self.roles and not first and bool(others) and all(others)


def text_table(source: Source, head: bytes, names: Names, is_header: IsHeader, delimiters: str = "\t;,") -> Table:
    """The table in a text file. With no header, the delimiter is the one that sets off an id in most rows."""
    lines = head.decode(errors="replace").split("\n", SAMPLE_ROWS)
    if len(lines) > SAMPLE_ROWS or (len(lines) > 1 and len(head) >= HEAD // 2):
        lines.pop()

    tabs = Counter(line.count("\t") for line in lines if line).most_common(1)[0][0] if any(lines) else 0

    def candidate(delimiter: str) -> Table:
        def read(faults: Faults, width: int) -> Rows:
            return split_rows(source, source.lines(), delimiter, faults, width)

        rows = split_rows(source.limited(line_bytes=len(head) + 1), enumerate(lines, 1), delimiter, Faults(), tabs + 1)
        return replace(_table(source, FORMATS[delimiter], read, rows, names, is_header), delimiter=delimiter)

    tables = [candidate(delimiter) for delimiter in delimiters if delimiter.encode() in head or delimiter == "\t"]
    if headed := [table for table in tables if table.roles]:
        return min(headed, key=lambda table: (table.header_line, -len(table.roles)))
    best = max(tables, key=_share_with_ids)
    # In a list of ids, a few that hold a comma do not make a table.
    return best if _share_with_ids(best) >= 0.5 else replace(tables[0], width=1)


def workbook_table(source: Source, names: Names, is_header: IsHeader) -> Table:
    """The one visible sheet with a header that fits, or else the only one that holds anything."""
    from evaluation.formats.workbooks import sheet_rows, visible_sheets

    def reader(index: int) -> Callable[[Faults, int], Rows]:
        def read(faults: Faults, width: int) -> Rows:
            with visible_sheets(source) as sheets:
                yield from sheet_rows(source, sheets[index])

        return read

    with visible_sheets(source) as sheets:
        tables = {
            shown(sheet.title): _table(source, "xlsx", reader(index), sheet_rows(source, sheet), names, is_header)
            for index, sheet in enumerate(sheets)
        }
    filled = [name for name, table in tables.items() if table.sample]
    found = [name for name in filled if tables[name].roles] or filled
    if len(found) > 1:
        raise source.error("several-sheets", SEVERAL_SHEETS, first=found[0], second=found[1])
    return tables[found[0]] if found else Table("xlsx", lambda faults, width: iter(()), [], 1)


def _table(
    source: Source, format: str, read: Callable[[Faults, int], Rows], rows: Rows, names: Names, is_header: IsHeader
) -> Table:
    sample = list(islice(_not_empty(rows), SAMPLE_ROWS))
    for at, (line, cells) in enumerate(sample[:HEADER_WITHIN]):
        roles = find_roles(cells[:1000], names)
        if is_header(roles) and not _is_prose(format, cells, sample[at + 1 :]):
            if label := repeated_label(cells, roles):
                raise source.error("same-label", SAME_LABEL, line, label=shown(label))
            # In text, a cell beyond the last label is more likely the rest of a text that held the separator.
            width = max(_filled(row) for _, row in sample) if format == "xlsx" else _filled(cells)
            return Table(format, read, sample[at + 1 :], width, cells, roles, line)
    return Table(format, read, sample, _usual_width(sample))


def _is_prose(format: str, cells: list[str], below: Sample) -> bool:
    """A title, a comment or a passage may well hold words such as "topic", "id" and "text"."""
    if format == "columns":
        return cells[0].startswith("#") or len(cells) != _usual_width(below)
    return format == "csv" and "\t" in cells[0].strip()


def _usual_width(sample: Sample) -> int:
    widths = Counter(_filled(cells) for _, cells in sample)
    return max(widths, key=lambda width: (width > 1, widths[width], -width), default=1)


def _not_empty(rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    return ((line, cells) for line, cells in rows if _filled(cells))


def _filled(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return next((len(cells) - at for at, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _share_with_ids(table: Table) -> float:
    def sets_off_id(cells: list[str]) -> bool:
        return len(cells) > 1 and (table.format == "tsv" or not NOT_IN_IDS.search(cells[0].strip()))

    rows = [cells for _, cells in table.sample]
    # An id that holds the other separator was probably cut in the wrong place.
    doubtful = sum(table.format == "csv" and len(cells) > 1 and bool(re.search("[,;]", cells[0])) for cells in rows)
    return (sum(map(sets_off_id, rows)) - doubtful / 4) / max(len(rows), 1)
