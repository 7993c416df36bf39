"""Stored files. They never change, and each is written before the row that names it.

A kept file lives under its SHA-256 and may be shared by many rows, so none but a replaced archive is ever deleted. An
upload waits under a random name until it has been checked, so that discarding it cannot take another team's identical
file with it.
"""

import hashlib
import io
import logging
import tempfile
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

import polars as pl
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.utils import timezone

from evaluation.formats.source import Limits, Source
from tracks.outages import StorageAway
from tracks.storage import KEPT, site_storage

logger = logging.getLogger(__name__)
UPLOADS = "uploads"
HOLDS = "holds"
LONGEST_HOLD = timedelta(days=1)


@dataclass(frozen=True)
class Upload:
    """A file as somebody sent it. `dataclasses.asdict` makes it a job's argument."""

    key: str
    name: str
    size: int
    sha256: str


class _StoredSource(Source):
    @contextmanager
    def reading(self) -> Iterator[None]:
        """That the server cannot open its own copy is no fault of the file, and must not get a run rejected."""
        try:
            yield
        except OSError as error:
            raise StorageAway(str(error)) from error


def receive(file: File) -> Upload:
    name = "".join(filter(str.isprintable, Path(file.name or "").name))[-255:]
    key, size = uuid.uuid4().hex, file.size
    if not isinstance(file, TemporaryUploadedFile):
        sha256 = checksum(file)
        default_storage.save(upload_name(key), file)
        return Upload(key, name, size, sha256)
    file.flush()
    with ThreadPoolExecutor(1) as meanwhile:  # Storing a large file is mostly waiting for the disk.
        summed = meanwhile.submit(checksum, file)
        site_storage().take(Path(file.temporary_file_path()), upload_name(key))
    return Upload(key, name, size, summed.result())


@contextmanager
def upload_source(key: str, name: str, encoding: str = "") -> Iterator[Source]:
    """An upload, ready for a reader in `evaluation.formats`, under the site's limits."""
    with site_storage().on_disk(upload_name(key)) as path:
        yield _StoredSource(path, name, encoding or None, Limits(**settings.FILE_LIMITS))


def keep_upload(key: str, sha256: str) -> str:
    site_storage().duplicate(upload_name(key), kept_name(sha256))
    return sha256


def discard_upload(key: str) -> None:
    """Remove an upload that nothing names any more. What cannot go now is cleared later, as abandoned."""
    try:
        now = timezone.now()
        if not any(now - since < LONGEST_HOLD for since in site_storage().listing(HOLDS).values()):
            default_storage.delete(upload_name(key))
    except StorageAway as error:
        logger.warning("An upload could not be removed: %s", error)


@contextmanager
def holding_uploads() -> Iterator[None]:
    """No upload is removed meanwhile, so a backup finds each one that its snapshot of the database names."""
    hold = default_storage.save(f"{HOLDS}/{uuid.uuid4().hex}", io.BytesIO())
    try:
        yield
    finally:
        with suppress(StorageAway):
            default_storage.delete(hold)


def keep(content: "bytes | IO[bytes] | File") -> str:
    """Store the bytes for good and return their SHA-256."""
    file = File(io.BytesIO(content) if isinstance(content, bytes) else content)
    sha256 = checksum(file)
    if not default_storage.exists(kept_name(sha256)):
        default_storage.save(kept_name(sha256), file)
    return sha256


def keep_written(write: Callable[[Path], Any]) -> str:
    """Store what `write` puts at the path it is given, as in `keep_written(frame.write_parquet)`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        write(path)
        with path.open("rb") as file:
            sha256 = checksum(File(file))
        if not default_storage.exists(kept_name(sha256)):
            site_storage().take(path, kept_name(sha256))
        return sha256


def open_kept(sha256: str) -> File:
    return default_storage.open(kept_name(sha256))


@contextmanager
def kept_path(sha256: str) -> Iterator[Path]:
    with site_storage().on_disk(kept_name(sha256)) as path:
        yield path


def read_frame(sha256: str, columns: list[str] | None = None) -> pl.DataFrame:
    with kept_path(sha256) as path:
        return pl.read_parquet(path, columns=columns, glob=False)


def kept_name(sha256: str) -> str:
    return f"{KEPT}/{sha256[:2]}/{sha256}"


def upload_name(key: str) -> str:
    return f"{UPLOADS}/{key}"


def checksum(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()
