"""Which family of formats a file belongs to, told from its first bytes and never from its name."""

import re
from typing import Literal

from evaluation.formats.source import Source

Family = Literal["xlsx", "markup", "json", "text"]

# `[` also starts many a line of text, so it must be followed by what a JSON array would hold.
# Behind a comment or a Markdown fence it is still JSON, and is refused as such and not read as columns.
JSON = re.compile(rb'(?:\s*+(?:#|//|```)[^\n]*+\n){0,9}\s*+(\{\s*["\'}]|\[\s*([{\["\]]|$)|\{\s*$)')
MARKUP = re.compile(rb"\s*<[?!A-Za-z]|(?:[^\t\n]*+\n){1,50}?[ \t]*<(?:top|doc)>", re.IGNORECASE)
BRACKETED_IDS = re.compile(rb"\s*<\w+:[^\s<>]+>(?:[\t,;][^\s<]|\s*\Z|\n<\w+:[^\s<>]+>(?:\n<\w+:|\s*\Z))")
"""DBpedia's ids look like tags: <dbpedia:Moscow>."""


def is_plain_columns(head: bytes) -> bool:
    """Whether these are surely the bare columns of a run or qrels, which then need no closer look."""
    lines = [line for line in head[:4096].split(b"\n", 31)[:-1] if line.strip() and not line.startswith(b"#")]
    return (
        len({len(line.split()) for line in lines}) == 1
        and not re.search(rb'[",;]|\dE\+', b"".join(lines))
        and all(re.match(rb"\s*\S+\s+\S+\s(.*\s)?\s*[-L]?\d", line[:300]) for line in lines)
    )


def is_zip(source: Source) -> bool:
    with source.opened() as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def recognise(source: Source) -> tuple[Family, bytes]:
    """The family and the start of the text. Archives have been opened before, so a zip here is a workbook."""
    if is_zip(source):
        return "xlsx", b""
    head = source.head()
    if JSON.match(head):
        return "json", head
    are_ids = BRACKETED_IDS.match(head) and not re.search(rb"</\w+:", head)
    return "markup" if MARKUP.match(head) and not are_ids else "text", head
