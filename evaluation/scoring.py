"""Score runs against one set of qrels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from evaluation.coverage import coverage_problems
from evaluation.grouped import Array, Grouped
from evaluation.judged import Judgments, ratio
from evaluation.measures import parse_measure
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.qrels import Qrels
from evaluation.runs import Run

# Stored scores carry this. Raise it with any change that could alter one.
REVISION = 1

NO_SUBTOPICS = gettext_noop("%(name)s needs qrels with subtopics, and these have none.")
NONE_JUDGED = gettext_noop(
    "No document of the run is in the qrels, so it scores 0. Check how the ids are spelt: "
    "the run has %(found)s, and the qrels have %(expected)s."
)


@dataclass(frozen=True, eq=False)
class Scores:
    means: dict[str, float]
    """Each measure's summary over the judged topics, under its name as typed."""
    by_topic: pl.DataFrame
    """`topic`, in byte order, and a column for each measure."""
    warnings: tuple[Problem, ...] = ()
    parts: Mapping[str, Array] = field(default_factory=dict, repr=False)
    """For resampling: each measure's row for each topic, from whose sums `Measure.combine` makes the summary."""


class Scorer:
    """Prepares the judgments once for any number of runs. Several threads may share it.

    `relevant_from` is the threshold of binary measures that name none. `judged_grades` are negative grades that count
    as judged; other negative grades mean pooled but not judged.
    """

    def __init__(
        self, qrels: Qrels, measures: Sequence[str], *, relevant_from: int = 1, judged_grades: Collection[int] = ()
    ) -> None:
        self.measures = {name: parse_measure(name) for name in measures}
        for name, measure in self.measures.items():
            if measure.needs_subtopics and "subtopic" not in qrels.grouped.rows:
                raise InputError(Problem("no-subtopics", NO_SUBTOPICS, {"name": shown(name)}))
        self.relevant_from = relevant_from
        every = any(measure.needs_every_judgment(relevant_from) for measure in self.measures.values())
        self._judgments = Judgments(qrels, judged_grades, positive_only=not every)
        self._topics = pl.Series("topic", self._judgments.topics, pl.String)
        # Scoring nothing works out the ideal rankings, and refuses now a measure that does not suit these grades.
        nothing = self._judgments.ranked(np.arange(0))
        for measure in self.measures.values():
            measure.score(nothing, relevant_from)

    def score(self, run: Run) -> Scores:
        """A judged topic that the run lacks counts as an empty ranking, with a warning; so do all, if it has none."""
        met = self._judgments.meet(run)
        results = {name: measure.score(met, self.relevant_from) for name, measure in self.measures.items()}
        problems = coverage_problems(run.topics, self._judgments.topics, run.file)
        if met.retrieved.any() and not len(met.entry) and not len(self._every_judgment.meet(run).entry):
            found, expected = (shown(each.rows["document"][0]) for each in (run.rows, self._judgments.entries))
            problems.append(Problem("none-judged", NONE_JUDGED, {"found": found, "expected": expected}, file=run.file))
        return Scores(
            {name: result.overall for name, result in results.items()},
            pl.DataFrame([self._topics, *(pl.Series(name, result.by_topic) for name, result in results.items())]),
            tuple(replace(problem, severity="warning") for problem in problems),
            {name: result.parts for name, result in results.items()},
        )

    def score_parquet(self, file: str | Path | BinaryIO) -> Scores:
        """Score a copy that `Run.write_parquet` made. Its rows are in order, so its scores need not be read."""
        rows = pl.read_parquet(file, columns=["topic", "document"], glob=False)
        return self.score(Run(Grouped.from_frame(rows), is_ordered=True))

    def curve(self, run: Run, topic: str) -> pl.DataFrame:
        """`recall` and `precision` after each `rank`, and the best precision at that recall or more: `interpolated`."""
        ranking = run.only([topic])
        met = self._judgments.meet(ranking)
        rank = np.arange(1, len(ranking) + 1)
        found = np.searchsorted(met.hits(self.relevant_from).rank, rank, side="right")
        relevant = met.relevant(self.relevant_from)[met.retrieved > 0].sum()
        precision = found / rank
        best_from = np.maximum.accumulate(precision[::-1])[::-1]
        return pl.DataFrame(
            {
                "rank": rank,
                "recall": ratio(found, relevant),
                "precision": precision,
                "interpolated": best_from[np.searchsorted(found, found)],
            }
        )

    @cached_property
    def _every_judgment(self) -> Judgments:
        return Judgments(self._judgments.qrels)
