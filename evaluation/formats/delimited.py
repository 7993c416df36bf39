"""Lines as rows of cells: CSV as spreadsheets write it, and TSV with or without their quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from evaluation.formats.faults import Faults
from evaluation.formats.source import LINE_TOO_LONG, Source
from evaluation.problems import gettext_noop

Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, list[str]]]

QUOTED = re.compile(r'"((?:[^"]++|"")*+)"(?= *(?:\t|\Z))')
STILL_OPEN = re.compile(r'(?:[^"\t]++|"")*+')
MOST_LINES_IN_A_CELL = 10_000

BAD_QUOTES = gettext_noop(
    "The quotation marks in this row do not pair up. Put the whole cell in quotation marks and double those inside it."
)

# The module's own limit of 128 KB is less than a long document. `Limits.line_bytes` is enforced here instead.
csv.field_size_limit(2**31 - 1)


def split_rows(source: Source, lines: Lines, delimiter: str, faults: Faults, width: int | None = None) -> Rows:
    if delimiter == " ":
        return ((line, text.split()) for line, text in lines)
    return _tab_rows(source, lines, width) if delimiter == "\t" else _csv_rows(source, lines, delimiter, faults)


def tab_line(cells: list[str]) -> str:
    """A line of TSV that is quoted only where it would otherwise be misread."""
    cells = [cell.replace("\t", " ") for cell in cells]
    quoted = ('"{}"'.format(cell.replace('"', '""')) if cell[:1] == '"' or "\n" in cell else cell for cell in cells)
    return "\t".join(quoted) + "\n"


def _csv_rows(source: Source, lines: Lines, delimiter: str, faults: Faults) -> Rows:
    first = size = 0

    def feed() -> Iterator[str]:
        nonlocal first, size
        for line, text in lines:
            first, size = first or line, size + len(text) + 1
            if size > source.limits.line_bytes:
                raise source.error("line-too-long", LINE_TOO_LONG, first, limit=f"{source.limits.line_bytes:,}")
            yield text.rstrip(" ").replace("\r", " ") + "\n"

    reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        first = size = 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            faults.error("bad-quotes", BAD_QUOTES, first)
        else:
            yield first, cells


def _tab_rows(source: Source, lines: Lines, width: int | None) -> Rows:
    """Most of the field's TSV is never quoted, and a passage may well start with a quotation mark.

    So quotation marks are taken off only where a spreadsheet would have had a reason to put them on.
    """
    ahead: deque[tuple[int, str]] = deque()

    def continuation() -> str:
        """The lines that finish an open cell. A row has a tab, so none is ever swallowed."""
        size = 0
        for at in range(MOST_LINES_IN_A_CELL):
            if at == len(ahead):
                if size > source.limits.line_bytes or not (following := next(lines, None)):
                    break
                ahead.append(following)
            text = ahead[at][1]
            size += len(text)
            if not STILL_OPEN.fullmatch(text):
                closing = QUOTED.match(f'"{text}')
                if closing and "\t" not in closing[0]:
                    return "".join(f"\n{ahead.popleft()[1]}" for _ in range(at + 1))
                break
        return ""

    quotes_every_text = None
    while row := ahead.popleft() if ahead else next(lines, None):
        line, text = row
        if quotes_every_text is None and "\t" in text:
            quotes_every_text = text[0] == '"'
        if '\t"' not in text and text[:1] != '"':
            yield line, text.split("\t")
            continue
        cells: list[str] = []
        at, fits = 0, text.count("\t") + 1 == width
        while at <= len(text):
            if text.startswith('"', at) and STILL_OPEN.fullmatch(text, at + 1):
                text += continuation()
            quoted = QUOTED.match(text, at)
            if quoted and fits and "\t" in quoted[1] and "\n" not in text:
                quoted = None
            if quoted and (quotes_every_text or text[0] == '"' or not quoted[1] or re.search(r'["\t\n,;]', quoted[1])):
                cells.append(quoted[1].replace('""', '"'))
                end = text.find("\t", quoted.end())
            else:
                end = text.find("\t", at)
                cells.append(text[at : end if end >= 0 else None])
            at = end + 1 if end >= 0 else len(text) + 1
        yield line, cells
