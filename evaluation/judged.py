"""Where a run meets the judgments. It happens once, and every measure reads the result.

Only the ranks of documents in the qrels are kept, with the length of each ranking. Documents outside the qrels
matter to no measure except by the ranks that they take up.
"""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import polars as pl

from evaluation.grouped import Array, Grouped
from evaluation.lookup import Lookup
from evaluation.parallel import in_order
from evaluation.qrels import Qrels
from evaluation.ranking import ranked_places
from evaluation.runs import Run

Owner = TypeVar("Owner", "Judgments", "Rankings")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remembered(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Keep each answer on the first argument, for as long as that lives."""

    @wraps(method)
    def remembering(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (method, args, *kwargs.items())
        if key not in owner.memory:
            owner.memory[key] = method(owner, *args, **kwargs)
        answer: Result = owner.memory[key]
        return answer

    return remembering


def ratio(numerator: Array | float, denominator: Array | float) -> Array:
    """A zero denominator gives 0."""
    zeros = np.zeros(np.broadcast(numerator, denominator).shape)
    quotient: Array = np.divide(numerator, denominator, out=zeros, where=np.not_equal(denominator, 0))
    return quotient


class Judgments:
    """Qrels prepared for many runs. An entry is one (topic, document); with subtopics it has their highest grade.

    Most judgments are of grade 0, and most measures cannot tell such a document from an unjudged one. For those,
    `positive_only` looks in runs for just the entries with a positive grade.
    """

    def __init__(self, qrels: Qrels, judged_grades: Collection[int] = (), *, positive_only: bool = False) -> None:
        self.qrels = qrels
        self.entries = qrels.grouped
        if "subtopic" in self.entries.rows:
            by_pair = qrels.frame.drop("subtopic").group_by("topic", "document", maintain_order=True)
            self.entries = Grouped.from_frame(by_pair.max())
        self.topics = sorted(self.entries.topics)
        self.codes = {topic: code for code, topic in enumerate(self.topics)}
        self.topic = np.repeat(self._codes_of(self.entries), self.entries.lengths)
        self.grade = self.entries.rows["grade"].to_numpy()
        self.judged = self.grade >= 0
        for grade in judged_grades:
            self.judged |= self.grade == grade
        self.memory: dict[Hashable, Any] = {}
        self._sought = np.flatnonzero(self.grade > 0) if positive_only else None
        self._lookup = Lookup(self.entries if self._sought is None else self.entries.part(self._sought))

    @cached_property
    def pool(self) -> "Rankings":
        """Every entry, as if a run had retrieved them all."""
        return self.ranked(np.arange(len(self.topic)))

    def ranked(self, entries: Array) -> "Rankings":
        """Rankings of just these entries, in the order given."""
        entries = entries[np.argsort(self.topic[entries], kind="stable")]
        topic = self.topic[entries]
        retrieved = np.bincount(topic, minlength=len(self.topics))
        return Rankings(self, retrieved, topic, _numbered(retrieved), entries)

    def meet(self, run: Run) -> "Rankings":
        codes = self._codes_of(run.rows)
        retrieved = np.zeros(len(self.topics), dtype=np.int64)
        retrieved[codes[codes >= 0]] = run.rows.lengths[codes >= 0]
        found = in_order(partial(self._find, run.is_ordered), run.rows.blocks())
        ranks, entries = (np.concatenate(parts) for parts in zip(*found, strict=True))
        topic = self.topic.take(entries)
        if (topic[1:] < topic[:-1]).any():
            order = np.argsort(topic, kind="stable")
            topic, ranks, entries = topic.take(order), ranks.take(order), entries.take(order)
        return Rankings(self, retrieved, topic, ranks, entries)

    def _find(self, is_ordered: bool, block: Grouped) -> tuple[Array, Array]:
        block = block.with_rows(block.rows.rechunk()).only(self.codes)
        places, entries = self._lookup.find(block)
        if not is_ordered:
            places, entries = ranked_places(block, places, entries)
        if self._sought is not None:
            entries = self._sought.take(entries)
        found = np.diff(np.searchsorted(places, block.starts))
        return places - np.repeat(block.starts[:-1] - 1, found), entries

    def _codes_of(self, grouped: Grouped) -> Array:
        return np.array([self.codes.get(topic, -1) for topic in grouped.topics], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Rankings:
    """A ranking for each judged topic. `topic`, `rank` and `entry` have a row for each entry that was retrieved."""

    judgments: Judgments
    retrieved: Array
    """n: the length of each topic's ranking."""
    topic: Array
    rank: Array
    entry: Array
    memory: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def grade(self) -> Array:
        return self.judgments.grade.take(self.entry)

    @cached_property
    def is_judged(self) -> Array:
        judged: Array = self.judgments.judged.take(self.entry)
        return judged

    def is_relevant(self, rel: int) -> Array:
        return self.grade >= rel if rel >= 0 else (self.grade >= rel) & self.is_judged

    def is_nonrelevant(self, rel: int) -> Array:
        nonrelevant: Array = (self.grade < rel) & self.is_judged
        return nonrelevant

    def where(self, wanted: Array) -> "Rankings":
        """The same rankings with only some rows in view."""
        rows = slice(None) if wanted.all() else np.flatnonzero(wanted)
        return Rankings(self.judgments, self.retrieved, self.topic[rows], self.rank[rows], self.entry[rows])

    @remembered
    def hits(self, rel: int) -> "Rankings":
        return self.where(self.is_relevant(rel))

    @remembered
    def top(self, k: int) -> "Rankings":
        kept = self.where(self.rank <= k)
        return Rankings(self.judgments, np.minimum(self.retrieved, k), kept.topic, kept.rank, kept.entry)

    @remembered
    def judged_only(self) -> "Rankings":
        """Unjudged documents are dropped, and later ones move up."""
        kept = self.where(self.is_judged)
        return Rankings(self.judgments, kept.count, kept.topic, kept.nth, kept.entry)

    def relevant(self, rel: int) -> Array:
        """R: each topic's relevant documents in the qrels."""
        return self.judgments.pool.hits(rel).count

    @cached_property
    def count(self) -> Array:
        """Each topic's number of rows."""
        return np.diff(self._starts)

    @cached_property
    def nth(self) -> Array:
        """Each row's place among its topic's rows, from 1."""
        return _numbered(self.count)

    def total(self, values: Array) -> Array:
        """Each topic's sum of a value for each row, added from the first rank down."""
        return np.bincount(self.topic, values, minlength=len(self.retrieved)).astype(np.float64, copy=False)

    def highest(self, values: Array) -> Array:
        """Each topic's greatest value, and at least 0."""
        highest = np.zeros(len(self.retrieved))
        np.maximum.at(highest, self.topic, values.astype(np.float64, copy=False))
        return highest

    def above(self, counted: Array) -> Array:
        """For each row, how many of the `counted` rows are above it in its topic."""
        before = np.append(0, np.cumsum(counted))
        above: Array = before[:-1] - np.repeat(before[self._starts[:-1]], self.count)
        return above

    def running_total(self, values: Array) -> Array:
        return self._running(values, pl.col("value").cum_sum())

    def product_above(self, values: Array) -> Array:
        return self._running(values, pl.col("value").cum_prod().shift(fill_value=1.0))

    def total_through(self, values: Array, topic: Array, rank: Array) -> Array:
        """For each (topic, rank) asked, the sum of the values down to that rank."""
        span = max(self.rank.max(initial=0), rank.max(initial=0)) + 1
        ends = np.searchsorted(self.topic * span + self.rank, topic * span + rank, side="right")
        return np.where(ends > self._starts[topic], np.append(0.0, self.running_total(values))[ends], 0.0)

    @cached_property
    def _starts(self) -> Array:
        return np.searchsorted(self.topic, np.arange(len(self.retrieved) + 1))

    def _running(self, values: Array, running: pl.Expr) -> Array:
        # Differences of one cumulative sum over all topics would carry the other topics' rounding errors.
        frame = pl.DataFrame({"topic": self.topic, "value": values.astype(np.float64)})
        return frame.select(running.over("topic")).to_series().to_numpy()


def _numbered(counts: Array) -> Array:
    numbers: Array = np.arange(1, counts.sum() + 1) - np.repeat(np.cumsum(counts) - counts, counts)
    return numbers
