"""Copying a live site: the database as of one moment, and every file that it names at that moment."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from campaign import zip_members
from campaign.backups import FORMAT, MANIFEST, tables
from campaign.cli.progress import Progress
from campaign.migrating import refuse_later_version
from tracks import files
from tracks.models.fields import StoredFileField
from tracks.refusals import Refused
from tracks.storage import site_storage


def back_up(out: IO[bytes], bar: Progress) -> dict[str, Any]:
    """Write the backup and return its manifest. Files never change, so they can be copied after the snapshot ends."""
    with files.holding_uploads(), ZipFile(out, "w", ZIP_DEFLATED) as archive:
        with _snapshot():
            manifest, kept = _write_tables(archive, bar)
        for key in bar.each("Copying uploads", site_storage().listing(files.UPLOADS)):
            _copy(archive, files.upload_name(key))  # One that has gone was discarded before the snapshot.
        names = bar.each("Copying files", sorted(map(files.kept_name, kept)))
        manifest["missing"] = [name for name in names if not _copy(archive, name)]
        manifest["files"] = len(archive.filelist) - len(manifest["tables"])
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _write_tables(archive: ZipFile, bar: Progress) -> tuple[dict[str, Any], set[str]]:
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise Refused("There is no site here to back up. Check --data, or DATABASE_URL.")
    refuse_later_version(applied - loader.disk_migrations.keys())
    taken_at, written, kept = timezone.now(), {}, set[str]()
    models = tables.models_at(loader, applied)
    bar.start("Copying the database")
    total, done = sum(model._base_manager.count() for model in models), 0
    for model in models:
        count, fields = 0, tables.columns(model)
        with zip_members.writing(archive, f"tables/{model._meta.db_table}.jsonl") as member:
            for lines in tables.dump(model):
                member.write(b"".join(lines))
                count += len(lines)
                bar((done + count) / total)
        done += count
        written[model._meta.db_table] = {"columns": [field.column for field in fields], "rows": count}
        for field in fields:
            if isinstance(field, StoredFileField):
                kept.update(filter(None, model._base_manager.values_list(field.name, flat=True).iterator()))
    about = {"format": FORMAT, "runpool": version("runpool"), "taken_at": taken_at.isoformat()}
    return {**about, "migrations": applied, "tables": written}, kept


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction that sees one moment and holds up no writer."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would begin IMMEDIATE, and so be the only writer.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def _copy(archive: ZipFile, name: str) -> bool:
    try:
        file = site_storage().open(name)
    except FileNotFoundError:
        return False
    with file, zip_members.writing(archive, name) as member:
        shutil.copyfileobj(file, member, 1 << 20)
    return True
