"""What a grade is worth, and the ideal ranking that follows from it."""

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Judgments, Rankings, remembered
from evaluation.problems import InputError, Problem, gettext_noop

Gains = tuple[tuple[int, float], ...]

LARGEST_EXPONENT = 500
GRADE_TOO_HIGH = gettext_noop("The qrels have grade %(grade)s, which is too high to be an exponent of 2.")


@remembered
def gain_of_entries(judgments: Judgments, gains: Gains | None, exponential: bool = False) -> Array:
    """A grade is its own gain unless `gains` lists it. Negative and unjudged grades gain nothing."""
    values = _listed(judgments, gains, np.maximum(judgments.grade, 0).astype(np.float64))
    if exponential and (highest := values.max(initial=0)) > LARGEST_EXPONENT:
        raise InputError(Problem("grade-too-high", GRADE_TOO_HIGH, {"grade": int(highest)}))
    return np.exp2(values) - 1 if exponential else values


@remembered
def share_of_entries(judgments: Judgments, gains: Gains | None, rel: int, relevant: float) -> Array:
    """What `gains` lists, and 0 for other grades. With no `gains`, a relevant document is worth `relevant`."""
    if gains is None:
        return np.where(judgments.judged & (judgments.grade >= rel), relevant, 0.0)
    return _listed(judgments, gains, np.zeros(len(judgments.grade)))


@remembered
def ideal(judgments: Judgments, gains: Gains | None, exponential: bool = False) -> Rankings:
    """Every document with a positive gain, the highest first."""
    values = gain_of_entries(judgments, gains, exponential)
    positive = np.flatnonzero(values > 0)
    return judgments.ranked(positive[np.argsort(-values[positive], kind="stable")])


def gain(run: Rankings, gains: Gains | None, exponential: bool = False) -> Array:
    return gain_of_entries(run.judgments, gains, exponential).take(run.entry)


def _listed(judgments: Judgments, gains: Gains | None, values: Array) -> Array:
    for grade, value in gains or ():
        values[judgments.judged & (judgments.grade == grade)] = value
    return values
