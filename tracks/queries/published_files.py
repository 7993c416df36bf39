"""A publication's stored files, opened for reading. A stored file never changes, so nothing kept here goes stale.

They know runs and teams only by their aliases, and are shared by every reader: nobody may change what they get.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import orjson
import polars as pl

from evaluation.grouped import Grouped
from evaluation.overview import SPREAD
from evaluation.qrels import Qrels
from evaluation.runs import Run
from tracks import files
from tracks.queries.runs import load_run


@dataclass(frozen=True, eq=False)
class Spread:
    """The judged topics, in the order of every run's scores, and how the runs did on each."""

    topics: pl.Series
    quartiles: Mapping[str, np.ndarray]
    """By measure: a row for each of `evaluation.overview.SPREAD`, and a column for each topic."""

    @cached_property
    def reading_order(self) -> np.ndarray:
        """The topics' places, with topic 9 before topic 10 where ids are numbers."""
        numbers = self.topics.cast(pl.Int64, strict=False).fill_null(2**63 - 1)
        return np.argsort(numbers.to_numpy(), kind="stable")


@lru_cache(maxsize=8)
def figures(sha256: str) -> Mapping[str, Any]:
    with files.open_kept(sha256) as file:
        return dict(orjson.loads(file.read()))


@lru_cache(maxsize=4)
def topics(sha256: str) -> Mapping[str, Mapping[str, Any]]:
    with files.open_kept(sha256) as file:
        return {topic["id"]: topic for topic in orjson.loads(file.read())}


@lru_cache(maxsize=8)
def spread(sha256: str, measures: tuple[str, ...]) -> Spread:
    """The file has all the topics for the first of the `measures`, then for the second, and so on."""
    frame = files.read_frame(sha256, ["topic", *SPREAD])
    blocks = np.split(np.array([frame[name].to_numpy() for name in SPREAD]), len(measures), axis=1)
    return Spread(frame["topic"][: len(frame) // len(measures)], dict(zip(measures, blocks, strict=True)))


def p_values(sha256: str, measure: str, runs: int, rows: range) -> np.ndarray:
    """Some rows of the square of Tukey's p-values, which has a million cells for a thousand runs."""
    with files.kept_path(sha256) as path:
        cells = pl.scan_parquet(path, glob=False).select(measure)
        return cells.slice(rows.start * runs, len(rows) * runs).collect().to_series().to_numpy().reshape(-1, runs)


@lru_cache(maxsize=32)
def scores(sha256: str, columns: Sequence[str]) -> Mapping[str, np.ndarray]:
    """Some of a run's scores by topic."""
    return {column.name: column.to_numpy() for column in files.read_frame(sha256, list(columns))}


@lru_cache(maxsize=16)
def topic_of_run(copy: str, removed_pairs: str, topic: str) -> Run:
    return load_run(copy, removed_pairs, [topic])


@lru_cache(maxsize=16)
def topic_of_qrels(sha256: str, topic: str) -> Qrels:
    with files.kept_path(sha256) as path:
        return Qrels(Grouped.from_frame(pl.scan_parquet(path, glob=False).filter(topic=topic).collect()))
