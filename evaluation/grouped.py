"""Rows kept together by topic: the shape that runs and qrels share."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]

# Arrays of this length stay in the processor's cache, and their memory is used again for the next block.
BLOCK_ROWS = 1 << 17
ODD = np.uint64(0x9E3779B97F4A7C15)

# glibc returns freed memory to the system, to be faulted in again for the next block, until it has seen one larger
# allocation freed. This one is never touched, so it costs nothing.
np.empty(30 << 20, dtype=np.uint8)


def hashes(documents: pl.Series) -> Array:
    """A hash only proposes a match, which the ids then confirm. It is never stored."""
    return documents.hash().to_numpy()


def taken(column: pl.Series, places: Array) -> pl.Series:
    # Joining a column's pieces and then gathering is several times quicker than gathering across them. Indexing,
    # unlike `gather`, starts no query.
    whole = column.rechunk() if len(places) * 16 > len(column) else column
    return whole[pl.Series(places.astype(np.uint32, copy=False))]


def stretches(topics: pl.Series) -> pl.DataFrame:
    """Each stretch of rows with one topic, as `len` and `value`."""
    return topics.rle().struct.unnest()


@dataclass(frozen=True, eq=False)
class Grouped:
    """The rows of `topics[i]` are `rows[starts[i]:starts[i + 1]]`. They have a `document` column."""

    topics: list[str]
    starts: Array
    rows: pl.DataFrame

    @classmethod
    def of(cls, topics: pl.DataFrame, rows: pl.DataFrame) -> Self:
        """Group `rows` by their topics' `stretches`. Topics and their rows keep the order of first appearance."""
        values, lengths = topics["value"], topics["len"].to_numpy().astype(np.int64)
        names = list(dict.fromkeys((values if len(values) < 1000 else values.unique(maintain_order=True)).to_list()))
        if len(names) < len(topics):
            codes = values.cast(pl.Enum(names)).to_physical().to_numpy()
            if (codes[1:] < codes[:-1]).any():
                rows = rows[np.argsort(np.repeat(codes, lengths), kind="stable")]
            lengths = np.bincount(codes, lengths).astype(np.int64)
        return cls(names, np.concatenate(([0], np.cumsum(lengths))), rows)

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        return cls.of(stretches(frame["topic"]), frame.drop("topic"))

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def codes(self) -> Array:
        """Each row's topic, as its place in `topics`."""
        return np.repeat(np.arange(len(self.topics), dtype=np.min_scalar_type(len(self.topics))), self.lengths)

    def continues(self) -> Array:
        """For each row but the last, whether the next row has the same topic."""
        same = np.ones(max(len(self.rows) - 1, 0), dtype=bool)
        same[self.starts[1:-1] - 1] = False
        return same

    def to_frame(self) -> pl.DataFrame:
        topics = pl.Series("topic", self.topics, pl.String).gather(self.codes())
        return self.rows.select(topics, pl.all())

    def at(self, places: Array) -> pl.DataFrame:
        """Some rows, with their topics."""
        codes = np.searchsorted(self.starts, places, side="right") - 1
        return self.rows[places].with_columns(topic=pl.Series(self.topics, dtype=pl.String).gather(codes))

    def with_rows(self, rows: pl.DataFrame) -> Self:
        return type(self)(self.topics, self.starts, rows)

    def heads(self, lengths: Array) -> Self:
        """The first `lengths[i]` rows of each topic."""
        shifts = self.starts[:-1] - (np.cumsum(lengths) - lengths)
        return self.part(np.arange(lengths.sum()) + np.repeat(shifts, lengths))

    def part(self, places: Array) -> Self:
        """The rows at these ascending places. A topic left with none is dropped."""
        lengths = np.diff(np.searchsorted(places, self.starts))
        kept = np.flatnonzero(lengths)
        starts = np.concatenate(([0], np.cumsum(lengths[kept])))
        return type(self)([self.topics[code] for code in kept], starts, self.rows[places])

    def only(self, topics: Collection[str]) -> Self:
        wanted = topics if isinstance(topics, set | dict) else set(topics)
        kept = [topic in wanted for topic in self.topics]
        return self if all(kept) else self.heads(self.lengths * np.array(kept))

    def blocks(self) -> Iterator[Self]:
        """Whole topics, about `BLOCK_ROWS` rows at a time. There is always one block."""
        first = 0
        while True:
            last = min(int(np.searchsorted(self.starts, self.starts[first] + BLOCK_ROWS)), len(self.topics))
            starts = self.starts[first : last + 1]
            yield type(self)(self.topics[first:last], starts - starts[0], self.rows[starts[0] : starts[-1]])
            if (first := last) == len(self.topics):
                return

    def repeated(self, key: Sequence[str] = ("document",)) -> pl.DataFrame | None:
        """The rows whose `key` occurs more than once in their topic, if there are any."""
        hashed = hashes(self.rows[key[0]])
        for column in key[1:]:
            hashed = hashed * ODD + hashes(self.rows[column])
        hashed = hashed + np.repeat(np.arange(len(self.topics), dtype=np.uint64) * ODD, self.lengths)
        hashed.sort()
        if not (hashed[1:] == hashed[:-1]).any():
            return None
        found = self.to_frame().filter(pl.struct("topic", *key).is_duplicated())
        return found if len(found) else None
