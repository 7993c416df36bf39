"""Runs and qrels as a Python program holds them: paths, nested dicts, and pandas or polars frames."""

import os
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.formats.source import Source
from evaluation.grouped import taken
from evaluation.qrels import Qrels
from evaluation.runs import Run


class Frame(Protocol):
    """A pandas or polars frame."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


Nested: TypeAlias = Mapping[Any, Mapping[Any, float]]
RunLike: TypeAlias = Run | Source | str | os.PathLike[str] | Nested | Frame
QrelsLike: TypeAlias = Qrels | Source | str | os.PathLike[str] | Nested | Frame
RunsLike: TypeAlias = RunLike | Iterable[RunLike] | Mapping[str, RunLike]

# Our names first, then PyTerrier's, ir_measures', ranx's and BEIR's. PyTerrier's docid is internal: docno wins.
IDS = {
    "topic": ("topic", "qid", "query_id", "q_id", "query-id"),
    "document": ("document", "docno", "doc_id", "corpus-id", "docid"),
}
RUN_COLUMNS = {**IDS, "score": ("score",), "rank": ("rank",)}
QRELS_COLUMNS = {**IDS, "grade": ("grade", "label", "relevance", "rel", "score"), "stratum": ("stratum",)}
SUBTOPIC_COLUMNS = {"subtopic": ("subtopic", "subtopic_id", "iteration")}


def as_run(run: RunLike, *, ranked: bool = True, name: str = "") -> Run:
    """`name` stands for a dict or a frame in messages, whose "lines" are its rows, counted from 1."""
    if isinstance(run, Run):
        return run
    if isinstance(run, Source | str | os.PathLike):
        return read_run(run if isinstance(run, Source) else Path(run), ranked=ranked)
    return Run.from_frame(_as_frame(run, "score", RUN_COLUMNS), ranked=ranked, file=name)


def as_qrels(qrels: QrelsLike, *, subtopics: bool = False) -> Qrels:
    if isinstance(qrels, Qrels):
        return qrels
    if isinstance(qrels, Source | str | os.PathLike):
        return read_qrels(qrels if isinstance(qrels, Source) else Path(qrels), subtopics=subtopics)
    columns = QRELS_COLUMNS | (SUBTOPIC_COLUMNS if subtopics else {})
    return Qrels.from_frame(_as_frame(qrels, "grade", columns), file="qrels")


def named_runs(runs: RunsLike) -> dict[str, RunLike]:
    """One run, several, or a mapping from names to runs. A file is named by its path, and others by their place."""
    given: Any = runs
    if isinstance(given, Mapping) and not _is_one_run(given):
        return {str(name): run for name, run in given.items()}
    if isinstance(given, Run | Source | str | os.PathLike | Mapping) or _is_frame(given):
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


def _as_frame(given: Any, value: str, columns: Mapping[str, tuple[str, ...]]) -> pl.DataFrame:
    if isinstance(given, Mapping) and all(isinstance(inner, Mapping) for inner in given.values()):
        topics = np.repeat(np.arange(len(given)), [len(inner) for inner in given.values()])
        return pl.DataFrame(
            {
                "topic": taken(_series(list(given)), topics),
                "document": _series(list(chain.from_iterable(given.values()))),
                value: _numbers(list(chain.from_iterable(inner.values() for inner in given.values()))),
            }
        )
    if not _is_frame(given):
        raise TypeError(f"Expected a path, a frame or {{topic: {{document: {value}}}}}, not {type(given).__name__}.")
    frame = given.collect() if isinstance(given, pl.LazyFrame) else given
    found = {ours: name for ours, names in columns.items() for name in reversed(names) if name in frame.columns}
    if not found.keys() >= IDS.keys():
        # Left as they are, the columns are named in the message that says which is missing.
        return pl.DataFrame(schema=[*found, *(str(name) for name in frame.columns if name not in found.values())])
    return pl.DataFrame({ours: _column(frame[name]) for ours, name in found.items()})


def _column(column: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return column
    # polars' own conversion of pandas' text needs pyarrow, which we do not depend on.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(column.to_numpy())
    with suppress(TypeError):
        return pl.Series(np.asarray(column).tolist(), dtype=pl.String)
    return _series(column.to_numpy(dtype=object, na_value=None).tolist())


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
