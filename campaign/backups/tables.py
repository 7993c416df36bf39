"""A table's rows as JSON Lines, and back. No `save()` runs, so nothing is defaulted or stamped anew."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import DataError, connection, connections, models
from django.db.migrations.loader import MigrationLoader

Migration = tuple[str, str]
LEFT_OUT = ("django_session", "tracks_worker")
ROWS_AT_ONCE = 500
AS_THEY_ARE = (models.IntegerField, models.BooleanField, models.CharField, models.TextField, models.ForeignKey)


def models_at(loader: MigrationLoader, applied: Iterable[Migration]) -> list[type[models.Model]]:
    """The models as they were once these migrations had been applied."""
    state = loader.project_state([node for node in applied if node in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return [model for model in found if not model._meta.proxy and model._meta.db_table not in LEFT_OUT]


def columns(model: type[models.Model]) -> list[models.Field]:
    return [field for field in model._meta.local_concrete_fields if not getattr(field, "generated", False)]


def dump(model: type[models.Model]) -> Iterator[list[bytes]]:
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text, check_circular=False).encode
    rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in columns(model)))
    lines = (f"{encode(row)}\n".encode() for row in rows.iterator(ROWS_AT_ONCE))
    while batch := list(islice(lines, ROWS_AT_ONCE)):
        yield batch


def load(model: type[models.Model], names: Sequence[str], lines: Iterator[bytes]) -> Iterator[int]:
    """Fill the table, giving the number of rows in each batch as it goes in."""
    fields = {field.column: field for field in columns(model)}
    readers = [(at, read) for at, name in enumerate(names) if (read := _reader(fields[name]))]

    def batches() -> Iterator[list[list[Any]]]:
        while batch := list(islice(lines, ROWS_AT_ONCE)):
            rows = json.loads(b"[%b]" % b",".join(line for line in batch if not line.isspace()))
            if any(type(row) is not list or len(row) != len(names) for row in rows):
                raise DataError(f"A row of {model._meta.db_table} does not have {len(names)} values.")
            for at, read in readers:
                for row in rows:
                    row[at] = read(row[at])
            yield rows

    table, quoted = connection.ops.quote_name(model._meta.db_table), ", ".join(map(connection.ops.quote_name, names))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"DELETE FROM {table}")  # A migration may have put rows there, which the backup has too.
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} ({quoted}) FROM STDIN") as copy:
                for rows in batches():
                    for row in rows:
                        copy.write_row(row)
                    yield len(rows)
        else:
            for rows in batches():
                cursor.executemany(f"INSERT INTO {table} ({quoted}) VALUES ({', '.join(['%s'] * len(names))})", rows)
                yield len(rows)


def _as_text(value: Any) -> str:
    """Django's own encoder would cut times to milliseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _reader(field: models.Field) -> Callable[[Any], Any] | None:
    """None for a field whose values go in as JSON gives them."""
    database, is_sqlite = connections["default"], connection.vendor == "sqlite"
    if isinstance(field, AS_THEY_ARE):
        return None
    if isinstance(field, models.BinaryField):
        return lambda value: None if value is None else base64.b64decode(value)
    if isinstance(field, models.JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, database)  # Here None is JSON's null, not SQL's.

    def prepared(value: Any) -> Any:
        return field.get_db_prep_save(field.to_python(value), database)

    if isinstance(field, models.DateTimeField):  # PostgreSQL reads the text, and SQLite keeps it in UTC with no zone.
        return (lambda at: at[:-6] if at and at.endswith("+00:00") else at and prepared(at)) if is_sqlite else None
    return prepared
