"""Every figure that a track's overview needs under one set of qrels, worked out once and in a form to keep.

`Overview.figures` is JSON:

    runs      by run: `scores` by measure; and, by headline measure, `intervals` (low, high), `ranks` (rank, best and
              worst rank in resampled topics, share of samples in first place) and `top` (the measures on which it
              cannot be told apart from the best)
    measures  by headline measure: `label`, `higher_is_better`, `is_count`, `tau` and `tau_interval` (the ranking's
              stability) and `detectable` (the smallest difference that these topics can detect)
    tested    the runs that were ranked and tested, best first. The others have only scores and intervals
    method    `alpha`, `draws` and `seed`
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from evaluation import trust
from evaluation.measures import parse_measure
from evaluation.resampling import DRAWS
from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import ALPHA, compare_runs

SPREAD = ("lowest", "lower", "median", "upper", "highest")


@dataclass(frozen=True)
class Overview:
    figures: dict[str, Any]
    spread: pl.DataFrame
    """`measure`, `topic`, and the quartiles of the tested runs' scores, named as in `SPREAD`."""
    pairs: pl.DataFrame
    """A column for each measure: the square of Tukey's p-values among the tested runs, row after row."""


def overview(
    means: Mapping[str, Mapping[str, float]],
    by_topic: Callable[[str, str], pl.DataFrame],
    measures: Sequence[str],
    *,
    apart: Collection[str] = (),
    relevant_from: int = 1,
) -> Overview:
    """`by_topic(run, measure)` opens a run's `with_parts` frame, so that only one measure is in memory at a time.

    The runs in `apart` affect no other run's rank, mark or median, unless there are no others.
    """
    sign = -1 if parse_measure(measures[0]).higher_is_better else 1
    order = sorted(means, key=lambda run: (sign * means[run][measures[0]], run))
    tested = [run for run in order if run not in apart] or order
    runs: dict[str, Any] = {run: {"scores": means[run], "intervals": {}, "ranks": {}, "top": []} for run in order}
    headings, spreads, pairs = {}, [], {}
    for measure in measures:
        frames = {run: by_topic(run, measure) for run in order}
        matrix = ScoreMatrix.of(frames, measure, relevant_from=relevant_from)
        for run, _, low, high in trust.intervals(matrix).iter_rows():
            runs[run]["intervals"][measure] = [low, high]
        if len(tested) < len(order):
            matrix = ScoreMatrix.of({run: frames[run] for run in tested}, measure, relevant_from=relevant_from)
        comparison, stability = compare_runs(matrix, "tukey"), trust.stability(matrix)
        for run in comparison.as_good_as_best():
            runs[run]["top"].append(measure)
        for run, *places in stability.by_run.iter_rows():
            runs[run]["ranks"][measure] = places
        headings[measure] = {
            "label": matrix.measure,
            "higher_is_better": matrix.higher_is_better,
            "is_count": parse_measure(measure).is_count,
            "tau": stability.tau,
            "tau_interval": stability.tau_interval,
            "detectable": trust.detectable_difference(matrix),
        }
        quartiles = np.quantile(matrix.values, np.linspace(0, 1, len(SPREAD)), axis=0)
        columns = dict(zip(SPREAD, quartiles, strict=True))
        spreads.append(pl.DataFrame({"measure": measure, "topic": matrix.topics, **columns}))
        pairs[measure] = comparison.p_adjusted.ravel()
    method = {"alpha": ALPHA, "draws": DRAWS, "seed": 0}
    figures = {"runs": runs, "measures": headings, "tested": tested, "method": method}
    return Overview(figures, pl.concat(spreads), pl.DataFrame(pairs))


def correlation(figures: Mapping[str, Any], measure: str, other: Mapping[str, Any], other_measure: str) -> list[Any]:
    """Kendall's tau, tau_AP and the largest change of rank, from one ranking in some `figures` to another."""
    change = trust.ranking_change(_means(figures, measure), _means(other, other_measure))
    return [change.tau, change.tau_ap, change.largest_move]


def _means(figures: Mapping[str, Any], measure: str) -> ScoreMatrix:
    runs = figures["tested"]
    means = [[figures["runs"][run]["scores"][measure]] for run in runs]
    return ScoreMatrix(runs, ["all"], means, higher_is_better=figures["measures"][measure]["higher_is_better"])
