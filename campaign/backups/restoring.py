"""Filling an empty site from a backup. If that fails, the site is still empty and it can be done again."""

import io
import json
import re
import shutil
import tempfile
import zlib
from datetime import datetime
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

from django.apps import apps
from django.core.files import File
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from campaign import zip_members
from campaign.backups import FORMAT, MANIFEST, tables
from campaign.cli.progress import Progress
from campaign.migrating import create_tables, migrate, one_at_a_time, refuse_later_version
from evaluation.parallel import in_order
from tracks import files
from tracks.models import Campaign, User
from tracks.refusals import Refused
from tracks.storage import site_storage

STORED_NAME = re.compile(r"kept/[0-9a-f]{2}/[0-9a-f]{64}|uploads/[0-9a-f]{32}")
ENCRYPTED, DEFLATE64 = 1, 9
LARGEST_IN_MEMORY = 16 << 20
DAMAGED = "This is not a whole Runpool backup, and nothing was restored"


def restore(backup: IO[bytes], bar: Progress) -> dict[str, Any]:
    """Returns the backup's manifest."""
    try:
        with ZipFile(backup) as archive, one_at_a_time():
            manifest = _manifest(archive)
            _require_empty_site()
            site_storage().lay_out()
            _restore_files(archive, manifest["files"], bar)
            _restore_tables(archive, manifest, bar)
    except (BadZipFile, EOFError, zlib.error, zip_members.UnpackingError, json.JSONDecodeError, UnicodeError) as error:
        raise Refused(f"{DAMAGED}: {error}.") from error
    bar.start("Bringing the database up to date")
    migrate(always=True)
    return manifest


def _manifest(archive: ZipFile) -> dict[str, Any]:
    if MANIFEST not in archive.namelist():
        raise Refused(f"{DAMAGED}: it has no {MANIFEST} at its top. Use the zip file as it was made, not repacked.")
    if any(entry.flag_bits & ENCRYPTED or entry.compress_type == DEFLATE64 for entry in archive.infolist()):
        raise Refused(f"{DAMAGED}: it has been repacked with a password or with Deflate64. Use a plain zip file.")
    try:
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise Refused("This backup was made by a later version of Runpool. Install that version, or a later one.")
        manifest["migrations"] = [(str(app), str(name)) for app, name in manifest["migrations"]]
        manifest["rows"] = sum(about["rows"] for about in manifest["tables"].values())
        manifest["files"], manifest["missing"] = int(manifest["files"]), list(manifest["missing"])
        datetime.fromisoformat(manifest["taken_at"])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise Refused(f"{DAMAGED}: its {MANIFEST} has been changed ({error}).") from error
    refuse_later_version(manifest["migrations"] - MigrationLoader(None).disk_migrations.keys())
    return manifest


def _require_empty_site() -> None:
    present = connection.introspection.table_names()
    if any(model._meta.db_table in present and model.objects.exists() for model in (User, Campaign)):
        raise Refused("This site has accounts or campaigns already. Restore into a new folder or an empty database.")


def _restore_files(archive: ZipFile, expected: int, bar: Progress) -> None:
    names = list(filter(STORED_NAME.fullmatch, archive.namelist()))
    if len(names) != expected:
        raise Refused(f"{DAMAGED}: it holds {len(names):,} of its {expected:,} files.")
    opened = ((name, zip_members.reading(archive, name)) for name in bar.each("Restoring files", names))
    for _ in in_order(_restore_file, opened):
        pass


def _restore_file(opened: tuple[str, IO[bytes]]) -> None:
    name, member = opened
    with member, tempfile.SpooledTemporaryFile(LARGEST_IN_MEMORY) as copy:
        shutil.copyfileobj(member, copy, 1 << 20)
        if name.startswith("kept/") and files.kept_name(files.checksum(File(copy))) != name:
            raise Refused(f"{DAMAGED}: {name} has changed since it was stored.")
        site_storage().save(name, File(copy))


def _restore_tables(archive: ZipFile, manifest: dict[str, Any], bar: Progress) -> None:
    bar.start("Restoring the database")
    _drop_tables()
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, set(manifest["migrations"])
    if applied == executor.loader.disk_migrations.keys():
        create_tables(executor)
        executor = MigrationExecutor(connection)
    executor.migrate(
        [node for node in sorted(applied & graph.nodes.keys()) if not graph.node_map[node].children & applied]
    )
    models = tables.models_at(executor.loader, applied)
    table, done = "", 0
    try:
        # Foreign keys are checked at the commit, so the tables may come in any order.
        with transaction.atomic(), connection.cursor() as cursor:
            # With SQLite's usual 2 MB, a large table's indexes would be reread for each row.
            if connection.vendor == "sqlite":
                cursor.execute("PRAGMA cache_size = -100000")
            for model in models:
                table = model._meta.db_table
                with zip_members.reading(archive, f"tables/{table}.jsonl") as member:
                    lines = io.BufferedReader(cast(io.RawIOBase, member), 1 << 20)  # zipfile finds each line in Python.
                    for count in tables.load(model, manifest["tables"][table]["columns"], lines):
                        bar((done := done + count) / max(manifest["rows"], 1))
                if model._base_manager.count() != manifest["tables"][table]["rows"]:
                    raise Refused(f"{DAMAGED}: rows of {table} are missing.")
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
    except (DataError, IntegrityError) as error:
        raise Refused(f"The database refuses a row, and nothing was restored: {error}") from error
    except KeyError as error:
        raise Refused(f"{DAMAGED}: {table} lacks {error}.") from error


def _drop_tables() -> None:
    """An empty site that has been started has today's tables, and the backup's may be older."""
    loader = MigrationLoader(connection)
    models: list[Any] = [
        *tables.models_at(loader, loader.applied_migrations),
        *apps.get_models(),
        MigrationRecorder.Migration,
    ]
    ours = {model._meta.db_table for model in models}
    present = ours.intersection(connection.introspection.table_names())
    with connection.schema_editor() as editor:
        for table in present:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
