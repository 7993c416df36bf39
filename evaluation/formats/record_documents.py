"""Documents as records with named or numbered fields: JSON, tables and bare lists of ids."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from evaluation.formats.document import Document
from evaluation.formats.faults import Faults
from evaluation.formats.fields import DOCUMENT, find_roles
from evaluation.formats.json_values import as_id, as_text
from evaluation.formats.source import Source
from evaluation.formats.tables import Table
from evaluation.id_rule import NOT_IN_IDS
from evaluation.problems import gettext_noop, shown

Found = Iterator[tuple[int, Document]]
ROLES = ("id", "title", "text", "html", "url")

NOT_DOCUMENTS = gettext_noop(
    "The format of these documents is not recognised. In a table, put a tab, a comma or a semicolon between "
    "each document's id and its text. In a list of ids, put one on each line."
)
UNKNOWN_HEADER = gettext_noop(
    "This row looks like a header, but its columns are not known (%(labels)s). Head two of them “id” and “text”. "
    "A table may have a title above it only if it has such a header."
)
UNNAMED_COLUMNS = gettext_noop(
    "The table has no header, so its first column was read as the id and all the others as the text. "
    "To name them, add a header such as: id, title, text."
)
NO_TEXT_FIELD = gettext_noop(
    "This document has no field named “text” or “contents”, so it was read without text. Its fields: %(fields)s."
)


def is_header(roles: Mapping[str, int]) -> bool:
    return "id" in roles and len(roles) > 1


def from_objects(objects: Iterable[tuple[int, Mapping[str, Any]]], faults: Faults) -> Found:
    for line, fields in objects:
        id_key, title_key, text_key, html_key, url_key = _keys(tuple(fields))
        id, text = fields.get(id_key), fields.get(text_key or html_key, "")
        document = Document(
            id.strip() if type(id) is str else as_id(id), "", text if type(text) is str else _prose(text)
        )
        if title_key:
            document.title = _prose(fields[title_key])
        if url_key:
            document.url = as_text(fields[url_key])
        elif isinstance(metadata := fields.get("metadata"), dict):  # BEIR
            document.url = as_text(metadata.get("url"))
        if not text_key:
            document.html, document.has_text = bool(html_key), bool(html_key or title_key)
            if id_key and not html_key and len(fields) > 1 + bool(title_key) + bool(url_key):
                faults.warn("no-text-field", NO_TEXT_FIELD, line, fields=", ".join(fields))
        yield line, document


def from_table(source: Source, table: Table, faults: Faults) -> tuple[str, Found]:
    table.check_id_column(table.roles.get("id", 0), faults)
    if table.roles:
        if not {"text", "html"} & set(table.roles) and table.width > len(table.roles):
            faults.warn("no-text-field", NO_TEXT_FIELD, table.header_line, fields=", ".join(table.labels))
        return table.format, _by_roles(table, table.roles, faults)
    if table.width < 2:
        return "ids", _ids(source, table, faults)
    line, first = table.sample[0]
    if table.has_unknown_header() or "id" in find_roles(first[:1], DOCUMENT):
        raise source.error("unknown-header", UNKNOWN_HEADER, line, labels=shown(", ".join(first)))
    if table.width in (3, 4) and all(re.match("https?://", "".join(cells[1:2])) for _, cells in table.sample):
        if table.width == 4:  # MS MARCO's documents
            return table.format, _by_roles(table, {"id": 0, "url": 1, "title": 2, "text": 3}, faults)
        return table.format, _by_roles(table, {"id": 0, "url": 1, "text": 2}, faults)
    if table.width > 2:
        faults.warn("no-header", UNNAMED_COLUMNS, None)
    return table.format, _by_position(table, faults)


@lru_cache(maxsize=256)
def _keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    roles = find_roles(keys, DOCUMENT)
    return tuple(keys[roles[role]] if role in roles else "" for role in ROLES)


def _prose(value: object) -> str:
    """Some collections hold a text as a list of its sentences or paragraphs."""
    return "\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _by_roles(table: Table, roles: Mapping[str, int], faults: Faults) -> Found:
    id, title, text, html, url = (roles.get(role, -1) for role in ROLES)
    is_html, has_text = text < 0 <= html, max(title, text, html) >= 0
    text = html if is_html else text
    for line, cells in table.rows(faults):
        cells.append("")  # What the roles without a column point to.
        yield (
            line,
            Document(
                cells[id].strip(), cells[title].strip(), cells[text].strip(), cells[url].strip(), is_html, has_text
            ),
        )


def _by_position(table: Table, faults: Faults) -> Found:
    for line, cells in table.rows(faults, any_width=table.format != "csv"):
        yield line, Document(cells[0].strip(), "", (cells[1] if len(cells) == 2 else "\n".join(cells[1:])).strip())


def _ids(source: Source, table: Table, faults: Faults) -> Found:
    bad = [line for line, cells in table.sample if NOT_IN_IDS.search("\t".join(cells).strip())]
    if 2 * len(bad) > len(table.sample):
        raise source.error("unknown-format", NOT_DOCUMENTS, bad[0])
    header_line = next((line for line, cells in table.sample[:1] if "id" in find_roles(cells[:1], DOCUMENT)), 0)
    for line, cells in table.rows(faults, any_width=True):
        if line != header_line:
            yield line, Document("\t".join(cells).strip(), has_text=False)
