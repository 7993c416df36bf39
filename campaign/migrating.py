"""Bringing the database up to date as a process starts. Several may start at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations import RunSQL, SeparateDatabaseAndState
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from tracks.models import Import, RunFile
from tracks.outages import StorageAway
from tracks.refusals import Refused
from tracks.storage import site_storage

ADVISORY_LOCK = int.from_bytes(b"runpool")


def migrate(*, always: bool = False) -> None:
    with one_at_a_time():
        executor = MigrationExecutor(connection)
        refuse_later_version(executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys())
        behind = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if not executor.loader.applied_migrations:
            create_tables(executor)
        if always or behind or settings.CACHES["default"]["LOCATION"] not in connection.introspection.table_names():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    with suppress(StorageAway):  # Whatever needs the storage says so.
        lay_out_new_storage()


def lay_out_new_storage() -> None:
    """Never for a site that has files: if its folder is missing, so is the disk that holds them."""
    if not (RunFile.objects.exists() or Import.objects.exists()):
        site_storage().lay_out()


def create_tables(executor: MigrationExecutor) -> None:
    """Give an empty database today's tables at once. Working through their history takes seconds, and ever more.

    Steps in Python only carry old rows over, of which there are none. SQL is not known to the models, so if a
    migration has any, nothing is done here and the history is worked through after all.
    """
    migrations = executor.loader.disk_migrations
    steps = [step for migration in migrations.values() for step in migration.operations]
    if any(isinstance(step, RunSQL | SeparateDatabaseAndState) for step in steps):
        return
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in executor.loader.project_state().apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in sorted(migrations):
            executor.recorder.record_applied(app, name)


def refuse_later_version(unknown_migrations: Iterable[tuple[str, str]]) -> None:
    if any(app == "tracks" for app, _ in unknown_migrations):
        raise Refused("This data was stored by a later version of Runpool. Install that version, or a later one.")


@contextmanager
def one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        settings.DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(settings.DATA / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
