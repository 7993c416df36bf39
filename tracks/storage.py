"""What Runpool needs of a storage beyond Django's interface, and a folder that survives a power cut.

Django's own folder does not fsync, renames a file on a clash, and says that a file does not exist when the disk is
away. Here, every fault but a missing file is `StorageAway`.
"""

import io
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages

from tracks.outages import StorageAway

KEPT = "kept"
PARTIAL = "partial"
"""The folder in which a file is written until it is whole."""


class SiteStorage(Storage):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        """A name is a checksum or is random, so a file that is there already has the same bytes."""
        return name

    def lay_out(self) -> None:
        """Make ready the storage of a site that has no files yet."""

    def on_disk(self, name: str) -> AbstractContextManager[Path]:
        """A local path with the file's bytes, to read until the block ends."""
        raise NotImplementedError

    def duplicate(self, source: str, name: str) -> None:
        """Store a file under a second name too."""
        if not self.exists(name):
            with self.open(source) as file:
                self.save(name, file)

    def take(self, source: Path, name: str) -> None:
        """Store a local file, which nobody will write to again."""
        with source.open("rb") as file:
            self.save(name, File(file))

    def listing(self, folder: str) -> dict[str, datetime]:
        """When each file directly in the folder was written, by its name there."""
        raise NotImplementedError


def site_storage() -> SiteStorage:
    return cast(SiteStorage, storages["default"])


class DurableStorage(SiteStorage, FileSystemStorage):
    def lay_out(self) -> None:
        with _writing():
            _make_folder(Path(self.path(PARTIAL)))

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        path = Path(self.path(name))
        with self._reading():
            path.stat()
        yield path

    def duplicate(self, source: str, name: str) -> None:
        if not self._link(Path(self.path(source)), name):
            super().duplicate(source, name)

    def take(self, source: Path, name: str) -> None:
        with _writing():
            if source.stat().st_dev == self._place_for(name).parent.stat().st_dev:
                source.chmod(0o600)
                with source.open("r+b") as file:
                    os.fsync(file.fileno())
                if self._link(source, name):
                    return
        super().take(source, name)

    def listing(self, folder: str) -> dict[str, datetime]:
        found = {}
        with suppress(FileNotFoundError), self._reading():
            for path in Path(self.path(folder)).iterdir():
                with suppress(FileNotFoundError):
                    found[path.name] = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return found

    def exists(self, name: str) -> bool:
        with suppress(FileNotFoundError), self.on_disk(name):
            return True
        return False

    def delete(self, name: str) -> None:
        with self._reading():
            super().delete(name)

    def _open(self, name: str, mode: str = "rb") -> File:
        with self._reading():
            return File(Path(self.path(name)).open(mode))

    def _save(self, name: str, content: File) -> str:
        with _writing():
            target, scratch = self._place_for(name), self._place_for(f"{PARTIAL}/file").parent
            handle, partial = tempfile.mkstemp(dir=scratch)
            try:
                with os.fdopen(handle, "wb") as out:
                    out.writelines(content.chunks(1 << 20))
                    out.flush()
                    os.fsync(out.fileno())
                Path(partial).replace(target)
            finally:
                Path(partial).unlink(missing_ok=True)
            sync_folder(target.parent)
        return name

    def _link(self, source: Path, name: str) -> bool:
        """False if the name is taken or the disk has no links. Copying reports any other fault."""
        with suppress(OSError):
            target = self._place_for(name)
            target.hardlink_to(source)
            sync_folder(target.parent)
            return True
        return False

    def _place_for(self, name: str) -> Path:
        self._require_mounted()
        target = Path(self.path(name))
        _make_folder(target.parent)
        return target

    def _require_mounted(self) -> None:
        """What is written where a disk should be mounted is lost from sight when the disk returns."""
        if not any(Path(self.path(folder)).is_dir() for folder in (PARTIAL, KEPT)):
            raise StorageAway(f"{self.location} lacks this site's files. Check RUNPOOL_DATA and its mount.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            with _writing():
                self._require_mounted()
            raise
        except OSError as error:
            raise StorageAway(str(error)) from error


def probe() -> None:
    """Raises `StorageAway` unless a file can be written."""
    storage = site_storage()
    storage.delete(storage.save(f"{PARTIAL}/{uuid.uuid4().hex}", io.BytesIO(b"probe")))


def sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder has been flushed too."""
    if os.name == "posix":  # Windows cannot open a folder.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageAway(str(error)) from error
