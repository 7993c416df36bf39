"""A stored file's bytes, out of gzip, bzip2 or xz if it is in one, and held to its limits as they come."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, cast

from evaluation.problems import gettext_noop

if TYPE_CHECKING:
    from evaluation.formats.source import Source

LARGEST_SIP = 1 << 15
PACKED: dict[Literal["gz", "bz2", "xz"], bytes] = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
}

DAMAGED = gettext_noop("The compressed file is damaged or cut short. Compress it again and send the whole file.")


def unpacked_blocks(source: "Source", size: int) -> Iterator[bytes]:
    with source.opened() as stored, ExitStack() as stack:
        stored_bytes = stored.seek(0, os.SEEK_END)
        stored.seek(0)
        start = stored.read(10)
        stored.seek(0)
        stream = stored
        if packing := next((name for name, magic in PACKED.items() if re.match(magic, start)), None):
            from xopen import xopen

            stream = stack.enter_context(xopen(cast(BinaryIO, _Sips(stored)), "rb", threads=0, format=packing))
        else:
            source.check_unpacked(stored_bytes, stored_bytes)
        total, plain_path = 0, not packing and isinstance(source.file, Path)
        suspect: list[bytes] = []
        while True:
            with source.parsing(DAMAGED if packing else None):
                block = _to_line_end(stream, size, stored_bytes - total) if plain_path else stream.read(size)
            if not block:
                yield from suspect
                return
            total += len(block)
            source.check_unpacked(total, stored.tell())
            if source.on_unpacked:
                source.on_unpacked(total)
            if source.on_progress:
                source.on_progress(min(1.0, stored.tell() / max(stored_bytes, 1)))
            # What unpacks too densely waits, so that no reader spends time on a file about to be refused.
            suspect.append(block)
            while suspect and total <= stored.tell() * source.limits.unpack_ratio:
                yield suspect.pop(0)


class _Sips(io.RawIOBase):
    """Keeps a decompressor from reading far ahead, so that the file's position tells what has been unpacked."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        sip = self.file.read(min(len(buffer), LARGEST_SIP, 1024 + self.file.tell() // 4))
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
