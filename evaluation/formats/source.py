"""A user's file as text: unpacked, decoded and held to limits. Every reader gets its bytes from here."""

import codecs
import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from evaluation.formats.decoding import as_utf8, undecodable
from evaluation.formats.line_ends import count_line_feeds, with_line_feeds
from evaluation.formats.unpacking import unpacked_blocks
from evaluation.problems import InputError, Problem, gettext_noop

CHUNK = 1 << 20
HEAD = 1 << 16
# Small files may shrink by any factor; only past this size does the factor mean anything.
RATIO_APPLIES_FROM = 32 * CHUNK


UNREADABLE = gettext_noop("The file cannot be read (%(reason)s).")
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
            raise undecodable(self, "UTF-8", error, 1) from None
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
        return lines_in(self.numbered_chunks(CHUNK // 8))  # Small enough to stay in the processor's cache.

    def texts(self) -> Iterator[str]:
        """The text cut anywhere, for XML and JSON, where one line may hold everything."""
        decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
        try:
            for block in self._text(CHUNK):
                yield decoder.decode(block)
                line += count_line_feeds(block)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            raise undecodable(self, "UTF-8", error, line) from None

    def blocks(self, size: int = CHUNK) -> Iterator[bytes]:
        """The bytes, unpacked but not decoded."""
        return unpacked_blocks(self, size)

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
        return with_line_feeds(as_utf8(self, self.blocks(max(size, 1024))))

    def _checked(self, chunk: bytes, line: int, count: int) -> bytes:
        if line + count - 1 > self.limits.lines:
            raise self.error("too-many-lines", TOO_MANY_LINES, limit=f"{self.limits.lines:,}")
        self._check_line_lengths(chunk, line)
        if chunk.isascii():
            return chunk
        try:
            chunk.decode()
        except UnicodeDecodeError as error:
            raise undecodable(self, "UTF-8", error, line) from None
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

    @contextmanager
    def parsing(self, damaged: str | None) -> Iterator[None]:
        """Blame the file for whatever is raised: the readers of gzip, zip and xlsx raise a dozen unrelated classes.

        A disk or a network that fails is not the file's fault, and may work at the next attempt. That error goes on.
        """
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            # Decompressors raise OSError with no number, and a broken zip file makes its reader seek nowhere.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
                error.filename = error.filename or self.name
                raise
            if damaged is None:
                raise
            raise self.error("damaged", damaged) from None


SourceLike = Source | str | Path


def lines_in(chunks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, str]]:
    return chain.from_iterable(
        enumerate(chunk.decode().removesuffix("\n").split("\n"), first)
        for first, chunk in chunks
        if not chunk.isspace()
    )


def as_source(source: SourceLike) -> Source:
    return source if isinstance(source, Source) else Source(Path(source))
