"""Documents in TREC's SGML, TRECWEB and ROMIP's XML."""

import base64
import re
from collections.abc import Iterator

from evaluation.formats import markup
from evaluation.formats.document import Document
from evaluation.formats.faults import Faults
from evaluation.formats.source import Source
from evaluation.problems import gettext_noop

PLAIN = re.compile(r"\s*<DOCNO>\s*+([^<\s]++)\s*</DOCNO>\s*+(?:<TEXT>)?([^<]*+)(?:</TEXT>\s*)?")
DOCNO = re.compile(r"<docno\s*>([^<]*)(?:</docno\s*>)?", re.IGNORECASE)
OTHER_ID = markup.opening("docid", "id")
HEADER = re.compile(r"<dochdr>\s*+([^\s<]*+)(?:[^<]++|<(?!/dochdr>))*+(?:</dochdr>|\Z)", re.IGNORECASE)
TAG_NAME = re.compile(r"<(\w+)")
TITLE = re.compile(r"<(title|headline|head|hl|ti|doctitle)\b[^<>]*>((?:[^<]++|<(?!/?\1\b))*+)</\1\s*>", re.IGNORECASE)
PAGE_TITLE = markup.opening("title")
URL = markup.opening("url", "docurl")
# Filing codes of the news wires, which tell an assessor nothing.
CODES = re.compile(r"<(?:docid|id|fileid|first|second|docoldno|profile|url|docurl)>[^<]*", re.IGNORECASE)
PAGE = re.compile(r"<(?:html|!doctype html)[\s>]", re.IGNORECASE)
PAGE_OR_PART = re.compile(r"<(?:html|body|!doctype html|p|br|div|table)[\s/>]", re.IGNORECASE)
BLANK_LINES = re.compile(r"\n\s*\n")
DOC_ID, CONTENT = markup.opening("docid"), markup.opening("content")

NO_RECORDS = gettext_noop("No documents were found. In SGML or XML, each must be a <DOC> or a <document>.")
NO_DOCNO = gettext_noop("This document has no id. Give it a <DOCNO>, or remove it.")
TWO_DOCNOS = gettext_noop("This document has a second <DOCNO>. The tags between two documents may be missing.")
BAD_BASE64 = gettext_noop("The content of this document is not valid base64. Write it again, or remove it.")
BAD_CONTENT = gettext_noop("The content of this document does not decode as %(encoding)s. Name its encoding.")


def read(source: Source, head: bytes, faults: Faults) -> tuple[str, Iterator[tuple[int, Document]]]:
    name = markup.first_tag(head, ("doc", "document"))
    if name is None:
        raise source.error("unknown-format", NO_RECORDS)
    romip = name == "document" and markup.first_tag(head, ["docid"]) and markup.first_tag(head, ["content"])

    def documents() -> Iterator[tuple[int, Document]]:
        for element in markup.elements(source, name, faults):
            if document := _romip(element, source.encoding or "cp1251", faults) if romip else _trec(element, faults):
                yield element.line, document

    return "romip" if romip else "trecweb" if b"<dochdr>" in head.lower() else "trec", documents()


def _trec(element: markup.Element, faults: Faults) -> Document | None:
    body = element.body
    if plain := PLAIN.fullmatch(body):  # Most documents need none of the searches below.
        return Document(markup.decoded(plain[1]), "", _text(plain[2]))
    if docno := DOCNO.search(body):
        id, body = markup.decoded(docno[1]), body[: docno.start()] + body[docno.end() :]
    else:
        id = markup.attributes(element.attributes).get("id") or _found(OTHER_ID, body)
    if not (id := id.strip()):
        faults.error("no-id", NO_DOCNO, element.line)
        return None
    tags = set(map(str.lower, TAG_NAME.findall(body)))
    if "docno" in tags:
        faults.error("two-ids", TWO_DOCNOS, element.line)
        return None
    if "dochdr" in tags and (header := HEADER.search(body)):
        return _page(id, body[header.end() :], header[1] if "://" in header[1] else "")
    url = _found(URL, body)
    if page := PAGE.search(body):
        return _page(id, body[page.start() :], url)
    body, title = markup.without_comments(body), ""
    if heading := TITLE.search(body):
        title, body = " ".join(_text(heading[2]).split()), body[: heading.start()] + body[heading.end() :]
    return Document(id, title, _text(CODES.sub("", body)), url)


def _romip(element: markup.Element, encoding: str, faults: Faults) -> Document | None:
    body = markup.without_comments(element.body)
    id, url, content = _found(DOC_ID, body), _found(URL, body), CONTENT.search(body)
    text = markup.decoded(content[2]) if content else ""
    if content and markup.attributes(content[1]).get("encoding", "base64").lower() == "base64":
        try:
            text = base64.b64decode(text.encode().translate(None, b" \t\r\n"), validate=True).decode(encoding)
        except UnicodeError:
            faults.error("encoding", BAD_CONTENT, element.line, encoding=encoding)
            return None
        except ValueError:
            faults.error("bad-base64", BAD_BASE64, element.line)
            return None
    return _page(url or id, text, url) if PAGE_OR_PART.search(text) else Document(url or id, "", text.strip(), url)


def _page(id: str, html: str, url: str) -> Document:
    return Document(id, " ".join(_found(PAGE_TITLE, html).split()), html.strip(), url, html=True)


def _found(pattern: re.Pattern[str], body: str) -> str:
    return markup.decoded(found[2]).strip() if (found := pattern.search(body)) else ""


def _text(body: str) -> str:
    text = (markup.TAG.sub("\n", body) if "<" in body else body).strip()
    return markup.decoded(BLANK_LINES.sub("\n\n", text) if "\n" in text else text)
