"""Qrels: one checked grade for each pooled document of each topic."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import polars as pl

from evaluation.grouped import Grouped
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.rows import Batch, Gathered, fault, gather, has_errors, merged, numbers, require

LARGEST_GRADE = 2**31 - 1
UNJUDGED = -1

EMPTY = gettext_noop("The file has no judgments.")
BAD_GRADE = gettext_noop("The grade “%(grade)s” is not a whole number. Grades are never rounded: correct it.")
HUGE_GRADE = gettext_noop("The grade %(grade)s is too large. Check that the columns are in the right order.")
OFF_SCALE = gettext_noop("The grade %(grade)s is not on the scale (%(scale)s). Correct it, or add it to the scale.")
REPEATED = gettext_noop(
    "The judgment of %(document)s for topic %(topic)s is repeated (first on line %(first)s). It counts once."
)
CONFLICT = gettext_noop(
    "%(document)s has grade %(grade)s for topic %(topic)s here, and grade %(first_grade)s on line %(first)s. "
    "Keep one. If they are for different subtopics, ask for subtopics or for a diversity measure."
)
TWO_STRATA = gettext_noop("%(document)s is in two strata of topic %(topic)s (first on line %(first)s). Keep one.")


@dataclass(frozen=True, eq=False)
class Qrels:
    grouped: Grouped = field(repr=False)
    warnings: tuple[Problem, ...] = ()

    @classmethod
    def from_batches(
        cls, batches: Iterable[Batch], *, grades: Collection[int] | None = None, skip_bad: bool = False
    ) -> Self:
        """Check what a reader found: `topic`, `document`, `grade`, `line`, and perhaps `subtopic` or `stratum`.

        `grades` is the scale, if there is one; -1 is always allowed. With `skip_bad`, faulty lines are left out and
        reported as warnings, and so are both sides of a conflict.
        """
        problems: list[Problem] = []
        gathered = gather(batches, partial(_with_sound_grades, grades, problems), problems)
        grouped = _without_repeats(gathered, problems)
        if not grouped.topics and not has_errors(problems):
            problems.append(Problem("empty", EMPTY, file=gathered.files[0]))
        if has_errors(problems) and not (skip_bad and grouped.topics):
            raise InputError(merged(problems))
        warnings = tuple(replace(problem, severity="warning") for problem in merged(problems))
        return cls(
            grouped.with_rows(grouped.rows[[name for name in grouped.rows.columns if name not in ("line", "file")]]),
            warnings,
        )

    @classmethod
    def from_frame(
        cls, frame: pl.DataFrame, *, grades: Collection[int] | None = None, skip_bad: bool = False, file: str = ""
    ) -> Self:
        return cls.from_batches([Batch(frame, file)], grades=grades, skip_bad=skip_bad)

    @classmethod
    def read_parquet(cls, file: str | Path | BinaryIO) -> Self:
        """Open a copy that `write_parquet` made. It is not checked again."""
        return cls(Grouped.from_frame(pl.read_parquet(file, glob=False)))

    def write_parquet(self, file: str | Path | BinaryIO) -> None:
        self.frame.write_parquet(file)

    def __len__(self) -> int:
        return len(self.grouped.rows)

    @property
    def topics(self) -> list[str]:
        """In the order of their first lines."""
        return self.grouped.topics

    @property
    def frame(self) -> pl.DataFrame:
        """`topic`, `document`, `grade`, and `subtopic` and `stratum` where the qrels have them."""
        return self.grouped.to_frame()

    def only(self, topics: Collection[str]) -> Self:
        return replace(self, grouped=self.grouped.only(topics))


def _with_sound_grades(
    scale: Collection[int] | None, problems: list[Problem], batch: Batch, frame: pl.DataFrame
) -> pl.DataFrame:
    require(batch, "grade")
    given = frame["grade"]
    # Each step of polars has a fixed cost, which would be most of the time for a small dict. A null becomes NaN here.
    grades = (given if given.dtype in (pl.Int32, pl.Int64, pl.Float64) else numbers(batch, given)).to_numpy()
    whole = np.isfinite(grades) & (np.trunc(grades) == grades)
    if not (sound := whole & (grades >= -LARGEST_GRADE) & (grades <= LARGEST_GRADE)).all():
        problems += fault(frame.filter(~whole), batch.file, "bad-grade", BAD_GRADE)
        problems += fault(frame.filter(whole & ~sound), batch.file, "huge-grade", HUGE_GRADE)
        frame, grades = frame.filter(sound), grades[sound]
    frame = pl.DataFrame(
        [*(each for each in frame if each.name != "grade"), pl.Series("grade", grades.astype(np.int64))]
    )
    if scale is not None:
        on_scale = frame["grade"].is_in([*scale, UNJUDGED])
        outside = frame.filter(~on_scale).with_columns(scale=pl.lit(shown(", ".join(map(str, sorted(scale))))))
        problems += fault(outside, batch.file, "off-scale", OFF_SCALE)
        frame = frame.filter(on_scale)
    return frame[[name for name in ("topic", "document", "grade", "subtopic", "stratum", "line") if name in frame]]


def _without_repeats(gathered: Gathered, problems: list[Problem]) -> Grouped:
    grouped = gathered.grouped
    key = [name for name in ("document", "subtopic") if name in grouped.rows]
    if (repeated := grouped.repeated(key)) is None:
        return grouped
    pair = ["topic", *key]
    again = repeated.with_columns(
        first=pl.col("line").first().over(pair),
        first_grade=pl.col("grade").first().over(pair),
        moved=pl.col("stratum") != pl.col("stratum").first().over(pair) if "stratum" in repeated else False,
    ).filter(~pl.struct(pair).is_first_distinct())
    differs, moved = pl.col("grade") != pl.col("first_grade"), pl.col("moved")
    problems += gathered.fault(again.filter(differs), "conflict", CONFLICT)
    problems += gathered.fault(again.filter(~differs & moved), "two-strata", TWO_STRATA)
    problems += gathered.fault(again.filter(~differs & ~moved), "repeated", REPEATED, "warning")
    kept = grouped.to_frame().filter(pl.struct(pair).is_first_distinct())
    return Grouped.from_frame(kept.join(again.filter(differs | moved), on=pair, how="anti", maintain_order="left"))
