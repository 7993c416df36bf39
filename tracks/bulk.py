"""Writing many rows at the database's own speed. Model instances would cost ten times as much."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Model


def insert_new(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Add rows, in the caller's transaction. One that would break a unique constraint is left out."""
    quoted = connection.ops.quote_name
    target = f"{quoted(model._meta.db_table)} ({', '.join(map(quoted, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # COPY cannot pass over a clash, so rows that have one go the slower way.
            with suppress(IntegrityError), transaction.atomic(), connection.wrap_database_errors:
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
                return
        places = ", ".join(["%s"] * len(columns))
        cursor.executemany(f"INSERT INTO {target} VALUES ({places}) ON CONFLICT DO NOTHING", rows)
