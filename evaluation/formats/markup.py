"""SGML and XML, read by one forgiving scanner, since the field's XML often lacks a root or an end tag.

It reads no DTD, so it expands no entity that a file defines and fetches nothing.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from html import unescape
from html.entities import html5
from typing import NamedTuple

from evaluation.formats.faults import Faults
from evaluation.formats.source import LINE_TOO_LONG, Source
from evaluation.problems import gettext_noop

PREFIX = r"(?:[A-Za-z0-9_.-]{1,40}+:)?"
BEFORE_A_NAME = len("</") + 40 + len(":")
RARE_NAME = len("doclist")
ATTRIBUTES = r"""(?=[\s/>])((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)>"""
TAG = re.compile(rf"<(/?){PREFIX}([^\W\d][\w.-]*+){ATTRIBUTES}")
ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
ENTITY = re.compile(r"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{1,32});")
COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:(-->)|\Z)|<!\[CDATA\[(.*?)(?:(\]\]>)|\Z)", re.DOTALL)
INLINE = frozenset({"a", "b", "br", "em", "i", "li", "p", "span", "strong", "sub", "sup", "u", "ul"})
# TREC's disks use these two in place of a hyphen and a space.
ENTITIES = {**html5, "hyph;": "-", "blank;": " "}

NO_START = gettext_noop("A record ends here that never began. Add its <%(tag)s>.")
CUT_SHORT = gettext_noop("The file ends without </%(tag)s>, so it may have been cut short. Check that it is whole.")
OPEN_COMMENT = gettext_noop("A comment starts here and never ends. Close it with -->.")


class Element(NamedTuple):
    line: int
    name: str
    attributes: str
    body: str


def opening(*names: str) -> re.Pattern[str]:
    """An opening tag, with its attributes and the text that follows it."""
    return re.compile(rf"<{PREFIX}(?:{'|'.join(names)}){ATTRIBUTES}([^<]*)", re.IGNORECASE)


def first_tag(head: bytes, names: Collection[str]) -> str | None:
    """Which of `names` opens first."""
    text = without_comments(head.decode(errors="replace"))
    return next((tag[2].lower() for tag in TAG.finditer(text) if tag[2].lower() in names), None)


def elements(source: Source, name: str, faults: Faults, *, must_be_whole: bool = False) -> Iterator[Element]:
    """Stream the elements of one name. One whose end tag is lost ends where the next begins."""
    boundary = re.compile(rf"<(/?){PREFIX}{name}{ATTRIBUTES}", re.IGNORECASE)
    awaited = _root(source, boundary)
    opened: tuple[int, str] | None = None
    # `text[:start]` is dealt with, and `line` is the line on which the rest begins.
    text, start, line = "", 0, 1
    for piece in source.texts():
        text, start = text[start:] + piece, 0
        search = _searcher(boundary, name, text)
        while tag := search(start):
            before = text[start : tag.start()]
            if opened:
                yield Element(opened[0], name, opened[1], before)
            elif (comment := before.rfind("<!--")) >= 0 and "-->" not in before[comment:]:
                if (end := text.find("-->", tag.start())) < 0:
                    break
                line, start = line + text.count("\n", start, end), end + 3
                continue
            elif tag[1]:
                first_word = len(before) - len(before.lstrip())
                faults.error("no-start-tag", NO_START, line + before.count("\n", 0, first_word), tag=name)
            line += before.count("\n")
            opened = None if tag[1] else (line, tag[2])
            if opened and tag[2].endswith("/"):
                yield Element(line, name, tag[2][:-1], "")
                opened = None
            line += tag[2].count("\n")
            start = tag.end()
        if len(text) - start > source.limits.line_bytes:
            raise source.error("line-too-long", LINE_TOO_LONG, line, limit=f"{source.limits.line_bytes:,}")
    rest = text[start:]
    if not opened and (comment := rest.rfind("<!--")) >= 0 and "-->" not in rest[comment:]:
        raise source.error("open-comment", OPEN_COMMENT, line + rest.count("\n", 0, comment))
    ends = [tag for tag in TAG.finditer(rest) if tag[1] and tag[2].lower() == awaited.lower()]
    if opened:
        yield Element(opened[0], name, opened[1], rest[: ends[-1].start()] if ends else rest)
    if (opened or awaited) and not ends:
        last_line, missing = line + rest.rstrip().count("\n"), name if opened else awaited
        if must_be_whole:
            raise source.error("cut-short", CUT_SHORT, last_line, tag=missing[:60])
        faults.warn("cut-short", CUT_SHORT, last_line, tag=missing)


def _searcher(boundary: re.Pattern[str], name: str, text: str) -> Callable[[int], re.Match[str] | None]:
    """As `boundary.search`. Among millions of other tags, a rare name is found far sooner than the pattern fails."""
    if len(name) < RARE_NAME or not text.isascii():
        return partial(boundary.search, text)
    lowered = text.lower()

    def search(start: int) -> re.Match[str] | None:
        at = start
        while (at := lowered.find(name.lower(), at + 1)) >= 0:
            if (opens := text.rfind("<", max(start, at - BEFORE_A_NAME), at)) >= 0 and (
                tag := boundary.match(text, opens)
            ):
                return tag
        return None

    return search


def _root(source: Source, boundary: re.Pattern[str]) -> str:
    """The name of the element that holds all records, if one is open when the first begins."""
    prologue = boundary.split(without_comments(source.head().decode(errors="replace")), maxsplit=1)[0]
    first = TAG.search(prologue)
    if not first or first[3].endswith("/") or any(tag[1] and tag[2] == first[2] for tag in TAG.finditer(prologue)):
        return ""
    return first[2]


def children(element: Element, known: Collection[str]) -> Iterator[Element]:
    """The fields of a record. One with no end tag runs to the next field.

    A tag that is not `known`, is never closed and stands inside a line is text, as in `List<T>`. Where a whole
    record is one line, a word in brackets is a field, since it may hold the answer.
    """
    body = without_comments(element.body)
    tags = list(TAG.finditer(body))
    closers: dict[int, int] = {}
    latest: dict[str, int] = {}
    for at, tag in enumerate(tags):
        if not tag[1]:
            latest[tag[2].lower()] = at
        elif (opener := latest.pop(tag[2].lower(), None)) is not None:
            closers[opener] = at

    on_one_line = "\n" not in body.strip()

    def is_field(at: int) -> bool:
        tag, after = tags[at], tags[at - 1].end() if at else 0
        name, indented = tag[2].lower(), body[after : tag.start()].rstrip(" \t")
        stands_alone = not indented or indented.endswith("\n") or (on_one_line and len(name) > 2)
        return name not in INLINE and bool(name in known or at in closers or tag[1] or stands_alone)

    at, line, counted = 0, element.line, 0
    while at < len(tags):
        tag = tags[at]
        if tag[1] or not (is_field(at) or at in closers):
            at += 1
            continue
        if at in closers:
            end = closers[at]
        else:
            end = next((later for later in range(at + 1, len(tags)) if is_field(later)), len(tags))
        line, counted = line + body.count("\n", counted, tag.start()), tag.start()
        yield Element(line, tag[2].lower(), tag[3], body[tag.end() : tags[end].start() if end < len(tags) else None])
        at = end


def attributes(text: str) -> dict[str, str]:
    return {
        name.rpartition(":")[2].lower(): decoded(double or single or bare).strip()
        for name, double, single, bare in ATTRIBUTE.findall(text)
        if not name.startswith("xmlns")
    }


def without_comments(markup: str) -> str:
    """Comments removed and CDATA turned into escaped text, with every line where it was."""
    if "<!" not in markup:
        return markup

    def replacement(part: re.Match[str]) -> str:
        return "\n" * part[0].count("\n") if part[1] else escaped(part[2]) if part[3] else part[0]

    return COMMENT_OR_CDATA.sub(replacement, markup)


def decoded(text: str) -> str:
    """Standard entities replaced. Unlike in HTML they need their semicolon, so a URL's `&copy=1` is kept."""
    if "&" not in text:
        return text
    return ENTITY.sub(lambda it: unescape(it[0]) if it[1][0] == "#" else ENTITIES.get(f"{it[1]};", it[0]), text)


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
