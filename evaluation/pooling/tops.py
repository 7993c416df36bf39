"""The tops of many runs in one table, which is all that any pooling method reads."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import polars as pl

from evaluation.merging import PAIR
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.runs import Run

LabelledRuns = Iterable[tuple[str, Run]]
_SCHEMA = pl.Schema({"topic": pl.String, "document": pl.String, "rank": pl.UInt32, "run": pl.UInt32})


@dataclass(frozen=True)
class Tops:
    frame: pl.DataFrame
    """`topic`, `document`, `rank`, and `run`: a position in `labels`."""
    labels: list[str]

    def pool(self) -> pl.DataFrame:
        names = pl.Enum(sorted(set(self.labels)))
        source = pl.Series("sources", self.labels, dtype=names).gather(self.frame["run"])
        return (
            self.frame.with_columns(source)
            .sort("sources")  # a group keeps this order; sorting each list instead takes ten times as long
            .group_by(PAIR)
            .agg(best_rank=pl.min("rank").cast(pl.Int64), sources="sources")
            .with_columns(pl.col("sources").list.unique(maintain_order=True).cast(pl.List(pl.String)))
            .sort(PAIR)
        )


def read_tops(runs: LabelledRuns, depth: int, topics: Collection[str] | None) -> Tops:
    require_positive(depth)
    frames, labels = [_SCHEMA.to_frame()], []
    for position, (label, run) in enumerate(runs):
        top = (run if topics is None else run.only(topics)).top(depth)
        frames.append(top.select(*PAIR, "rank", run=position).cast(_SCHEMA))
        labels.append(label)
    return Tops(pl.concat(frames), labels)


def without(frame: pl.DataFrame, pairs: pl.DataFrame | None) -> pl.DataFrame:
    if pairs is None:
        return frame
    return frame.join(pairs.select(pl.col(PAIR).cast(pl.String)), on=PAIR, how="anti", maintain_order="left")


def require_positive(number: int) -> None:
    if number < 1:
        template = gettext_noop("A depth, a budget or a sample must be at least 1, not %(number)s.")
        raise InputError(Problem("not-positive", template, {"number": number}))
