"""Folders, zip and tar archives as a series of files. Nothing is written under a name that an archive gives."""

import io
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, cast

from evaluation.formats.recognition import is_zip
from evaluation.formats.source import CHUNK, Source
from evaluation.problems import InputError, gettext_noop, shown

REREADABLE = 128 * CHUNK

BAD_ARCHIVE = gettext_noop("The archive is damaged, cut short or encrypted. Pack it again as a plain zip or tar.")
TOO_MANY_FILES = gettext_noop("The folder or archive holds more than the limit of %(limit)s files.")
NO_FILES = gettext_noop("The folder or archive holds no files.")
SEVERAL_FILES = gettext_noop("The folder or archive holds several files, and one is expected here. Send that one.")
OPEN_DOCUMENT = gettext_noop("This kind of office file is not read. Save it as xlsx, CSV or plain text.")


def files_in(source: Source) -> Iterator[Source]:
    """Each file of a folder or archive, usable until the next is asked for; or else the source itself.

    Progress and limits are those of the whole.
    """
    count = 0
    for count, file in enumerate(_folder(source) if _is_folder(source) else _archive(source), 1):
        if count > source.limits.archive_files:
            raise source.error("too-many-files", TOO_MANY_FILES, limit=f"{source.limits.archive_files:,}")
        yield file
    if not count:
        raise source.error("empty", NO_FILES)


@contextmanager
def only_file_in(source: Source) -> Iterator[Source]:
    files = files_in(source)
    try:
        yield next(files)
    except InputError:
        # That the wrong file was sent explains more than what is wrong with it.
        if next(files, None) is None:
            raise
    else:
        if next(files, None) is None:
            return
    raise source.error("several-files", SEVERAL_FILES)


def _is_folder(source: Source) -> bool:
    return isinstance(source.file, Path) and os.path.isdir(source.file)  # noqa: PTH112 (it never raises)


def _is_clutter(name: str) -> bool:
    """What file managers and editors leave beside a user's files."""
    return any(re.match(r"\.[^.]|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$", part) for part in PurePosixPath(name).parts)


def _folder(source: Source) -> Iterator[Source]:
    root = cast(Path, source.file)
    paths: list[Path] = []
    visited = set()

    def refuse(error: OSError) -> None:
        with source.reading():
            raise error

    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        real = Path(folder).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        paths += [Path(folder, name) for name in names if not _is_clutter(name)]
        if len(paths) > source.limits.archive_files:
            raise source.error("too-many-files", TOO_MANY_FILES, limit=f"{source.limits.archive_files:,}")
    paths.sort()
    with source.reading():
        sizes = [path.stat().st_size for path in paths]
    whole, done = _Whole(source, sum(sizes)), 0
    for path, size in zip(paths, sizes, strict=True):
        if path.is_file():
            yield from _archive(whole.part(path, path.relative_to(root).as_posix(), done, size))
        done += size


def _archive(source: Source) -> Iterator[Source]:
    if is_zip(source):
        return _zip(source)
    if next(source.quiet().blocks(512), b"")[257:263] in (b"ustar\0", b"ustar "):
        return _tar(source)
    return iter([source])


def _zip(source: Source) -> Iterator[Source]:
    import zipfile

    with source.opened() as stored:
        whole = _Whole(source, stored.seek(0, os.SEEK_END))
        with source.parsing(BAD_ARCHIVE):
            archive = zipfile.ZipFile(stored)
        names = set(archive.namelist())
        if "xl/workbook.xml" in names:
            yield source
            return
        if names & {"[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"}:
            raise source.error("not-text", OPEN_DOCUMENT)
        for entry in archive.infolist():
            if entry.filename.endswith("/") or _is_clutter(entry.filename):
                continue
            source.check_unpacked(entry.file_size, min(entry.compress_size, whole.stored))
            with source.parsing(BAD_ARCHIVE):
                stream = archive.open(entry)
            with stream, _member(source, stream, entry.file_size) as file:
                yield whole.part(file, entry.filename, entry.header_offset, entry.compress_size)


def _tar(source: Source) -> Iterator[Source]:
    import tarfile

    # What is raised while tarfile reads is blamed on the file, so progress is noted there and reported from outside.
    shares = [0.0]

    def report(_share_of_member: float = 0) -> None:
        if source.on_progress:
            source.on_progress(shares[-1])

    with source.opened() as stored:
        whole = _Whole(replace(source, on_progress=report), stored.seek(0, os.SEEK_END))
    blocks = _Blocks(replace(source, on_progress=shares.append).blocks())
    with source.parsing(BAD_ARCHIVE):
        archive = tarfile.open(fileobj=blocks, mode="r|", bufsize=1 << 16)  # noqa: SIM115 (it owns no file)
    while True:
        with source.parsing(BAD_ARCHIVE):
            entry = archive.next()
        if entry is None:
            break
        cast(Any, archive).members.clear()  # tarfile would remember every entry.
        if entry.isfile() and not _is_clutter(entry.name):
            with _member(source, cast(IO[bytes], archive.extractfile(entry)), entry.size) as file:
                yield whole.part(file, entry.name, 0, 0)
    # tarfile takes a missing or broken header for the end; a whole archive has only zeros from here on.
    rest = cast(Any, archive).fileobj.read(512)
    if len(rest) < 512 or any(rest):
        raise source.error("damaged", BAD_ARCHIVE)
    while blocks.read(CHUNK):  # The checksum of a compressed archive comes last.
        pass
    report()


class _Whole:
    """Adds up the progress and the unpacked size of the files in one folder or archive."""

    def __init__(self, source: Source, stored: int) -> None:
        self.source, self.stored = source, stored
        self.unpacked = 0

    def part(self, file: Path | BinaryIO, name: str, start: int, size: int) -> Source:
        source, before = self.source, self.unpacked

        def progress(share: float) -> None:
            if source.on_progress:
                source.on_progress(min(1.0, (start + share * size) / max(self.stored, 1)))

        def unpacked(total: int) -> None:
            self.unpacked = max(self.unpacked, before + total)
            source.check_unpacked(self.unpacked, self.stored)

        name = "/".join(filter(None, [source.name.rstrip("/"), *map(shown, PurePosixPath(name).parts[-4:])]))
        return replace(source, file=file, name=name, on_progress=progress, on_unpacked=unpacked)


@contextmanager
def _member(source: Source, stream: IO[bytes], size: int) -> Iterator[BinaryIO]:
    def read(count: int) -> bytes:
        with source.parsing(BAD_ARCHIVE):
            return stream.read(count)

    if size <= CHUNK:
        yield io.BytesIO(read(CHUNK + 1))
        return
    with tempfile.SpooledTemporaryFile(CHUNK) as start:
        yield cast(BinaryIO, _Member(read, size, start))


class _Member(io.RawIOBase):
    """A file that unpacks once, from front to back. Its start is kept, as recognising a format reads that again."""

    def __init__(self, read: Callable[[int], bytes], size: int, start: IO[bytes]) -> None:
        self.unpack, self.size, self.start = read, size, start
        self.position = self.kept = self.unpacked = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def read(self, size: int | None = -1) -> bytes:
        end = self.size if size is None or size < 0 else min(self.position + size, self.size)
        self.start.seek(self.kept)
        while self.kept < min(end, REREADABLE) and (block := self.unpack(CHUNK)):
            self.unpacked = self.kept = self.kept + self.start.write(block)
        self.start.seek(self.position)
        data = self.start.read(max(end - self.position, 0))
        if self.position + len(data) < end:
            if self.position + len(data) != self.unpacked:
                raise io.UnsupportedOperation("Only the start of a file in an archive can be read again.")
            more = self.unpack(end - self.unpacked)
            self.unpacked += len(more)
            data += more
        self.position += len(data)
        return data


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks, self.block = blocks, io.BytesIO()

    def read(self, size: int | None = -1) -> bytes:
        if data := self.block.read(size):
            return data
        self.block = io.BytesIO(next(self.blocks, b""))
        return self.block.read(size)
