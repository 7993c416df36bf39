"""Many rows at the database's own speed. Model instances would cost ten times as much."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from django.db import IntegrityError, connection, transaction
from django.db.models import Model
from django.db.models.expressions import RawSQL

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    """Few enough at a time for the parameters of one query."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def give_way() -> None:
    """Between two short transactions. SQLite keeps no queue: a writer that waits tries again every 25 ms at first."""
    if connection.vendor == "sqlite":
        time.sleep(0.025)


def rows_for_each(columns: str, wanted: Iterable[tuple[Any, Any]], select: str) -> list[tuple]:
    """The rows of a query that reads these pairs of values as the table `wanted`."""
    rows = []
    with connection.cursor() as cursor:
        for batch in batches(wanted, 1000):
            table = f"WITH wanted ({columns}) AS (VALUES {', '.join(['(%s, %s)'] * len(batch))})"
            cursor.execute(table + select, [value for row in batch for value in row])
            rows += cursor.fetchall()
    return rows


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


def listed(texts: Iterable[str]) -> RawSQL:
    """Any number of texts for an `__in` lookup, as one parameter."""
    each = "json_array_elements_text(%s::json) AS value" if connection.vendor == "postgresql" else "json_each(%s)"
    return RawSQL(f"SELECT value FROM {each}", [json.dumps(list(texts))])


def recount(model: type[Model]) -> None:
    """Until PostgreSQL has sampled many new rows it takes them for a few, and reads them all to find one."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {connection.ops.quote_name(model._meta.db_table)}")
