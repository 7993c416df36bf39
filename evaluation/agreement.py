"""How far assessors agree. Judgments are the frame that `evaluation.merging` describes.

"Cannot be judged" and adjudicators' grades are left out: the first is no grade, and the second is not independent.
A figure is None where it is undefined, as kappa is when everybody gave the same grade throughout.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from evaluation.merging import PAIR, votes


@dataclass(frozen=True)
class Confusion:
    """`counts[i][j]` documents got `grades[i]` from one side and `grades[j]` from the other."""

    grades: tuple[int, ...]
    counts: np.ndarray

    @classmethod
    def of(cls, first: pl.Series, second: pl.Series, grades: Collection[int] = ()) -> Self:
        """From two matching columns of grades. `grades` adds those of the scale that neither side used."""
        scale = sorted({*grades, *first.unique(), *second.unique()})
        counts = np.zeros((len(scale), len(scale)), dtype=np.int64)
        np.add.at(counts, tuple(np.searchsorted(scale, side.to_numpy()) for side in (first, second)), 1)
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


def agreement(judgments: pl.DataFrame, threshold: int = 1, grades: Collection[int] = ()) -> Agreement:
    """Among all assessors and between each two. `threshold` is the lowest relevant grade of the scale `grades`."""
    cast = _independent_votes(judgments)
    scale = sorted({*grades, *cast["grade"].unique()})
    both = cast.join(cast, on=PAIR, suffix="_b").filter(pl.col("assessor") < pl.col("assessor_b"))
    confusions: dict[tuple[object, object], Confusion] = {
        (a, b): Confusion.of(rows["grade"], rows["grade_b"], scale)
        for (a, b), rows in both.sort("assessor", "assessor_b").group_by("assessor", "assessor_b", maintain_order=True)
    }
    overall = Confusion.of(both["grade"], both["grade_b"], scale)
    schema = dict.fromkeys(["assessor_a", "assessor_b"], cast["assessor"].dtype)
    schema |= {name: pl.Int64() if name == "shared" else pl.Float64() for name in overall.figures(threshold)}
    rows = [(*assessors, *confusion.figures(threshold).values()) for assessors, confusion in confusions.items()]
    pairs = pl.DataFrame(rows, schema=schema, orient="row")
    return Agreement(both.n_unique(PAIR), krippendorff_alpha(cast), overall, pairs, confusions)


def agreement_by_topic(judgments: pl.DataFrame, threshold: int = 1) -> pl.DataFrame:
    """`topic`, `shared`, `same_grade`, `overlap` and `alpha`, for each topic that has a document graded twice."""
    cast = _independent_votes(judgments).filter(pl.len().over(PAIR) > 1)
    rows = []
    for (topic,), graded in cast.group_by("topic"):
        both = graded.join(graded, on="document").filter(pl.col("assessor") < pl.col("assessor_right"))
        matrix = Confusion.of(both["grade"], both["grade_right"])
        shared = graded["document"].n_unique()
        rows.append((topic, shared, matrix.same_grade, matrix.overlap(threshold), krippendorff_alpha(graded)))
    schema = {"topic": str, "shared": int, "same_grade": float, "overlap": float, "alpha": float}
    return pl.DataFrame(rows, schema=schema, orient="row").sort("topic")


def krippendorff_alpha(judgments: pl.DataFrame) -> float | None:
    """Ordinal alpha, for any number of assessors who each graded any of the documents."""
    cast = _independent_votes(judgments).filter(pl.len().over(PAIR) > 1)
    if cast.is_empty():
        return None
    unit, grade = (
        cast.select(column.rank("dense") - 1).to_series().to_numpy() for column in (pl.struct(PAIR), pl.col("grade"))
    )
    given = np.zeros((unit.max() + 1, grade.max() + 1))
    np.add.at(given, (unit, grade), 1)
    weighted = given / (given.sum(axis=1, keepdims=True) - 1)
    return _ordinal_alpha(weighted.T @ given - np.diag(weighted.sum(axis=0)))


def _independent_votes(judgments: pl.DataFrame) -> pl.DataFrame:
    if "adjudicated" in judgments.columns:
        judgments = judgments.filter(~pl.col("adjudicated").cast(pl.Boolean).fill_null(False))
    return votes(judgments).select(*PAIR, "assessor", "grade")


def _ordinal_alpha(coincidences: np.ndarray) -> float | None:
    totals = coincidences.sum(axis=0)
    mid_ranks = totals.cumsum() - totals / 2
    by_chance = np.outer(totals, totals) / max(totals.sum() - 1, 1)
    return _beyond_chance(np.subtract.outer(mid_ranks, mid_ranks) ** 2, coincidences, by_chance)


def _beyond_chance(cost: np.ndarray, observed: np.ndarray, by_chance: np.ndarray) -> float | None:
    expected = (cost * by_chance).sum()
    return float(1 - (cost * observed).sum() / expected) if expected else None
