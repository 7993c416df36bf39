"""Pools that are fixed before judging starts."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from evaluation.runs import Run

PAIR = ["topic", "document"]


def depth_pool(runs: Iterable[tuple[str, "Run"]], depth: int, topics: Collection[str] | None = None) -> pl.DataFrame:
    """The union of each run's top `depth`: `topic`, `document`, `best_rank`, and its labels as `sources`."""
    tops = [pl.DataFrame(schema={"topic": pl.String, "document": pl.String, "rank": pl.Int64, "source": pl.String})]
    for label, run in runs:
        top = (run if topics is None else run.only(topics)).top(depth)
        tops.append(top.select(pl.col(PAIR).cast(pl.String), pl.col("rank").cast(pl.Int64), source=pl.lit(label)))
    pool = pl.concat(tops).group_by(PAIR).agg(best_rank=pl.min("rank"), sources=pl.col("source").unique().sort())
    return pool.sort(PAIR)
