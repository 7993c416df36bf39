"""The sheets of an xlsx workbook as rows of text."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from evaluation.formats.source import Source
from evaluation.problems import gettext_noop

LAST_ROW = 1_048_576
EXACT_DIGITS = 15
MOST_SHEETS = 50

# It warns of styles and extensions that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", module="openpyxl")

TOO_LARGE = gettext_noop("A workbook may have %(sheets)s sheets, and a sheet %(cells)s cells. Save the table as CSV.")
BAD_WORKBOOK = gettext_noop("The workbook cannot be read. Open it in a spreadsheet and save it again, as xlsx or CSV.")


@contextmanager
def visible_sheets(source: Source) -> Iterator[list[Any]]:
    with source.opened() as file:
        with source.parsing(BAD_WORKBOOK):
            entries = zipfile.ZipFile(file).infolist()
            unpacked, stored = sum(entry.file_size for entry in entries), file.seek(0, 2)
            source.in_memory().check_unpacked(unpacked, stored)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if len(sheets) > MOST_SHEETS:
            raise source.error("too-large", TOO_LARGE, sheets=MOST_SHEETS, cells=f"{source.limits.lines:,}")
        yield sheets


def sheet_rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    with source.parsing(BAD_WORKBOOK):
        sheet.reset_dimensions()  # Some programs state them wrongly, and rows would be lost.
        cells = 0
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > LAST_ROW or (cells := cells + len(row)) > source.limits.lines:
                raise source.error("too-large", TOO_LARGE, sheets=MOST_SHEETS, cells=f"{source.limits.lines:,}")
            if row:
                yield number, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and abs(value) >= 10**EXACT_DIGITS:
        return f"{value:.14E}"  # Its last digits are lost, and in this form it is refused as an id.
    if isinstance(value, int | float) and value == int(value):
        padded = set(cell.number_format) == {"0"}
        return str(int(value)).zfill(len(cell.number_format) if padded else 0)
    return unescape(value) if isinstance(value, str) else str(value)
