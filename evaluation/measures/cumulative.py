"""Cumulative gain"""

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio, remembered
from evaluation.measures.definition import measure
from evaluation.measures.gains import Gains, gain, ideal
from evaluation.problems import gettext_noop


def discounted(run: Rankings, gains: Gains | None, exponential: bool = False) -> Array:
    values: Array = gain(run, gains, exponential) / np.log2(run.rank + 1)
    return values


@remembered
def _dcg(run: Rankings, gains: Gains | None, exponential: bool) -> Array:
    gaining = run.where(gain(run, gains, exponential) != 0)
    return gaining.total(discounted(gaining, gains, exponential))


@measure("nDCG", gettext_noop("Normalised discounted cumulative gain"), aliases=("NDCG",))
def normalised_dcg(run: Rankings, k: int | None = None, dcg: str = "log2", gains: Gains | None = None) -> Array:
    """DCG over IDCG. The threshold of relevance does not affect it."""
    return ratio(discounted_cumulative_gain(run, dcg, gains), ideal_dcg(run, k, dcg, gains))


@measure("DCG", gettext_noop("Discounted cumulative gain"))
def discounted_cumulative_gain(run: Rankings, dcg: str = "log2", gains: Gains | None = None) -> Array:
    """Σ gain/log2(rank + 1). The gain is the grade, or what `gains` gives for it; with dcg='exp-log2' it is 2 to that
    power, less 1.
    """
    return _dcg(run, gains, dcg == "exp-log2")


@measure("IDCG", gettext_noop("Ideal discounted cumulative gain"))
def ideal_dcg(run: Rankings, k: int | None = None, dcg: str = "log2", gains: Gains | None = None) -> Array:
    """The DCG of all the documents with a positive gain, the highest first. Only a cut-off cuts that list."""
    best = ideal(run.judgments, gains, dcg == "exp-log2")
    return discounted_cumulative_gain(best.top(k) if k else best, dcg, gains)


def _ndcg_through(run: Rankings, gains: Gains | None, topic: Array, rank: Array) -> Array:
    best = ideal(run.judgments, gains)
    return ratio(*(each.total_through(discounted(each, gains), topic, rank) for each in (run, best)))


@measure("nDCGRel", gettext_noop("nDCG averaged over the relevant documents"))
def ndcg_at_relevant(run: Rankings, gains: Gains | None = None) -> Array:
    """The mean, over documents with a positive gain, of nDCG at each one's rank. One that was not retrieved gets the
    whole ranking's nDCG.
    """
    found, wanted = run.where(gain(run, gains) > 0), ideal(run.judgments, gains).count
    total = found.total(_ndcg_through(run, gains, found.topic, found.rank))
    total += ratio((wanted - found.count) * discounted_cumulative_gain(run, gains=gains), ideal_dcg(run, gains=gains))
    return ratio(np.maximum(total, 0), wanted)


@measure("RnDCG", gettext_noop("nDCG averaged over the ends of the grades"))
def ndcg_at_grade_ends(run: Rankings, rel: int, gains: Gains | None = None) -> Array:
    """The mean of nDCG at each rank where a gain's block ends in the ideal list, and at n if n exceeds that list's
    length by 2 or more. It is 0 when R is 0.
    """
    best = ideal(run.judgments, gains)
    ends = best.where((np.diff(gain(best, gains), append=0) != 0) | (best.nth == best.count[best.topic]))
    longer = run.retrieved >= best.count + 2
    total = ends.total(_ndcg_through(run, gains, ends.topic, ends.rank)) + longer * normalised_dcg(run, gains=gains)
    return np.where(run.relevant(rel) > 0, ratio(total, ends.count + longer), 0.0)


@measure("G", gettext_noop("Gain discounted by the shortfall from the ideal"))
def normalised_gain(run: Rankings, gains: Gains | None = None) -> Array:
    """Σ gain/log2(2 + cumulative ideal gain - cumulative gain), over the total ideal gain. In the cumulative ideal
    gain every rank counts for at least 1.
    """
    best, found = ideal(run.judgments, gains), run.where(gain(run, gains) != 0)
    padding = np.maximum(found.rank - best.count[found.topic], 0)
    possible = best.total_through(np.maximum(gain(best, gains), 1), found.topic, found.rank) + padding
    values = gain(found, gains)
    total = found.total(values / np.log2(2 + possible - found.running_total(values)))
    return ratio(total, best.total(gain(best, gains)))


@measure("BinG", gettext_noop("G for binary judgments"))
def binary_gain(run: Rankings, rel: int) -> Array:
    """(1/R) Σ over relevant documents retrieved of 1/log2(2 + the documents above that are not relevant)."""
    hits = run.hits(rel)
    return ratio(hits.total(1 / np.log2(2 + hits.rank - hits.nth)), run.relevant(rel))


@measure("Q", gettext_noop("Q-measure"))
def q_measure(run: Rankings, k: int | None = None, beta: float = 1.0, gains: Gains | None = None) -> Array:
    """(1/R) Σ over relevant ranks r of (h(r) + beta·cg(r))/(r + beta·cg*(r)), where cg is the cumulative gain and cg*
    the ideal's. A document is relevant if its gain is positive. With a cut-off the divisor is min(k, R). From NTCIR.
    """
    best, hits = ideal(run.judgments, gains), run.where(gain(run, gains) > 0)
    possible = best.total_through(gain(best, gains), hits.topic, hits.rank)
    blended = (hits.nth + beta * hits.running_total(gain(hits, gains))) / (hits.rank + beta * possible)
    return ratio(hits.total(blended), (best.top(k) if k else best).count)
