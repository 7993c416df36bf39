"""How far assessors agree. Judgments are the frame that `evaluation.merging` describes.

"Cannot be judged" and adjudicators' grades are left out: the first is no grade, and the second is not independent.
A figure is None where it is undefined, as kappa is when everybody gave the same grade throughout.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from evaluation.merging import votes


@dataclass(frozen=True)
class Confusion:
    """`counts[i][j]` documents got `grades[i]` from one side and `grades[j]` from the other."""

    grades: tuple[int, ...]
    counts: np.ndarray

    @classmethod
    def of(cls, first: pl.Series, second: pl.Series, grades: Collection[int] = (), times: np.ndarray | int = 1) -> Self:
        """From two columns of grades, whose rows each count `times`. `grades` adds those that neither side used."""
        scale = sorted({*grades, *first.unique(), *second.unique()})
        counts = np.zeros((len(scale), len(scale)), dtype=np.int64)
        np.add.at(counts, tuple(np.searchsorted(scale, side.to_numpy()) for side in (first, second)), times)
        return cls(tuple(scale), counts)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def same_grade(self) -> float | None:
        """The share of documents that got the same grade from both."""
        return float(self.counts.trace() / self.total) if self.total else None

    def binary(self, threshold: int) -> "Confusion":
        """Grades folded into 0, not relevant, and 1, relevant from `threshold`."""
        relevant = np.array(self.grades) >= threshold
        fold = np.array([~relevant, relevant], dtype=np.int64)
        return Confusion((0, 1), fold @ self.counts @ fold.T)

    def overlap(self, threshold: int) -> float | None:
        """The documents that both call relevant, over those that either does."""
        (_, second_only), (first_only, both) = self.binary(threshold).counts
        return float(both / either) if (either := both + first_only + second_only) else None

    def kappa(self, weights: Literal["linear", "quadratic"] | None = None) -> float | None:
        """Cohen's kappa. Weights count the steps between two grades on the scale, not the gap in their values."""
        steps = np.abs(np.subtract.outer(range(len(self.grades)), range(len(self.grades))))
        cost = {None: steps > 0, "linear": steps, "quadratic": steps**2}[weights]
        by_chance = np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0)) / max(self.total, 1)
        return _beyond_chance(cost, self.counts, by_chance)

    def alpha(self) -> float | None:
        """Krippendorff's ordinal alpha between the two sides."""
        return _ordinal_alpha(self.counts + self.counts.T)

    def figures(self, threshold: int) -> dict[str, float | None]:
        """Every figure by name, as in the columns of `Agreement.pairs`."""
        return {
            "shared": self.total,
            "same_grade": self.same_grade,
            "overlap": self.overlap(threshold),
            "kappa": self.kappa(),
            "kappa_linear": self.kappa("linear"),
            "kappa_quadratic": self.kappa("quadratic"),
            "kappa_binary": self.binary(threshold).kappa(),
            "alpha": self.alpha(),
        }


@dataclass(frozen=True)
class Agreement:
    shared: int
    """How many (topic, document) pairs have two grades or more."""
    alpha: float | None
    """Krippendorff's ordinal alpha over all assessors."""
    confusion: Confusion
    """Every two grades of one document, summed over assessors. The rows are the assessor who sorts first."""
    pairs: pl.DataFrame
    """`assessor_a`, `assessor_b` and `Confusion.figures`, for each two assessors who share a document."""
    confusions: dict[tuple[object, object], Confusion]
    """The matrix behind each row of `pairs`."""


@dataclass(frozen=True)
class Summary:
    """The first three fields of `Agreement`."""

    shared: int
    alpha: float | None
    confusion: Confusion


class Comparisons:
    """Every two grades that one document got.

    `document`, `assessor` and `grade` are matching arrays of whole numbers, sorted by the first two. A document is a
    position in `times`, which says how many documents with just these grades it stands for.
    """

    def __init__(
        self, document: np.ndarray, assessor: np.ndarray, grade: np.ndarray, times: np.ndarray, scale: Collection[int]
    ) -> None:
        self.times, self.scale = times, tuple(sorted({*scale, *np.unique(grade).tolist()}))
        sizes = np.bincount(document, minlength=len(times))
        self.is_shared = sizes > 1
        later = sizes.cumsum()[document] - np.arange(len(document)) - 1
        first = np.repeat(np.arange(len(document)), later)
        second = first + 1 + np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
        place = np.searchsorted(self.scale, grade)
        self._document, self._places = document[first], (place[first], place[second])
        self._span = int(assessor.max(initial=0)) + 1
        self._pair = assessor[first] * self._span + assessor[second]
        self._times = times[self._document]
        self._coincidences = self._times / (sizes[self._document] - 1)

    def overall(self) -> Summary:
        return self.by_group(np.zeros(len(self.times), np.int64), [0])[0]

    def by_group(self, groups: np.ndarray, wanted: Sequence[int]) -> list[Summary]:
        """`groups` has a number for each document, such as its topic's."""
        of_documents = _positions(groups, wanted)
        shared = np.bincount(of_documents, self.times * self.is_shared, len(wanted) + 1)
        counts, halves = (
            self._matrices(of_documents[self._document], len(wanted), weights)
            for weights in (self._times, self._coincidences)
        )
        return [
            Summary(int(count), _ordinal_alpha(half + half.T), Confusion(self.scale, matrix))
            for count, half, matrix in zip(shared[:-1], halves, counts.astype(np.int64), strict=True)
        ]

    def pairs(self) -> dict[tuple[int, int], int]:
        """How many documents each two assessors share, if any, in order."""
        keys, positions = np.unique(self._pair, return_inverse=True)
        shared = np.bincount(positions, self._times).astype(np.int64)
        return {divmod(key, self._span): count for key, count in zip(keys.tolist(), shared.tolist(), strict=True)}

    def between(self, pairs: Sequence[tuple[int, int]]) -> list[Confusion]:
        positions = _positions(self._pair, [a * self._span + b for a, b in pairs])
        counts = self._matrices(positions, len(pairs), self._times).astype(np.int64)
        return [Confusion(self.scale, matrix) for matrix in counts]

    def is_disputed(self) -> np.ndarray:
        """For each document, whether two of its grades differ."""
        return np.bincount(self._document[self._places[0] != self._places[1]], minlength=len(self.times)) > 0

    def _matrices(self, positions: np.ndarray, count: int, weights: np.ndarray) -> np.ndarray:
        shape = (count + 1, len(self.scale), len(self.scale))
        cells = (positions * shape[1] + self._places[0]) * shape[2] + self._places[1]
        return np.bincount(cells, weights, math.prod(shape)).reshape(shape)[:-1]


def agreement(judgments: pl.DataFrame, threshold: int = 1, grades: Collection[int] = ()) -> Agreement:
    """Among all assessors and between each two. `threshold` is the lowest relevant grade of the scale `grades`."""
    cast = _independent_votes(judgments)
    assessors = cast["assessor"].unique().sort().to_list()
    numbered = cast.select("pair", pl.col("assessor").rank("dense") - 1, "grade").cast(pl.Int64)
    document, assessor, grade = numbered.sort("pair", "assessor").to_numpy().T
    compared = Comparisons(document, assessor, grade, np.ones(len(judgments), np.int64), grades)
    overall, both = compared.overall(), list(compared.pairs())
    confusions: dict[tuple[object, object], Confusion] = {
        (assessors[a], assessors[b]): matrix for (a, b), matrix in zip(both, compared.between(both), strict=True)
    }
    schema = dict.fromkeys(["assessor_a", "assessor_b"], cast["assessor"].dtype)
    schema |= {name: pl.Int64() if name == "shared" else pl.Float64() for name in overall.confusion.figures(threshold)}
    rows = [(*names, *confusion.figures(threshold).values()) for names, confusion in confusions.items()]
    pairs = pl.DataFrame(rows, schema=schema, orient="row")
    return Agreement(overall.shared, overall.alpha, overall.confusion, pairs, confusions)


def _positions(values: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
    """Where each value stands in `wanted`. One that is not there stands just past the end."""
    order = np.append(np.argsort(wanted), len(wanted)).astype(np.int64)
    known = np.append(np.sort(wanted), -1).astype(np.int64)
    found = np.searchsorted(known[:-1], values)
    return np.where(known[found] == values, order[found], len(wanted))


def _independent_votes(judgments: pl.DataFrame) -> pl.DataFrame:
    if "adjudicated" in judgments.columns:
        judgments = judgments.filter(~pl.col("adjudicated").cast(pl.Boolean).fill_null(False))
    return votes(judgments)


def _ordinal_alpha(coincidences: np.ndarray) -> float | None:
    totals = coincidences.sum(axis=0)
    mid_ranks = totals.cumsum() - totals / 2
    by_chance = np.outer(totals, totals) / max(totals.sum() - 1, 1)
    return _beyond_chance(np.subtract.outer(mid_ranks, mid_ranks) ** 2, coincidences, by_chance)


def _beyond_chance(cost: np.ndarray, observed: np.ndarray, by_chance: np.ndarray) -> float | None:
    expected = (cost * by_chance).sum()
    return float(1 - (cost * observed).sum() / expected) if expected else None
