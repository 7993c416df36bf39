"""Precision and recall of a ranking"""

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio
from evaluation.measures.definition import measure
from evaluation.problems import gettext_noop


@measure("P", gettext_noop("Precision at a cut-off"), aliases=("Precision",))
def precision(run: Rankings, rel: int, k: int) -> Array:
    """h(k)/k, even when fewer than k documents were retrieved."""
    return run.hits(rel).count / k


@measure("R", gettext_noop("Recall at a cut-off"), aliases=("Recall",))
def recall(run: Rankings, rel: int, k: int) -> Array:
    """h(k)/R."""
    return ratio(run.hits(rel).count, run.relevant(rel))


@measure("RelativeP", gettext_noop("Precision as a share of the best possible"))
def relative_precision(run: Rankings, rel: int, k: int) -> Array:
    """h(k)/min(k, R)."""
    return ratio(run.hits(rel).count, np.minimum(k, run.relevant(rel)))


@measure("AP", gettext_noop("Average precision"), aliases=("MAP",))
def average_precision(run: Rankings, rel: int) -> Array:
    """The sum of the precision at each relevant document's rank, over R, also with a cut-off. Its mean is MAP."""
    hits = run.hits(rel)
    return ratio(hits.total(hits.nth / hits.rank), run.relevant(rel))


@measure("GMAP", gettext_noop("Geometric mean of average precision"), summary="geometric")
def geometric_map(run: Rankings, rel: int) -> Array:
    """exp of the mean of ln max(AP, 0.00001). A topic's value is its AP."""
    return average_precision(run, rel)


@measure("YAAP", gettext_noop("Average precision as smoothed log odds"))
def yet_another_ap(run: Rankings, rel: int) -> Array:
    """ln((1 + S)/(1 + R - S)), where S = R·AP."""
    hits = run.hits(rel)
    precisions = hits.total(hits.nth / hits.rank)
    odds: Array = np.log((1 + precisions) / (1 + run.relevant(rel) - precisions))
    return odds


@measure("Rprec", gettext_noop("R-precision"), aliases=("RPrec",))
def r_precision(run: Rankings, rel: int, multiple: float = 1.0) -> Array:
    """The precision at rank trunc(multiple·R + 0.9), which is rank R by default."""
    hits = run.hits(rel)
    depth = np.trunc(multiple * run.relevant(rel) + 0.9)
    return ratio(hits.total(hits.rank <= depth[hits.topic]), depth)


@measure("RR", gettext_noop("Reciprocal rank"), aliases=("MRR",))
def reciprocal_rank(run: Rankings, rel: int) -> Array:
    """1 over the rank of the first relevant document; 0 if there is none."""
    hits = run.hits(rel)
    return hits.highest(1 / hits.rank)


@measure("Success", gettext_noop("Whether a relevant document is in the top ranks"))
def success(run: Rankings, rel: int, k: int) -> Array:
    """1 if h(k) > 0, or else 0."""
    return (run.hits(rel).count > 0).astype(np.float64)
