"""Files made in memory, as the tests of the readers need them."""

import io
import tarfile
import zipfile

import pytest
import xlsxwriter

from evaluation.formats.source import Limits, Source
from evaluation.problems import InputError


def file(content, name="file", encoding=None, **limits):
    data = content.encode() if isinstance(content, str) else content
    return Source(io.BytesIO(data), name, encoding, Limits(**limits))


def refusal(read, *arguments, **options):
    """The errors with which a reader refuses its input, by code."""
    with pytest.raises(InputError) as caught:
        result = read(*arguments, **options)
        if hasattr(result, "progress"):
            list(result)
    return {problem.code: problem for problem in caught.value.problems if problem.severity == "error"}


def codes(result):
    return [problem.code for problem in result.warnings]


def workbook(*sheets, number_format=None):
    data = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "d-mmm", "strings_to_formulas": False}
    with xlsxwriter.Workbook(data, options) as book:
        style = book.add_format({"num_format": number_format}) if number_format else None
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row, style)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, compression="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()
