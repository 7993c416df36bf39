"""Sampled judgments"""

from functools import partial

import numpy as np
import polars as pl

from evaluation.grouped import Array
from evaluation.judged import Judgments, Rankings, ratio, remembered
from evaluation.measures.cumulative import discounted
from evaluation.measures.definition import measure
from evaluation.measures.gains import ideal
from evaluation.problems import gettext_noop

sampled_measure = partial(measure, tells_unjudged=True)

EPSILON = 1e-5


@remembered
def _strata(judgments: Judgments) -> tuple[Array, Array]:
    """Each entry's stratum, numbered within its topic, and that stratum's pooled over sampled documents."""
    entries = judgments.entries.rows.select(
        topic=judgments.topic, judged=judgments.judged, stratum="stratum" if "stratum" in judgments.entries.rows else 0
    )
    counts = entries.select(
        pl.col("stratum").rank("dense").over("topic") - 1,
        pooled=pl.len().over("topic", "stratum"),
        sampled=pl.col("judged").sum().over("topic", "stratum"),
    )
    return counts["stratum"].to_numpy(), ratio(counts["pooled"].to_numpy(), counts["sampled"].to_numpy())


@sampled_measure("infAP", gettext_noop("Inferred average precision"))
def inferred_ap(run: Rankings, rel: int) -> Array:
    """(1/R) Σ over relevant ranks of (1 + d·(j + ε)/(j + a + 2ε))/rank. Above that rank, d documents are in the qrels
    (negative grades too), j are relevant and a are judged non-relevant; ε = 0.00001.
    """
    hits, relevant = run.hits(rel), run.is_relevant(rel)
    pooled, found, wrong = run.nth[relevant] - 1, hits.nth - 1, run.above(run.is_nonrelevant(rel))[relevant]
    precision = (1 + pooled * (found + EPSILON) / (found + wrong + 2 * EPSILON)) / hits.rank
    return ratio(hits.total(precision), run.relevant(rel))


@sampled_measure("xinfAP", gettext_noop("Inferred average precision for a stratified sample"))
def extended_inferred_ap(run: Rankings, rel: int) -> Array:
    """Σ w·precision over the relevant documents retrieved, over Σ w for all the relevant documents sampled, where w is
    pooled/sampled in a document's stratum. The precision at rank k is (1 + Σ_s d_s·(j_s + ε)/(t_s + 3ε))/k, with d, t
    and j the pooled, sampled and relevant documents above k in stratum s. From Yilmaz, Kanoulas and Aslam (2008).
    """
    strata, weights = _strata(run.judgments)
    relevant, expected = run.is_relevant(rel), np.ones(len(run.rank))
    for stratum in np.unique(strata[run.entry]):
        inside = strata[run.entry] == stratum
        pooled, sampled, found = (run.above(inside & kind) for kind in (True, run.is_judged, relevant))
        expected += pooled * (found + EPSILON) / (sampled + 3 * EPSILON)
    every = run.judgments.pool.hits(rel)
    return ratio(run.total(relevant * weights[run.entry] * expected / run.rank), every.total(weights[every.entry]))


@remembered
def _estimated_ideal_dcg(judgments: Judgments, k: int | None) -> Array:
    best = ideal(judgments, None)
    ends = (np.diff(best.grade, append=0) != 0) | (best.nth == best.count[best.topic])
    grades = best.where(ends)
    through = best.running_total(_strata(judgments)[1][best.entry])[ends]
    before = np.where(grades.nth == 1, 0, np.roll(through, 1))
    # The allowance keeps a sum such as 3 × 4/3 from falling just short of a whole number.
    documents = (np.minimum(through, k or np.inf) - before + 1e-9).clip(0).astype(np.int64)
    discounts = [(1 / np.log2(start + 2 + np.arange(n))).sum() for start, n in zip(before, documents, strict=True)]
    return grades.total(grades.grade * np.array(discounts))


@sampled_measure("infNDCG", gettext_noop("Inferred nDCG for a stratified sample"))
def inferred_ndcg(run: Rankings, k: int | None = None) -> Array:
    """Each stratum's DCG, times its pooled over its sampled documents among those retrieved, summed, over the DCG of
    an ideal list. A grade's estimated count is Σ w, with w as in xinfAP. As in NIST's sample_eval, the list has that
    many documents of the grade, rounded down, after the unrounded counts of the higher grades. Only a cut-off cuts it.
    """
    strata = _strata(run.judgments)[0][run.entry]
    total = np.zeros(len(run.retrieved))
    for stratum in np.unique(strata):
        inside = run.where(strata == stratum)
        total += inside.total(discounted(inside, None)) * ratio(inside.count, inside.total(inside.is_judged))
    return ratio(total, _estimated_ideal_dcg(run.judgments, k))
