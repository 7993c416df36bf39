"""Incomplete judgments"""

from functools import partial

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio, remembered
from evaluation.measures.definition import measure
from evaluation.measures.sets import nonrelevant_retrieved
from evaluation.problems import gettext_noop

incomplete_measure = partial(measure, tells_unjudged=True)
_nonrelevant = remembered(nonrelevant_retrieved)


def _preference(run: Rankings, rel: int, most: Array) -> Array:
    """(1/R) Σ 1 - min(a, most)/most."""
    hits = run.judged_only().hits(rel)
    above = hits.rank - hits.nth
    return ratio(hits.total(1 - ratio(np.minimum(above, most[hits.topic]), most[hits.topic])), run.relevant(rel))


@incomplete_measure("Judged", gettext_noop("Share of the top documents that were judged"))
def judged(run: Rankings) -> Array:
    """The judged documents in the top k, over min(k, n)."""
    return ratio(run.total(run.is_judged), run.retrieved)


@incomplete_measure(
    "Unjudged", gettext_noop("Share of the top ranks that hold an unjudged document"), higher_is_better=False
)
def unjudged(run: Rankings, k: int) -> Array:
    """The unjudged documents in the top k, over k."""
    share: Array = (run.retrieved - run.total(run.is_judged)) / k
    return share


@incomplete_measure("Bpref", gettext_noop("Binary preference"), aliases=("BPref",))
def bpref(run: Rankings, rel: int) -> Array:
    """(1/R) Σ over relevant documents retrieved of 1 - min(a, R)/min(N, R), where a counts the judged non-relevant
    documents above. The term is 1 when a is 0.
    """
    return _preference(run, rel, np.minimum(_nonrelevant(run.judgments.pool, rel), run.relevant(rel)))


@incomplete_measure("GMBpref", gettext_noop("Geometric mean of binary preference"), summary="geometric")
def geometric_bpref(run: Rankings, rel: int) -> Array:
    """exp of the mean of ln max(Bpref, 0.00001). A topic's value is its Bpref."""
    return bpref(run, rel)


@incomplete_measure("RomipBpref", gettext_noop("ROMIP's binary preference"))
def romip_bpref(run: Rankings, rel: int) -> Array:
    """(1/R) Σ 1 - min(a, R)/R, with a as in Bpref."""
    return _preference(run, rel, run.relevant(rel))


@incomplete_measure("RomipBpref10", gettext_noop("ROMIP's binary preference for topics with few relevant documents"))
def romip_bpref_10(run: Rankings, rel: int) -> Array:
    """(1/R) Σ 1 - min(a, R + 10)/(R + 10), with a as in Bpref."""
    return _preference(run, rel, run.relevant(rel) + 10)
