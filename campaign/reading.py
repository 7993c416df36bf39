"""A collection's document as an assessor gets it: cut to a size that a browser can show, and harmless."""

import re
from html import escape, unescape
from typing import Any

import nh3

from tracks.models import Collection, Document
from tracks.queries.documents import document_address

FIRST_PART, LONGEST = 100_000, 5_000_000
"""In characters: what comes with a document, and what comes when the assessor asks for the rest."""

# No attribute that holds an address or a style is let through, so a page has no way to fetch or lead anywhere.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | {"section", "main", "address", "tfoot", "label", "option", "button"},
    clean_content_tags={"script", "style", "title", "template", "svg", "iframe", "noembed"},
    attributes={"*": {"lang", "dir"}, "img": {"alt"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    link_rel=None,
)
_IMAGE = re.compile(r"<img\b([^>\"]|\"[^\"]*\")*>")
_ALT = re.compile(r' alt="([^"]+)"')


def for_reading(
    collection: Collection | None, name: str, document: Document | None, whole: bool = False
) -> dict[str, Any]:
    text, limit = document.text if document else "", LONGEST if whole else FIRST_PART
    length = len(text)
    if document and document.html:
        text = _sanitised(text[:LONGEST])
        length = max(len(text), length if length > LONGEST else 0)
    if length > limit:
        text = _CLEANER.clean(text[:limit]) if document and document.html else text[:limit]
    return {
        "document": name,
        "found": document is not None,
        "title": document.title[:1000] if document else "",
        "text": text,
        "html": bool(document and document.html),
        "truncated": length > limit,
        "url": document_address(collection, name, document),
        "collection_version": collection.version if collection else 0,
    }


def _sanitised(page: str) -> str:
    def words_of(image: re.Match[str]) -> str:
        alt = _ALT.search(image[0])
        return f"<small>[{escape(unescape(alt[1]))}]</small>" if alt else ""

    return _IMAGE.sub(words_of, _CLEANER.clean(page))
