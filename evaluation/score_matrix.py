"""One measure's scores for many runs on the same topics: what every test and every analysis of trust starts from."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from evaluation.measures import parse_measure
from evaluation.measures.measure import GEOMETRIC_FLOOR
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.scoring import Scores


def with_parts(scores: Scores) -> pl.DataFrame:
    """`scores.by_topic`, with the further columns that `ScoreMatrix.of` needs to resample a micro-average.

    Store this frame, because a ratio of sums cannot be rebuilt from each topic's own ratio.
    """
    several = {name: parts for name, parts in scores.parts.items() if parts.shape[1] > 1}
    return scores.by_topic.with_columns(
        pl.Series(f"{name} part {k}", part) for name, parts in several.items() for k, part in enumerate(parts.T)
    )


class ScoreMatrix:
    """`values` has a row for each of `runs` and a column for each of `topics`. `measure` is the label to show.

    A run's score is the mean of its row, unless `parts` (runs × topics × parts) and `combine` say otherwise, as
    `Measure.combine` does: it turns the parts' sums over a number of topics into a score.
    """

    def __init__(
        self,
        runs: Sequence[str],
        topics: Sequence[str],
        values: ArrayLike,
        measure: str = "",
        *,
        higher_is_better: bool = True,
        parts: np.ndarray | None = None,
        combine: Callable[[np.ndarray, int], np.ndarray] = lambda sums, topics: sums[..., 0] / topics,
    ) -> None:
        if not len(runs) or not len(topics):
            raise InputError(Problem("nothing-to-compare", gettext_noop("There must be a run and a judged topic.")))
        self.runs, self.topics, self.measure, self.higher_is_better = (
            list(runs),
            list(topics),
            measure,
            higher_is_better,
        )
        self.values = np.asarray(values, dtype=float)
        if self.values.shape != (len(set(runs)), len(topics)) or not np.isfinite(self.values).all():
            raise ValueError("A score matrix needs distinct runs, and a finite value for each run and topic.")
        self._parts = self.values[:, :, None] if parts is None else parts
        self._combine = combine
        self._positions = {run: position for position, run in enumerate(self.runs)}
        # Added in the scorer's order, so that a score is the same to the last bit wherever it is shown.
        self.scores = combine(np.array([run.cumsum(axis=0)[-1] for run in self._parts]), len(topics))

    @classmethod
    def of(cls, scores: Mapping[str, Scores | pl.DataFrame], measure: str, *, relevant_from: int = 1) -> Self:
        """From each run's `Scores`, or its stored `with_parts` frame, under one version of the qrels.

        `measure` is the name as it was scored. `relevant_from` only decides its label.
        """
        parsed = parse_measure(measure)
        frames = [with_parts(each) if isinstance(each, Scores) else each for each in scores.values()]
        topics = frames[0]["topic"] if frames else pl.Series(dtype=pl.String)
        if not all(frame["topic"].equals(topics) for frame in frames[1:]):
            raise ValueError("The runs were scored on different topics, and so cannot be compared.")
        values = np.array([frame[measure].to_numpy() for frame in frames], dtype=float)
        parts = None
        if parsed.definition.summary == "geometric":
            parts = np.log(np.maximum(values, GEOMETRIC_FLOOR))[..., None]
        elif several := cls.columns(measure)[1:]:
            parts = np.array([frame[several].to_numpy() for frame in frames])
        label, higher = parsed.label(relevant_from), parsed.higher_is_better
        return cls(
            list(scores), topics.to_list(), values, label, higher_is_better=higher, parts=parts, combine=parsed.combine
        )

    @staticmethod
    def columns(measure: str) -> list[str]:
        """Those of a `with_parts` frame that `of` reads, besides `topic`."""
        simple = parse_measure(measure).definition.summary in ("mean", "sum", "geometric")
        return [measure] if simple else [measure, f"{measure} part 0", f"{measure} part 1"]

    @cached_property
    def merit(self) -> np.ndarray:
        """The scores, negated where lower is better."""
        return self.scores if self.higher_is_better else -self.scores

    @property
    def best(self) -> str:
        return self.runs[int(self.merit.argmax())]

    @property
    def best_first(self) -> list[str]:
        return [self.runs[position] for position in np.argsort(-self.merit, kind="stable")]

    def position(self, run: str) -> int:
        if run not in self._positions:
            raise InputError(Problem("unknown-run", gettext_noop("There is no run %(run)s."), {"run": run[:200]}))
        return self._positions[run]

    def row(self, run: str) -> np.ndarray:
        return np.asarray(self.values[self.position(run)])

    @cached_property
    def additive(self) -> np.ndarray:
        """What the tests work on: values by topic whose plain mean orders the runs as their scores do.

        They are the values themselves for a mean or a sum, and their logarithms for a geometric mean. A score made of
        several sums, such as a micro-average, gets jackknife pseudo-values, which weigh a topic by its influence.
        """
        topics, parts = self._parts.shape[1:]
        if parts == 1:
            return self._parts[:, :, 0]
        if topics == 1:
            return self.scores[:, None]
        without = self._combine(self._parts.sum(axis=1, keepdims=True) - self._parts, topics - 1)
        return np.asarray(self.scores[:, None] + (topics - 1) * (without.mean(axis=1, keepdims=True) - without))

    def in_units(self, start: ArrayLike, change: ArrayLike) -> np.ndarray:
        """What a `change` in the mean of `additive` values, from `start`, does to the score."""
        if self._parts.shape[2] > 1:
            return np.asarray(change)
        topics = len(self.topics)
        with np.errstate(over="ignore"):
            before, after = (
                self._combine(topics * np.asarray(x)[..., None], topics) for x in (start, np.add(start, change))
            )
        return np.asarray(after - before)

    def weighted(self, shares: np.ndarray) -> np.ndarray:
        """Every run's score for each row of `shares`, which weighs the topics and adds up to 1."""
        topics = len(self.topics)
        sums = [shares @ np.ascontiguousarray(part).T for part in self._parts.transpose(2, 0, 1)]
        return self._combine(topics * np.stack(sums, axis=-1), topics)
