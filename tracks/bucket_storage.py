"""Files in an S3-compatible bucket. An object appears whole or not at all, and can be read as soon as it is put."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from tracks.outages import StorageAway
from tracks.storage import SiteStorage


class BucketStorage(SiteStorage, S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return {
            **super().get_default_settings(),
            "max_memory_size": 8 << 20,  # By default an open file is held in memory, whatever its size.
            "client_config": Config(
                # By default a dead server holds a request for five tries of a minute each.
                connect_timeout=3,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 2},
                # Many servers other than Amazon's refuse the trailing checksums that are otherwise sent.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        }

    @property
    def bucket(self) -> Any:
        """Each thread's own. The base class shares one, though boto3's resources are not safe to share."""
        return self.connection.Bucket(self.bucket_name)

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "file"
            with _reaching(name):
                self.bucket.download_file(self._normalize_name(name), str(path))
            yield path

    def listing(self, folder: str) -> dict[str, datetime]:
        prefix = self._normalize_name(f"{folder}/")
        with _reaching():  # The collection follows the pages, of 1,000 objects each.
            return {
                one.key.removeprefix(prefix): one.last_modified for one in self.bucket.objects.filter(Prefix=prefix)
            }

    def exists(self, name: str) -> bool:
        with _reaching():
            return bool(S3Storage.exists(self, name))

    def delete(self, name: str) -> None:
        with _reaching():
            S3Storage.delete(self, name)

    def _open(self, name: str, mode: str = "rb") -> File:
        with _reaching(name):
            file: File = S3Storage._open(self, name, mode)
            file.seek(0)  # Fetches it now, while a failure can still be answered as one.
        return file

    def _save(self, name: str, content: File) -> str:
        with _reaching():
            S3Storage._save(self, name, File(content))  # The wrapper hides the type that the sender claimed.
        return name


@contextmanager
def _reaching(wanted: str = "") -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError, RetriesExceededError) as error:
        if wanted and isinstance(error, ClientError) and error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            raise FileNotFoundError(wanted) from error
        raise StorageAway(str(error)) from error
