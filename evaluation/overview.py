"""Every figure that a track's overview needs under one set of qrels, worked out once and in a form to keep.

`Overview.figures` is JSON:

    runs      by run: `scores` by measure; and, by headline measure, `intervals` (low, high), `ranks` (rank, best and
              worst rank in resampled topics, share of samples in first place) and `top` (the measures on which it
              cannot be told apart from the best, unless it was tested alone)
    measures  by headline measure: `label`, `higher_is_better`, `is_count`, `tau` and `tau_interval` (the ranking's
              stability), `detectable` (the smallest difference that these topics can detect) and `differing` (how
              many pairs of runs do; the earliest publications lack it)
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
from evaluation.resampling import DRAWS, tukey_hsd
from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import ALPHA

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
    by_topic: Callable[[str], Mapping[str, pl.DataFrame]],
    measures: Sequence[str],
    *,
    apart: Collection[str] = (),
    relevant_from: int = 1,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Overview:
    """`by_topic(measure)` opens every run's `with_parts` frame, so that only one measure is in memory at a time.

    The runs in `apart` affect no other run's rank, mark or median, unless there are no others.
    """
    sign = -1 if parse_measure(measures[0]).higher_is_better else 1
    order = sorted(means, key=lambda run: (sign * means[run][measures[0]], run))
    tested = [run for run in order if run not in apart] or order
    runs: dict[str, Any] = {run: {"scores": means[run], "intervals": {}, "ranks": {}, "top": []} for run in order}
    headings, spreads, pairs = {}, [], {}
    for done, measure in enumerate(measures):
        frames = by_topic(measure)
        matrix = ScoreMatrix.of({run: frames[run] for run in order}, measure, relevant_from=relevant_from)
        for run, _, low, high in trust.intervals(matrix).iter_rows():
            runs[run]["intervals"][measure] = [low, high]
        on_progress((done + 0.5) / len(measures))
        if len(tested) < len(order):
            matrix = ScoreMatrix.of({run: frames[run] for run in tested}, measure, relevant_from=relevant_from)
        del frames
        square, stability, best = tukey_hsd(matrix.additive), trust.stability(matrix), matrix.merit.argmax()
        for position in np.flatnonzero(square[best] > ALPHA) if len(tested) > 1 else ():
            runs[tested[position]]["top"].append(measure)
        for run, *places in stability.by_run.iter_rows():
            runs[run]["ranks"][measure] = places
        headings[measure] = {
            "label": matrix.measure,
            "higher_is_better": matrix.higher_is_better,
            "is_count": parse_measure(measure).is_count,
            "tau": stability.tau,
            "tau_interval": stability.tau_interval,
            "detectable": trust.detectable_difference(matrix),
            "differing": differing(square),
        }
        quartiles = np.quantile(matrix.values, np.linspace(0, 1, len(SPREAD)), axis=0)
        columns = dict(zip(SPREAD, quartiles, strict=True))
        spreads.append(pl.DataFrame({"measure": measure, "topic": matrix.topics, **columns}))
        pairs[measure] = square.ravel()
        on_progress((done + 1) / len(measures))
    method = {"alpha": ALPHA, "draws": DRAWS, "seed": 0}
    figures = {"runs": runs, "measures": headings, "tested": tested, "method": method}
    return Overview(figures, pl.concat(spreads), pl.DataFrame(pairs))


def differing(square: np.ndarray) -> int:
    return int(np.count_nonzero(square <= ALPHA)) // 2


def correlation(figures: Mapping[str, Any], measure: str, other: Mapping[str, Any], other_measure: str) -> list[Any]:
    """Kendall's tau, tau_AP and the largest change of rank, from one ranking in some `figures` to another."""
    change = trust.ranking_change(_means(figures, measure), _means(other, other_measure))
    return [change.tau, change.tau_ap, change.largest_move]


def _means(figures: Mapping[str, Any], measure: str) -> ScoreMatrix:
    runs = figures["tested"]
    means = [[figures["runs"][run]["scores"][measure]] for run in runs]
    return ScoreMatrix(runs, ["all"], means, higher_is_better=figures["measures"][measure]["higher_is_better"])
