"""Runs and qrels as a Python program holds them: paths, nested dicts, named tuples, and pandas or polars frames."""

import os
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from evaluation.formats.fields import RUN, Names, find_roles, qrels_names
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.formats.source import Source
from evaluation.grouped import taken
from evaluation.id_rule import BAD_ID
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.qrels import Qrels
from evaluation.rows import ID_COLUMNS
from evaluation.runs import Run


class Frame(Protocol):
    """A pandas or polars frame."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


Nested: TypeAlias = Mapping[Any, Mapping[Any, float]]
Records: TypeAlias = Iterable[tuple[Any, ...]]
"""Named tuples, as ir_datasets and ir_measures give them."""
RunLike: TypeAlias = Run | Source | str | os.PathLike[str] | Nested | Frame | Records
QrelsLike: TypeAlias = Qrels | Source | str | os.PathLike[str] | Nested | Frame | Records
RunsLike: TypeAlias = RunLike | Iterable[RunLike] | Mapping[str, RunLike]

REPEATED_COLUMN = gettext_noop("There are two columns named “%(label)s”. Keep one.")
NOT_AN_ID = gettext_noop("The id “%(id)s” is of type %(type)s. Ids must be text or whole numbers.")


def as_run(run: RunLike, *, ranked: bool = True, name: str = "") -> Run:
    """`name` stands for a dict or a frame in messages, whose "lines" are its rows, counted from 1."""
    if isinstance(run, Run):
        return run
    if isinstance(run, Source | str | os.PathLike):
        return read_run(run if isinstance(run, Source) else Path(run), ranked=ranked)
    return Run.from_frame(_as_frame(run, "score", RUN, name), ranked=ranked, file=name)


def as_qrels(qrels: QrelsLike, *, subtopics: bool = False) -> Qrels:
    if isinstance(qrels, Qrels):
        return qrels
    if isinstance(qrels, Source | str | os.PathLike):
        return read_qrels(qrels if isinstance(qrels, Source) else Path(qrels), subtopics=subtopics)
    return Qrels.from_frame(_as_frame(qrels, "grade", qrels_names(subtopics), "qrels"), file="qrels")


def named_runs(runs: RunsLike) -> dict[str, RunLike]:
    """One run, several, or a mapping from names to runs. A file is named by its path, and others by their place."""
    given: Any = runs
    if isinstance(given, Mapping) and not _is_one_run(given):
        return {str(name): run for name, run in given.items()}
    is_one = isinstance(given, Run | Source | str | os.PathLike | Mapping) or _is_frame(given)
    given = [given] if is_one else list(given)
    if _are_records(given):
        given = [given]
    named: dict[str, RunLike] = {}
    seen: Counter[str] = Counter()
    for place, run in enumerate(given, 1):
        name = _own_name(run) or f"run{place}"
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = run
    return named


def _own_name(run: RunLike) -> str:
    if isinstance(run, Run):
        return run.file or run.tag
    if isinstance(run, Source):
        return run.name
    return os.fspath(run) if isinstance(run, str | os.PathLike) else ""


def _is_one_run(given: Mapping[Any, Any]) -> bool:
    return all(
        isinstance(inner, Mapping) and not isinstance(next(iter(inner.values()), None), Mapping)
        for inner in given.values()
    )


def _is_frame(given: object) -> bool:
    return isinstance(given, pl.LazyFrame) or hasattr(given, "columns")


def _are_records(given: list[Any]) -> bool:
    return bool(given) and hasattr(given[0], "_fields")


def _as_frame(given: Any, value: str, names: Names, file: str) -> pl.DataFrame:
    try:
        if isinstance(given, Mapping) and all(isinstance(inner, Mapping) for inner in given.values()):
            return _from_nested(given, value)
        if _is_frame(given):
            frame = given.collect() if isinstance(given, pl.LazyFrame) else given
            return _from_columns({str(label): frame[label] for label in frame.columns}, names)
        if isinstance(given, Iterable) and _are_records(records := list(given)):
            return _from_columns(dict(zip(records[0]._fields, zip(*records, strict=True), strict=True)), names)
    except UnicodeEncodeError as error:
        raise InputError(Problem("bad-id", BAD_ID, {"id": shown(error.object)}, file=file)) from None
    except InputError as error:
        raise InputError(replace(problem, file=file) for problem in error.problems) from None
    raise TypeError(
        f"Expected a path, a frame, named tuples or {{topic: {{document: {value}}}}}, not {type(given).__name__}."
    )


def _from_nested(given: Nested, value: str) -> pl.DataFrame:
    topics = np.repeat(np.arange(len(given)), [len(inner) for inner in given.values()])
    return pl.DataFrame(
        {
            "topic": taken(_ids(list(given)), topics),
            "document": _ids(list(chain.from_iterable(given.values()))),
            value: _numbers(list(chain.from_iterable(inner.values() for inner in given.values()))),
        }
    )


def _from_columns(columns: Mapping[str, Any], names: Names) -> pl.DataFrame:
    """Columns go by the same names as in a file."""
    labels = list(columns)
    roles = {role: labels[place] for role, place in find_roles(labels, names).items()}
    if not roles.keys() >= {"topic", "document"}:
        # The other columns are named in the message that says which is missing.
        return pl.DataFrame(
            schema=list(dict.fromkeys([*roles, *(each for each in labels if each not in roles.values())]))
        )
    return pl.DataFrame(
        {
            role: _column(columns[label], label, _ids if role in ID_COLUMNS else _series)
            for role, label in roles.items()
            if role not in ("tag", "assessor")
        }
    )


def _column(column: Any, label: str, convert: Callable[[list[Any]], pl.Series]) -> pl.Series:
    if isinstance(column, pl.Series):
        return column
    if isinstance(column, tuple):
        return convert(list(column))
    if column.ndim > 1:
        raise InputError(Problem("repeated-column", REPEATED_COLUMN, {"label": shown(label)}))
    # polars' own conversion of pandas' text needs pyarrow, which we do not depend on.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(column.to_numpy())
    with suppress(TypeError):
        return pl.Series(np.asarray(column).tolist(), dtype=pl.String)
    return convert(column.to_numpy(dtype=object, na_value=None).tolist())


def _ids(values: list[Any]) -> pl.Series:
    """As text, 5.0 and b"5" would silently miss the id 5."""
    with suppress(TypeError):
        return pl.Series(values, dtype=pl.String)
    for kind in set(map(type, values)):
        if kind is bool or not issubclass(kind, str | int | np.integer | NoneType):
            id = next(value for value in values if type(value) is kind)
            raise InputError(Problem("column-type", NOT_AN_ID, {"id": shown(id), "type": kind.__name__}))
    return _series(values)


def _numbers(values: list[Any]) -> pl.Series:
    try:
        return pl.Series(np.frombuffer(array("d", values)))
    except (TypeError, OverflowError):
        return _series(values)


def _series(values: list[Any]) -> pl.Series:
    """Values of one type as they are, and a mixture as text, which loses no digit of an id or a score."""
    with suppress(TypeError):
        return pl.Series(values, dtype=pl.String)
    kinds = set(map(type, values))
    if len(kinds) == 1 and issubclass(kinds.pop(), float | np.floating | bool):
        return pl.Series(values)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
