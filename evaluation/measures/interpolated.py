"""Interpolated precision"""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings
from evaluation.measures.definition import measure
from evaluation.problems import gettext_noop

ELEVEN_LEVELS = tuple(Fraction(tenths, 10) for tenths in range(11))

# How many of R relevant documents trec_eval takes for a recall level, by version.
NEEDED: dict[int, Callable[[Array], Array]] = {
    9: lambda share: np.trunc(share + 0.9),
    10: lambda share: np.floor(share) + (share % 1 >= 0.5),
}


def _best_precision_from(hits: Rankings, needed: Array) -> Array:
    return hits.highest(hits.nth / hits.rank * (hits.nth >= needed[hits.topic]))


@measure("IPrec", gettext_noop("Interpolated precision at a level of recall"))
def interpolated_precision(run: Rankings, rel: int, level: Fraction) -> Array:
    """The highest precision at any recall of r or more; 0 if the run never reaches r. The arithmetic is exact."""
    return _best_precision_from(run.hits(rel), -(-level.numerator * run.relevant(rel) // level.denominator))


@measure("AP11", gettext_noop("11-point average precision"))
def eleven_point_average(run: Rankings, rel: int) -> Array:
    """The mean of IPrec at recall 0.0, 0.1, ..., 1.0."""
    average: Array = np.mean([interpolated_precision(run, rel, level) for level in ELEVEN_LEVELS], axis=0)
    return average


@measure("TrecIPrec", gettext_noop("Interpolated precision as trec_eval approximates it"))
def trec_interpolated_precision(run: Rankings, rel: int, level: Fraction, version: int = 10) -> Array:
    """The highest precision from the c-th relevant document on. In version 10, c is r·R rounded half up, which can
    credit recall that was never reached; in version 9 it is trunc(r·R + 0.9).
    """
    return _best_precision_from(run.hits(rel), NEEDED[version](float(level) * run.relevant(rel)))


@measure("TrecAP11", gettext_noop("11-point average precision as trec_eval approximates it"))
def trec_eleven_point_average(
    run: Rankings, rel: int, levels: Sequence[Fraction] | None = None, version: int = 10
) -> Array:
    """The mean of TrecIPrec at the levels given, or at 0.0, 0.1, ..., 1.0."""
    highest_first = sorted(levels or ELEVEN_LEVELS, reverse=True)
    total = np.zeros(len(run.retrieved))
    for level in highest_first:
        total += trec_interpolated_precision(run, rel, level, version)
    return total / len(highest_first)
