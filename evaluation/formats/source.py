"""A user's file as text: unpacked, decoded and held to limits. Every reader gets its bytes from here."""

import codecs
import io
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from evaluation.formats.line_ends import count_line_feeds, with_line_feeds
from evaluation.problems import InputError, Problem, gettext_noop

CHUNK = 1 << 20
HEAD = 1 << 16
# Small files may shrink by any factor; only past this size does the factor mean anything.
RATIO_APPLIES_FROM = 32 * CHUNK

PACKED: dict[Literal["gz", "bz2", "xz"], bytes] = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
}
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

UNREADABLE = gettext_noop("The file cannot be read (%(reason)s).")
DAMAGED = gettext_noop("The compressed file is damaged or cut short. Compress it again and send the whole file.")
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
TOO_LARGE = gettext_noop("The file unpacks to more than the limit of %(limit)s bytes.")
TOO_DENSE = gettext_noop(
    "The file unpacks to more than %(limit)s times its size, which is the limit. Send it unpacked."
)
TOO_MANY_LINES = gettext_noop("The file has more than the limit of %(limit)s lines.")
LINE_TOO_LONG = gettext_noop("A line or record is longer than the limit of %(limit)s bytes.")


@dataclass(frozen=True)
class Limits:
    """How much one input may hold. docs/formats.md explains each."""

    lines: int = 20_000_000
    unpacked_bytes: int = 2 * 1024**3
    line_bytes: int = 32 * 1024**2
    unpack_ratio: int = 500
    in_memory_bytes: int = 256 * 1024**2
    topics: int = 2_000_000
    collection_bytes: int = 2 * 1024**4
    archive_files: int = 1_000_000


@dataclass(frozen=True)
class Source:
    """A path or an open binary file. Each method reads it from its start, and an open file is left open."""

    file: Path | BinaryIO
    name: str = ""
    encoding: str | None = None
    limits: Limits = Limits()
    on_progress: Callable[[float], None] | None = field(default=None, compare=False)
    """Called after each block with the share of the stored file that has been read."""
    on_unpacked: Callable[[int], None] | None = field(default=None, compare=False, repr=False)
    """Called with the bytes unpacked so far, by which an archive holds its files to one limit."""

    def __post_init__(self) -> None:
        if isinstance(self.file, str | os.PathLike):
            path = Path(self.file)
            object.__setattr__(self, "file", path)
            object.__setattr__(self, "name", self.name or str(path))
            is_pipe = False
            with suppress(OSError):  # That a file cannot be read is reported when it is read.
                is_pipe = path.is_fifo() or path.is_char_device()
            if is_pipe:
                with self.opened() as pipe:
                    self._spool(pipe)
        elif not self.file.seekable():
            self._spool(self.file)

    def limited(self, **limits: int) -> "Source":
        return replace(self, limits=replace(self.limits, **limits))

    def quiet(self) -> "Source":
        """The same file, for a look at its start that is not reported as progress."""
        return replace(self, on_progress=None)

    def in_memory(self) -> "Source":
        """The same file under the lower limit for what is held whole as Python objects."""
        return self.limited(unpacked_bytes=min(self.limits.unpacked_bytes, self.limits.in_memory_bytes))

    def error(self, code: str, template: str, line: int | None = None, **values: str | int) -> InputError:
        return InputError(Problem(code, template, values, file=self.name, lines=(line,) if line else ()))

    def head(self) -> bytes:
        """The start of the text, to recognise its format by. It may end in the middle of a line."""
        head = b""
        for block in self.quiet()._text(HEAD // 2):
            head += block
            if len(head) >= HEAD // 2:
                break
        try:  # Or a header in another encoding would be blamed for its unknown words.
            codecs.utf_8_decode(head, "strict", False)
        except UnicodeDecodeError as error:
            raise self._undecodable("UTF-8", error, 1) from None
        return head

    def chunks(self, size: int = CHUNK) -> Iterator[bytes]:
        """Valid UTF-8 in whole lines, about `size` bytes at a time. Lines end in LF, save perhaps the last."""
        return (chunk for _, chunk in self.numbered_chunks(size))

    def numbered_chunks(self, size: int = CHUNK) -> Iterator[tuple[int, bytes]]:
        """As `chunks`, each with the number of its first line."""
        line, rest = 1, b""
        for block in self._text(size):
            cut = block.rfind(b"\n") + 1
            if not cut:
                rest += block
                self._check_line_lengths(rest, line)
                continue
            chunk = block if cut == len(block) and not rest else b"".join((rest, memoryview(block)[:cut]))
            rest = block[cut:]
            count = count_line_feeds(chunk)
            yield line, self._checked(chunk, line, count)
            line += count
        if rest:
            yield line, self._checked(rest, line, 1)

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines with their numbers, without their ends. Long stretches of blank ones are passed over."""
        return chain.from_iterable(
            enumerate(chunk.decode().removesuffix("\n").split("\n"), first)
            for first, chunk in self.numbered_chunks(CHUNK // 8)  # Small enough to stay in the processor's cache.
            if not chunk.isspace()
        )

    def texts(self) -> Iterator[str]:
        """The text cut anywhere, for XML and JSON, where one line may hold everything."""
        decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
        try:
            for block in self._text(CHUNK):
                yield decoder.decode(block)
                line += block.count(b"\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            raise self._undecodable("UTF-8", error, line) from None

    def blocks(self, size: int = CHUNK) -> Iterator[bytes]:
        """The bytes, unpacked but not decoded."""
        with self.opened() as stored, ExitStack() as stack:
            stored_bytes = stored.seek(0, os.SEEK_END)
            stored.seek(0)
            start = stored.read(10)
            stored.seek(0)
            stream = stored
            damage: tuple[type[Exception], ...] = ()
            if packing := next((name for name, magic in PACKED.items() if re.match(magic, start)), None):
                from xopen import xopen

                stream = stack.enter_context(xopen(cast(BinaryIO, _Sips(stored)), "rb", threads=0, format=packing))
                # Each of xopen's back ends has an error class of its own, and they share no other base.
                damage = (Exception,)
            elif stored_bytes > self.limits.unpacked_bytes:
                raise self.error("too-large", TOO_LARGE, limit=f"{self.limits.unpacked_bytes:,}")
            total, plain_path = 0, not packing and isinstance(self.file, Path)
            suspect: list[bytes] = []
            while True:
                try:
                    block = _to_line_end(stream, size, stored_bytes - total) if plain_path else stream.read(size)
                except InputError:
                    raise
                except damage:
                    raise self.error("damaged", DAMAGED) from None
                if not block:
                    yield from suspect
                    return
                total += len(block)
                self.check_unpacked(total, stored.tell())
                if self.on_unpacked:
                    self.on_unpacked(total)
                if self.on_progress:
                    self.on_progress(min(1.0, stored.tell() / max(stored_bytes, 1)))
                # What unpacks too densely waits, so that no reader spends time on a file about to be refused.
                suspect.append(block)
                while suspect and total <= stored.tell() * self.limits.unpack_ratio:
                    yield suspect.pop(0)

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        """The file as it is stored."""
        if isinstance(self.file, Path):
            with self.reading():
                file = self.file.open("rb")
            with file:
                yield file
        else:
            self.file.seek(0)
            yield self.file

    def check_unpacked(self, unpacked: int, stored: int) -> None:
        if unpacked > self.limits.unpacked_bytes:
            raise self.error("too-large", TOO_LARGE, limit=f"{self.limits.unpacked_bytes:,}")
        if unpacked > max(RATIO_APPLIES_FROM, stored * self.limits.unpack_ratio):
            raise self.error("too-large", TOO_DENSE, limit=f"{self.limits.unpack_ratio:,}")

    def _text(self, size: int) -> Iterator[bytes]:
        """Blocks of UTF-8 that is not yet validated."""
        return with_line_feeds(self._recoded(size))

    def _recoded(self, size: int) -> Iterator[bytes]:
        blocks = self.blocks(max(size, 1024))
        block = next(blocks, b"")
        mark = next((mark for mark in MARKS if block.startswith(mark)), b"")
        encoding = MARKS[mark] if mark else self._encoding(block)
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
            raise self._undecodable(encoding, error, line) from None

    def _encoding(self, start: bytes) -> str:
        for magic, kind in NOT_TEXT.items():
            if start.startswith(magic):
                raise self.error("not-text", BINARY, kind=kind)
        declared = re.match(rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.-]{1,40})""", start)
        name = self.encoding or (declared[1].decode() if declared else "utf-8")
        try:
            "a".encode(name)  # Refuses codecs that are not text encodings, such as base64.
            if re.search("idna|puny|escape", name, re.IGNORECASE):  # Nor is any file saved in these.
                raise LookupError(name)
        except (LookupError, ValueError):
            raise self.error("encoding", UNKNOWN_ENCODING, encoding=ascii(name[:40])) from None
        name = codecs.lookup(name).name.removesuffix("-sig")
        if name == "utf-8" and b"\0" in start[:4]:
            raise self.error("encoding", NO_MARK)
        return name

    def _checked(self, chunk: bytes, line: int, count: int) -> bytes:
        if line + count - 1 > self.limits.lines:
            raise self.error("too-many-lines", TOO_MANY_LINES, limit=f"{self.limits.lines:,}")
        self._check_line_lengths(chunk, line)
        if chunk.isascii():
            return chunk
        try:
            chunk.decode()
        except UnicodeDecodeError as error:
            raise self._undecodable("UTF-8", error, line) from None
        # Files joined with `cat` keep a byte-order mark at the start of each.
        return chunk.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")

    def _check_line_lengths(self, chunk: bytes, line: int) -> None:
        limit, start = self.limits.line_bytes, 0
        while len(chunk) - start > limit:
            end = chunk.rfind(b"\n", start, start + limit + 1)
            if end < 0:
                line += chunk.count(b"\n", 0, start)
                raise self.error("line-too-long", LINE_TOO_LONG, line, limit=f"{limit:,}")
            start = end + 1

    def _undecodable(self, encoding: str, error: UnicodeError, line: int) -> InputError:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        return self.error("encoding", UNDECODABLE, line, encoding=encoding)

    def _spool(self, pipe: BinaryIO) -> None:
        """A pipe can be read only once, and recognising a format reads its start."""
        copy = tempfile.SpooledTemporaryFile(16 * CHUNK)  # noqa: SIM115 (it lives as long as this source)
        while block := pipe.read(CHUNK):
            copy.write(block)
            self.check_unpacked(copy.tell(), copy.tell())
        object.__setattr__(self, "file", cast(BinaryIO, copy))

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self.error("unreadable", UNREADABLE, reason=error.strerror or "") from None


SourceLike = Source | str | Path


def as_source(source: SourceLike) -> Source:
    return source if isinstance(source, Source) else Source(Path(source))


class _Sips(io.RawIOBase):
    """Keeps a decompressor from reading far ahead, so that the file's position tells what has been unpacked."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        sip = self.file.read(min(len(buffer), HEAD // 2, 1024 + self.file.tell() // 4))
        buffer[: len(sip)] = sip
        return len(sip)


def _to_line_end(file: BinaryIO, size: int, left: int) -> bytes:
    """Read on to the end of a line, so that the block need not be copied to cut it there."""
    if left <= size:
        return file.read(max(left, 0))
    start = file.tell()
    file.seek(start + size)
    size += file.read(1024).find(b"\n") + 1
    file.seek(start)
    return file.read(size)
