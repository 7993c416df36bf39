"""Score many runs in one call, from whatever form they are in."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from evaluation.inputs import QrelsLike, RunLike, RunsLike, as_qrels, as_run, named_runs
from evaluation.measures import parse_measure, split_measures
from evaluation.parallel import in_order
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.rows import has_errors
from evaluation.scoring import Scorer, Scores

DEFAULT_MEASURES = ("AP", "nDCG@10", "P@10", "R@1000", "RR", "Judged@10")

NO_MEASURES = gettext_noop("Name at least one measure, such as AP or nDCG@10.")
NO_RUNS = gettext_noop("There is no run to score.")


class InputWarning(UserWarning):
    """Something in a run or in qrels that is legal but suspect."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    scores: Mapping[str, Scores] = field(repr=False)
    """Each run's, under its name."""
    warnings: tuple[Problem, ...]

    @property
    def means(self) -> pl.DataFrame:
        """A row for each `run`, and a column for each measure."""
        return pl.DataFrame([{"run": name, **scores.means} for name, scores in self.scores.items()])

    @property
    def by_topic(self) -> pl.DataFrame:
        """A row for each `run` and judged `topic`, and a column for each measure."""
        return pl.concat(
            scores.by_topic.select(pl.lit(name).alias("run"), pl.all()) for name, scores in self.scores.items()
        )

    def __repr__(self) -> str:
        return repr(self.means)


class Evaluator:
    """Qrels and measures, read and prepared once. Its warnings are returned, not issued."""

    def __init__(
        self,
        qrels: QrelsLike,
        measures: str | Iterable[object] = DEFAULT_MEASURES,
        *,
        relevant_from: int = 1,
        judged_grades: Collection[int] = (),
    ) -> None:
        typed = [measures] if isinstance(measures, str) else measures
        # ir_measures' own objects print as names that we parse.
        names = [name for each in typed for name in split_measures(str(each))]
        if not names:
            raise InputError(Problem("no-measures", NO_MEASURES))
        parsed = [parse_measure(name) for name in names]
        self._ranked = any(measure.ranked for measure in parsed)
        self.qrels = as_qrels(qrels, subtopics=any(measure.needs_subtopics for measure in parsed))
        self.scorer = Scorer(self.qrels, names, relevant_from=relevant_from, judged_grades=judged_grades)

    def evaluate(self, runs: RunsLike, *, by_topic: bool = True) -> Evaluation:
        """Only a few runs are in memory at once. If any is faulty, one `InputError` gives the faults of all.

        Without `by_topic`, only each run's means are kept.
        """
        named = named_runs(runs)
        if not named:
            raise InputError(Problem("no-runs", NO_RUNS))
        scores, problems = {}, list(self.qrels.warnings)
        for name, (scored, found) in zip(named, in_order(self._score, named.items()), strict=True):
            problems += (replace(problem, file=problem.file or name) for problem in found)
            if scored:
                scores[name] = scored if by_topic else replace(scored, by_topic=scored.by_topic.clear(), parts={})
        if has_errors(problems):
            raise InputError(problems)
        return Evaluation(scores, tuple(problems))

    def _score(self, named: tuple[str, RunLike]) -> tuple[Scores | None, Iterable[Problem]]:
        try:
            run = as_run(named[1], ranked=self._ranked, name=named[0])
        except InputError as error:
            return None, error.problems
        scores = self.scorer.score(run)
        found = [
            replace(each, severity="error") if each.code == "no-shared-topic" else each for each in scores.warnings
        ]
        return scores, [*run.warnings, *found]


def evaluate(
    qrels: QrelsLike,
    runs: RunsLike,
    measures: str | Iterable[object] = DEFAULT_MEASURES,
    *,
    relevant_from: int = 1,
    judged_grades: Collection[int] = (),
) -> Evaluation:
    """Score one run, a list of runs or a mapping from names to runs.

    Qrels and each run may be a path, `{topic: {document: value}}`, a pandas or polars frame, or named tuples. Bad
    input raises `InputError`, and suspect input issues an `InputWarning`.
    """
    result = Evaluator(qrels, measures, relevant_from=relevant_from, judged_grades=judged_grades).evaluate(runs)
    for problem in result.warnings:
        warnings.warn(str(problem), InputWarning, stacklevel=2)
    return result
