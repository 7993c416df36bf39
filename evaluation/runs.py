"""A run: each topic's documents, checked and in the one order."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import polars as pl

from evaluation.grouped import Grouped
from evaluation.parallel import in_order
from evaluation.problems import LINES_SHOWN, InputError, Problem, shown
from evaluation.ranking import in_rank_order
from evaluation.rows import Batch, has_errors
from evaluation.run_rows import checked_rows


@dataclass(frozen=True, eq=False)
class Run:
    rows: Grouped = field(repr=False)
    """Checked, but in rank order only if `is_ordered`. Scoring orders a block at a time and so needs no second copy."""
    is_ordered: bool = field(repr=False)
    tag: str = ""
    warnings: tuple[Problem, ...] = ()
    file: str = ""
    """The name of the text that it was read from, for messages."""
    topic_lines: Mapping[str, int] = field(default_factory=dict, repr=False)

    @classmethod
    def from_batches(cls, batches: Iterable[Batch], *, ranked: bool = True, tag: str = "") -> "Run":
        """Check and order what a reader found: `topic`, `document`, `line`, and any of `score`, `rank` and `tag`.

        Without scores the ranks decide the order. Only a run that is not `ranked` may have neither.
        """
        rows = checked_rows(batches, ranked)
        tag = shown(tag or rows.last_tag, longest=1000)
        run = cls(rows.grouped, False, tag, rows.problems, rows.file, rows.topic_lines)
        if has_errors(rows.problems):
            raise RunError(rows.problems, run)
        return run

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, *, ranked: bool = True, tag: str = "", file: str = "") -> "Run":
        return cls.from_batches([Batch(frame, file)], ranked=ranked, tag=tag)

    @classmethod
    def read_parquet(cls, file: str | Path | BinaryIO, topics: Collection[str] | None = None) -> Self:
        """Open a copy that `write_parquet` made. It is not checked again."""
        stored = file if isinstance(file, str | Path) else file.read()
        rows = pl.scan_parquet(stored, glob=False)
        if topics is not None:
            rows = rows.filter(pl.col("topic").is_in(list(topics)))
        return cls(Grouped.from_frame(rows.collect()), True, pl.read_parquet_metadata(stored).get("tag", ""))

    def write_parquet(self, file: str | Path | BinaryIO) -> None:
        self.frame.write_parquet(file, compression="lz4", metadata={"tag": self.tag})

    def __len__(self) -> int:
        return len(self.rows.rows)

    @property
    def topics(self) -> list[str]:
        """In the order of their first lines."""
        return self.rows.topics

    @cached_property
    def grouped(self) -> Grouped:
        """The rows in rank order."""
        if self.is_ordered:
            return self.rows
        return self.rows.with_rows(pl.concat(block.rows for block in in_order(in_rank_order, self.rows.blocks())))

    @property
    def frame(self) -> pl.DataFrame:
        """`topic`, `document` and `score`, each topic's rows together and best first."""
        return self.grouped.to_frame()

    def first_lines(self, topics: Iterable[str]) -> tuple[int, ...]:
        """Where the first few of these topics start in `file`, if that is known."""
        return tuple(sorted(self.topic_lines[topic] for topic in topics if topic in self.topic_lines)[:LINES_SHOWN])

    def top(self, k: int) -> pl.DataFrame:
        """The first `k` rows of each topic, with a `rank` from 1."""
        return _with_ranks(self.cut(k).grouped)

    def ranking(self, topic: str) -> pl.DataFrame:
        """One topic's rows with a `rank` from 1; none if the run lacks the topic."""
        return _with_ranks(self.only([topic]).grouped)

    def cut(self, k: int) -> Self:
        return replace(
            self, rows=self.grouped.heads(self.rows.lengths.clip(0, max(0, min(k, len(self))))), is_ordered=True
        )

    def only(self, topics: Collection[str]) -> Self:
        return replace(self, rows=self.rows.only(topics))

    def without(self, pairs: pl.DataFrame) -> Self:
        """The run less the (`topic`, `document`) pairs given. Later documents move up."""
        pairs = pairs.select(pl.col("topic", "document").cast(pl.String))
        kept = self.rows.to_frame().join(pairs, on=pairs.columns, how="anti", maintain_order="left")
        return replace(self, rows=Grouped.from_frame(kept))

    def in_single_precision(self) -> Self:
        """The run as trec_eval 9 sees it: scores that are equal in 32 bits are tied."""
        rounded = self.rows.rows.with_columns(pl.col("score").cast(pl.Float32).cast(pl.Float64))
        return replace(self, rows=self.rows.with_rows(rounded), is_ordered=False)


class RunError(InputError):
    """A run that cannot be used. `readable` holds its sound lines, so that other faults can be reported at once."""

    def __init__(self, problems: Iterable[Problem], readable: Run | None = None) -> None:
        super().__init__(problems)
        self.readable = readable


def _with_ranks(grouped: Grouped) -> pl.DataFrame:
    ranks = np.arange(1, len(grouped.rows) + 1) - np.repeat(grouped.starts[:-1], grouped.lengths)
    return grouped.to_frame().with_columns(rank=ranks)
