"""Unranked retrieval and counts"""

from collections.abc import Sequence

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio
from evaluation.measures.definition import measure
from evaluation.problems import gettext_noop


def harmonic(precision: Array, recall: Array, weight: float = 1.0) -> Array:
    return ratio((weight + 1) * precision * recall, weight * precision + recall)


@measure("SetP", gettext_noop("Precision"), ranked=False)
def set_precision(run: Rankings, rel: int, relative: bool = False) -> Array:
    """h/n. With relative=True it is SetRelP."""
    return set_relative_precision(run, rel) if relative else ratio(run.hits(rel).count, run.retrieved)


@measure("SetR", gettext_noop("Recall"), ranked=False)
def set_recall(run: Rankings, rel: int) -> Array:
    """h/R."""
    return ratio(run.hits(rel).count, run.relevant(rel))


@measure("SetF", gettext_noop("F-measure"), ranked=False)
def set_f(run: Rankings, rel: int, beta: float = 1.0) -> Array:
    """(beta + 1)·SetP·SetR/(beta·SetP + SetR). As in trec_eval and ir_measures, beta is not squared."""
    return harmonic(set_precision(run, rel), set_recall(run, rel), beta)


@measure("SetFbeta", gettext_noop("F-measure with the textbook's weight"), ranked=False)
def set_f_beta(run: Rankings, rel: int, beta: float = 1.0) -> Array:
    """(beta² + 1)·SetP·SetR/(beta²·SetP + SetR)."""
    return set_f(run, rel, beta**2)


@measure("SetRelP", gettext_noop("Precision as a share of the best possible"), ranked=False)
def set_relative_precision(run: Rankings, rel: int) -> Array:
    """h/min(n, R)."""
    return ratio(run.hits(rel).count, np.minimum(run.retrieved, run.relevant(rel)))


@measure("SetAP", gettext_noop("Precision times recall"), ranked=False)
def set_average_precision(run: Rankings, rel: int) -> Array:
    """h²/(n·R)."""
    return ratio(run.hits(rel).count ** 2, run.retrieved * run.relevant(rel))


@measure("Utility", gettext_noop("Linear utility"), ranked=False)
def utility(run: Rankings, rel: int, weights: Sequence[float] = (1, -1, 0, 0), documents: int = 0) -> Array:
    """a·h + b·(n - h) + c·(R - h) + d·(documents + h - n - R), for weights (a, b, c, d) and a collection's size."""
    a, b, c, d = map(float, weights)
    found, retrieved, relevant = run.hits(rel).count, run.retrieved, run.relevant(rel)
    rest = documents + found - retrieved - relevant
    value: Array = a * found + b * (retrieved - found) + c * (relevant - found) + d * rest
    return value


@measure("NumQ", gettext_noop("Number of topics"), ranked=False, summary="sum")
def topics(run: Rankings) -> Array:
    """1 for each judged topic, summed."""
    return np.ones_like(run.retrieved)


@measure("NumRet", gettext_noop("Documents retrieved"), ranked=False, summary="sum")
def retrieved(run: Rankings) -> Array:
    """n, summed over topics."""
    return run.retrieved


@measure("NumRel", gettext_noop("Relevant documents"), ranked=False, summary="sum")
def relevant(run: Rankings, rel: int) -> Array:
    """R, summed over topics."""
    return run.relevant(rel)


@measure("NumRelRet", gettext_noop("Relevant documents retrieved"), ranked=False, summary="sum")
def relevant_retrieved(run: Rankings, rel: int) -> Array:
    """h, summed over topics."""
    return run.hits(rel).count


@measure(
    "NumNonrelRet",
    gettext_noop("Judged non-relevant documents retrieved"),
    ranked=False,
    summary="sum",
    higher_is_better=False,
    tells_unjudged=True,
)
def nonrelevant_retrieved(run: Rankings, rel: int) -> Array:
    """The retrieved documents that were judged and fall below the threshold, summed over topics."""
    return run.total(run.is_nonrelevant(rel))
