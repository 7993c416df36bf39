"""Queries that nearly every request or job makes, compiled once.

Turning a queryset into SQL takes several times as long as an indexed lookup takes to run. This leans on parts of
Django's compiler that are not public, which is why Django is held to one minor version.
"""

import inspect
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Field, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable, get_related_populators
from django.db.transaction import TransactionManagementError

Row = TypeVar("Row")


class _Argument(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class prepared(Generic[Row]):
    """Decorates a function that returns a queryset. Calling it then returns a list of that queryset's rows.

    The function runs once, with stand-ins for its arguments, so it can only hand them to `filter`, and must not read
    the clock. They must be ids or strings, which go to the database as they are. `select_related` and `values_list`
    work; annotated models, prefetches and `values` are refused. Threads share what is compiled, and each runs it on
    its own connection.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build
        self._run: Callable[..., list[Row]] | None = None

    def __call__(self, *arguments: int | str) -> list[Row]:
        self._run = self._run or self._compile()
        return self._run(*arguments)

    def first(self, *arguments: int | str) -> Row | None:
        return next(iter(self(*arguments)), None)

    def one(self, *arguments: int | str) -> Row:
        [row] = self(*arguments)
        return row

    def _compile(self) -> Callable[..., list[Row]]:
        count = len(inspect.signature(self.build).parameters)
        queryset: Any = self.build(*map(_Argument, range(count)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        shaped = _shaper(queryset, compiler)

        def run(*arguments: int | str) -> list[Row]:
            if len(arguments) != count or not all(isinstance(one, int | str) for one in arguments):
                raise TypeError(f"{self.build.__name__} takes {count} ids or strings.")
            if queryset.query.select_for_update and not connection.in_atomic_block:
                raise TransactionManagementError("A lock taken outside a transaction holds nothing.")
            with connection.cursor() as cursor:
                if connection.vendor == "postgresql":
                    # Django's cursor sends each query as new text. With this one, the server keeps the plan too.
                    cursor.cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
                cursor.execute(sql, [arguments[one.place] if isinstance(one, _Argument) else one for one in parameters])
                rows = cursor.fetchall()
            return list(map(shaped, compiler.apply_converters(rows, converters) if converters else rows))

        return run


def _shaper(queryset: Any, compiler: Any) -> Callable[[Sequence[Any]], Any]:
    """What makes one of the queryset's rows out of the database's."""
    shape = queryset._iterable_class
    if shape is FlatValuesListIterable:
        return itemgetter(0)
    if shape is ValuesListIterable:
        return lambda row: tuple(row[: compiler.col_count])
    if shape is not ModelIterable or queryset.query.annotations or queryset._prefetch_related_lookups:
        raise TypeError("A prepared query gives `values_list`, or models with no annotation or prefetch.")
    own = [compiler.select[place][0].target.attname for place in compiler.klass_info["select_fields"]]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def model(row: Sequence[Any]) -> Any:
        instance = queryset.model.from_db(DEFAULT_DB_ALIAS, own, row[: len(own)])
        for relation in related:
            relation.populate(row, instance)
        return instance

    return model
