"""Stored files. They never change, and each is written before the row that names it.

A kept file lives under its SHA-256 and may be shared by many rows, so it is never deleted. An upload waits under a
random name until it has been checked, so that discarding it cannot take another team's identical file with it.
"""

import hashlib
import io
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import polars as pl
from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage, storages

from evaluation.formats.source import Limits, Source


@dataclass(frozen=True)
class Upload:
    """A file as somebody sent it. `dataclasses.asdict` makes it a job's argument."""

    key: str
    name: str
    size: int
    sha256: str


def receive(file: File) -> Upload:
    name = "".join(filter(str.isprintable, Path(file.name or "").name))[-255:]
    upload = Upload(uuid.uuid4().hex, name, file.size, _checksum(file))
    default_storage.save(upload_name(upload.key), file)
    return upload


@contextmanager
def upload_source(key: str, name: str, encoding: str = "") -> Iterator[Source]:
    """An upload, ready for a reader in `evaluation.formats`, under the site's limits."""
    with _on_disk(upload_name(key)) as path:
        yield Source(path, name, encoding or None, Limits(**settings.FILE_LIMITS))


def keep_upload(key: str) -> str:
    with default_storage.open(upload_name(key)) as file:
        return keep(file)


def discard_upload(key: str) -> None:
    default_storage.delete(upload_name(key))


def keep(content: "bytes | IO[bytes] | File") -> str:
    """Store the bytes for good and return their SHA-256."""
    file = File(io.BytesIO(content) if isinstance(content, bytes) else content)
    sha256 = _checksum(file)
    if not default_storage.exists(kept_name(sha256)):
        default_storage.save(kept_name(sha256), file)
    return sha256


def keep_written(write: Callable[[Path], Any]) -> str:
    """Store what `write` puts at the path it is given, as in `keep_written(frame.write_parquet)`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        write(path)
        with path.open("rb") as file:
            return keep(file)


def open_kept(sha256: str) -> File:
    return default_storage.open(kept_name(sha256))


@contextmanager
def kept_path(sha256: str) -> Iterator[Path]:
    with _on_disk(kept_name(sha256)) as path:
        yield path


def read_frame(sha256: str, columns: list[str] | None = None) -> pl.DataFrame:
    with kept_path(sha256) as path:
        return pl.read_parquet(path, columns=columns, glob=False)


def kept_name(sha256: str) -> str:
    return f"kept/{sha256[:2]}/{sha256}"


def upload_name(key: str) -> str:
    return f"uploads/{key}"


def _checksum(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


@contextmanager
def _on_disk(name: str) -> Iterator[Path]:
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        yield Path(storage.path(name))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        with storage.open(name) as remote, path.open("wb") as local:
            shutil.copyfileobj(remote, local, 1 << 20)
        yield path
