"""The tops of many runs, which is all that any pooling method reads.

Each pair's ids are kept once, and each label's best rank for it. So memory follows the pool, and not the runs.
"""

from collections.abc import Collection, Iterable
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from evaluation.grouped import Array, taken
from evaluation.merging import PAIR
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.runs import Run

Label = TypeVar("Label", str, int)
LabelledRuns = Iterable[tuple[str, Run]]

ROWS_AT_ONCE = 500_000
NO_RANK = 2**32 - 1


class Tops(Generic[Label]):
    """A pair's number is its row in `pairs`. Given what each rank from 1 is `worth`, `weights` has each pair's sum."""

    def __init__(
        self, runs: Iterable[tuple[Label, Run]], depth: int, topics: Collection[str] | None, worth: Array | None = None
    ) -> None:
        require_positive(depth)
        self.pairs = pl.DataFrame(schema=dict.fromkeys(PAIR, pl.String))
        self.weights = np.zeros(0, np.int64)
        self._worth = None if worth is None else np.append(worth, 0)
        # A pair's number and a rank, as the two halves of an integer. A label's first array has each pair once.
        self._entries: dict[Label, list[Array]] = {}
        wanted = None if topics is None else set(topics)
        waiting, rows = [], 0
        for label, run in runs:
            top = (run if wanted is None else run.only(wanted)).top(depth)[[*PAIR, "rank"]]
            waiting.append((label, top))
            # Numbering reads all the pairs so far, so it waits for as many new rows.
            if (rows := rows + len(top)) >= max(ROWS_AT_ONCE, len(self.pairs)):
                self._add(waiting)
                waiting, rows = [], 0
        if waiting:
            self._add(waiting)

    @property
    def labels(self) -> list[Label]:
        """In the order of their first runs."""
        return list(self._entries)

    def of(self, label: Label) -> tuple[Array, Array]:
        """The numbers of the pairs that a label's runs hold, and the best rank of each."""
        if len(self._entries[label]) > 1:
            self._merge(label)
        entries = self._entries[label][0]
        return entries >> 32, entries & NO_RANK

    def best_ranks(self) -> Array:
        best = np.full(len(self.pairs), NO_RANK, np.int64)
        for numbers, ranks in map(self.of, self.labels):
            best[numbers] = np.minimum(best[numbers], ranks)
        return best

    def numbered(self, but: pl.DataFrame | None = None) -> pl.DataFrame:
        """The pairs with their `number`, in order of topic and document."""
        return without(self.pairs.with_row_index("number"), but).sort(PAIR)

    def pool(self: "Tops[str]", reach: Array | None = None) -> pl.DataFrame:
        """With a `reach` for each pair, only ranks down to it count, and a pair that has no such rank is left out."""

        def brought(label: str) -> Array:
            numbers, ranks = self.of(label)
            return numbers if reach is None else numbers[ranks <= reach[numbers]]

        labels, counts = sorted(self.labels), np.zeros(len(self.pairs), np.int64)
        for label in labels:
            counts[brought(label)] += 1
        pool = self.numbered()
        pool = pool.filter(counts[pool["number"].to_numpy()] > 0)
        numbers = pool["number"].to_numpy()
        lengths = counts[numbers]
        # Each label in turn takes the next free place in the list of each of its pairs.
        free, codes = np.zeros_like(counts), np.empty(lengths.sum(), np.uint32)
        free[numbers] = np.cumsum(lengths) - lengths
        for code, its in enumerate(map(brought, labels)):
            codes[free[its]] = code
            free[its] += 1
        sources = _lists(pl.Series(labels, dtype=pl.String), codes, lengths)
        return pool.select(PAIR).with_columns(best_rank=pl.Series(self.best_ranks()[numbers]), sources=sources)

    def _add(self, tops: list[tuple[Label, pl.DataFrame]]) -> None:
        rows = pl.concat([top for _, top in tops], rechunk=True)
        found = rows.join(self.pairs.with_row_index("number"), on=PAIR, how="left", maintain_order="left")["number"]
        numbers = found.fill_null(0).to_numpy().astype(np.int64)
        if len(unknown := rows.filter(found.is_null())):
            new = unknown.select(PAIR).unique(maintain_order=True)
            given = unknown.join(new.with_row_index("number", len(self.pairs)), on=PAIR, maintain_order="left")
            numbers[found.is_null().to_numpy()] = given["number"].to_numpy()
            # A copy of the ids, or they would keep alive all the text of the runs that they came from.
            self.pairs = pl.concat([self.pairs, new.with_columns(pl.col("document") + "")])
        ranks = rows["rank"].to_numpy().astype(np.int64)
        if self._worth is not None:
            self.weights = np.pad(self.weights, (0, len(self.pairs) - len(self.weights)))
            np.add.at(self.weights, numbers, self._worth.take(ranks - 1, mode="clip"))
        parts = np.split(numbers << 32 | ranks, np.cumsum([len(top) for _, top in tops])[:-1])
        for (label, _), part in zip(tops, parts, strict=True):
            entries = self._entries.setdefault(label, [])
            entries.append(part.copy())
            if sum(map(len, entries)) > 2 * len(entries[0]):
                self._merge(label)

    def _merge(self, label: Label) -> None:
        entries = np.sort(np.concatenate(self._entries[label]))
        self._entries[label] = [entries[np.diff(entries >> 32, prepend=-1) > 0]]


def _lists(names: pl.Series, codes: Array, lengths: Array) -> pl.Series:
    """The names with these codes, cut into lists of these lengths, a stretch at a time so that none is held twice."""
    ends, parts, first = np.cumsum(lengths), [pl.Series(dtype=pl.List(pl.String))], 0
    while first < len(lengths):
        start = ends[first] - lengths[first]
        last = max(first + 1, int(np.searchsorted(ends, start + ROWS_AT_ONCE)))
        places = pl.Series(np.repeat(np.arange(last - first, dtype=np.uint32), lengths[first:last])).set_sorted()
        rows = pl.DataFrame({"place": places, "name": taken(names, codes[start : ends[last - 1]])})
        parts.append(rows.group_by("place", maintain_order=True).agg("name")["name"])
        first = last
    return pl.concat(parts)


def without(frame: pl.DataFrame, pairs: pl.DataFrame | None) -> pl.DataFrame:
    if pairs is None:
        return frame
    return frame.join(pairs.select(pl.col(PAIR).cast(pl.String)), on=PAIR, how="anti", maintain_order="left")


def require_positive(number: int) -> None:
    if number < 1:
        template = gettext_noop("A depth, a budget or a sample must be at least 1, not %(number)s.")
        raise InputError(Problem("not-positive", template, {"number": number}))
