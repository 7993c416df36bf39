"""Opening a zip file's members with ISA-L, which packs text several times as fast as zlib, in the same format.

zipfile has no setting for this, so its own packer is replaced before the first byte. Should a later Python keep that
under another name, zlib does the work.
"""

from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

RAW = -15
UnpackingError = cast(type[Exception], isal_zlib.error)


def writing(archive: ZipFile, name: str | ZipInfo, *, may_be_huge: bool = True) -> IO[bytes]:
    member: Any = archive.open(name, "w", force_zip64=may_be_huge)
    member._compressor = isal_zlib.compressobj(1, isal_zlib.DEFLATED, RAW)
    return member  # type: ignore[no-any-return]


def reading(archive: ZipFile, name: str) -> IO[bytes]:
    member: Any = archive.open(name)
    if archive.getinfo(name).compress_type == ZIP_DEFLATED:
        member._decompressor = isal_zlib.decompressobj(RAW)
    return member  # type: ignore[no-any-return]
