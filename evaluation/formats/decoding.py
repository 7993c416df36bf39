"""Bytes as UTF-8. The encoding is marked, named by the user or declared, and is never guessed."""

import codecs
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evaluation.problems import InputError, gettext_noop

if TYPE_CHECKING:
    from evaluation.formats.source import Source

NOT_TEXT = {
    b"PK\x03\x04": "zip, xlsx, docx",
    b"\xd0\xcf\x11\xe0": "xls, doc",
    b"%PDF-": "PDF",
    b"{\\rtf": "RTF",
    b"\x1f\x9d": "compress, .Z",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"7z\xbc\xaf": "7z",
    b"Rar!\x1a": "RAR",
    b"PAR1\x15": "Parquet",
}
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}

BINARY = gettext_noop("This is not a text file (it looks like: %(kind)s). Save or unpack it as plain text in UTF-8.")
NO_MARK = gettext_noop(
    "The file holds NUL bytes, so it is not text in UTF-8. If it is UTF-16 with no byte-order mark, "
    "name its encoding (utf-16-le or utf-16-be)."
)
UNDECODABLE = gettext_noop(
    "The file does not decode as %(encoding)s. Save it as UTF-8, or name its encoding "
    "(on the command line: --encoding windows-1251, for example)."
)
UNKNOWN_ENCODING = gettext_noop("%(encoding)s is not a known text encoding. Use a name such as utf-8 or windows-1251.")


def as_utf8(source: "Source", blocks: Iterator[bytes]) -> Iterator[bytes]:
    """What is in UTF-8 already passes through, and is not validated here."""
    block = next(blocks, b"")
    mark = next((mark for mark in MARKS if block.startswith(mark)), b"")
    encoding = MARKS[mark] if mark else _encoding(source, block)
    block = block.removeprefix(mark)
    if encoding == "utf-8":
        yield block
        yield from blocks
        return
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        while block:
            text = decoder.decode(block)
            yield text.encode()
            line += text.count("\n")
            block = next(blocks, b"")
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise undecodable(source, encoding, error, line) from None


def _encoding(source: "Source", start: bytes) -> str:
    for magic, kind in NOT_TEXT.items():
        if start.startswith(magic):
            raise source.error("not-text", BINARY, kind=kind)
    declared = re.match(rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.-]{1,40})""", start)
    name = source.encoding or (declared[1].decode() if declared else "utf-8")
    try:
        "a".encode(name)  # Refuses codecs that are not text encodings, such as base64.
        if re.search("idna|puny|escape", name, re.IGNORECASE):  # Nor is any file saved in these.
            raise LookupError(name)
    except (LookupError, ValueError):
        raise source.error("encoding", UNKNOWN_ENCODING, encoding=ascii(name[:40])) from None
    name = codecs.lookup(name).name.removesuffix("-sig")
    if name == "utf-8" and b"\0" in start[:4]:
        raise source.error("encoding", NO_MARK)
    return name


def undecodable(source: "Source", encoding: str, error: UnicodeError, line: int) -> InputError:
    if isinstance(error, UnicodeDecodeError):
        line += error.object.count(b"\n", 0, error.start)
    return source.error("encoding", UNDECODABLE, line, encoding=encoding)
