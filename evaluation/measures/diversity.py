"""Diversity, over qrels with subtopics"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from evaluation.grouped import Array
from evaluation.judged import Judgments, Rankings, ratio, remembered
from evaluation.measures.definition import measure
from evaluation.problems import gettext_noop

diversity_measure = partial(measure, needs_subtopics=True)


class Subtopics(NamedTuple):
    covered: pl.DataFrame
    """`topic`, `document`, `entry` and a number for the `subtopic`, for each subtopic that an entry is relevant to."""
    relevant: Array
    """Each subtopic's relevant documents."""
    number: Array
    """M: each topic's subtopics that have a relevant document."""


@remembered
def _subtopics(judgments: Judgments, rel: int) -> Subtopics:
    entries = judgments.entries.to_frame().select("topic", "document", code=judgments.topic).with_row_index("entry")
    covered = (
        judgments.qrels.frame.filter(pl.col("grade") >= max(rel, 0))
        .join(entries, on=["topic", "document"], maintain_order="left")
        .select("document", "entry", topic="code", subtopic=pl.struct("code", "subtopic").rank("dense") - 1)
    )
    topics = covered.unique("subtopic")["topic"].to_numpy()
    relevant = np.bincount(covered["subtopic"].to_numpy())
    return Subtopics(covered, relevant, np.bincount(topics, minlength=len(judgments.topics)))


@remembered
def _subtopic_hits(run: Rankings, rel: int) -> tuple[Rankings, Array, Array]:
    """A row for each subtopic of each relevant document; that subtopic; and its hits at earlier ranks."""
    rows = pl.DataFrame({"entry": run.entry.astype(np.uint32)}).with_row_index("row")
    hits = (
        rows.join(_subtopics(run.judgments, rel).covered, on="entry")
        .sort("row", "subtopic")
        .with_columns(earlier=pl.int_range(pl.len()).over("subtopic"))
    )
    row = hits["row"].to_numpy()
    spread = Rankings(run.judgments, run.retrieved, run.topic[row], run.rank[row], run.entry[row])
    return spread, hits["subtopic"].to_numpy(), hits["earlier"].to_numpy()


@remembered
def _greedy_ideal(judgments: Judgments, rel: int, alpha: float, k: int | None) -> Rankings:
    """At each rank the document that gains most; among equals, the greatest id."""
    chosen = []
    for topic in _subtopics(judgments, rel).covered.partition_by("topic"):
        rows = topic["document"].rank("dense", descending=True).to_numpy() - 1
        columns = topic["subtopic"].rank("dense").to_numpy() - 1
        covers = np.zeros((columns.max() + 1, rows.max() + 1))
        covers[columns, rows] = 1
        entries = np.zeros(covers.shape[1], dtype=np.intp)
        entries[rows] = topic["entry"].to_numpy()
        worth, taken = np.ones((len(covers), 1)), np.zeros(len(entries))
        for _ in entries[:k]:
            best = ((covers * worth).sum(axis=0) + taken).argmax()
            chosen.append(entries[best])
            taken[best] = -np.inf
            worth[covers[:, best] > 0] *= 1 - alpha
    return judgments.ranked(np.array(chosen, dtype=np.intp))


def _novel_gain(run: Rankings, rel: int, alpha: float, discount: Callable[[Array], Array]) -> Array:
    hits, _, earlier = _subtopic_hits(run, rel)
    return hits.total((1 - alpha) ** earlier * discount(hits.rank))


def _over_greedy(run: Rankings, rel: int, alpha: float, k: int | None, discount: Callable[[Array], Array]) -> Array:
    best = _greedy_ideal(run.judgments, rel, alpha, k)
    return ratio(_novel_gain(run, rel, alpha, discount), _novel_gain(best, rel, alpha, discount))


def _over_perfect(run: Rankings, rel: int, alpha: float, k: int, discount: Callable[[Array], Array]) -> Array:
    """Against a ranking in which every document covers every subtopic."""
    # Beyond a million ranks nothing is left to add, unless alpha is next to nothing.
    ranks = np.arange(1, min(k, 1_000_000) + 1)
    perfect = ((1 - alpha) ** (ranks - 1) * discount(ranks)).sum()
    return ratio(_novel_gain(run, rel, alpha, discount), _subtopics(run.judgments, rel).number * perfect)


def _logarithmic(rank: Array) -> Array:
    discount: Array = 1 / np.log2(rank + 1)
    return discount


def _reciprocal(rank: Array) -> Array:
    return 1 / rank


@diversity_measure("alpha_nDCG", gettext_noop("nDCG that rewards novelty"), aliases=("α_nDCG",))
def alpha_ndcg(run: Rankings, rel: int, k: int | None = None, alpha: float = 0.5) -> Array:
    """Σ g/log2(rank + 1), over the same for a greedy ideal ranking. A document's g sums (1 - alpha)^(earlier hits)
    over the subtopics that it is relevant to.
    """
    return _over_greedy(run, rel, alpha, k, _logarithmic)


@diversity_measure("alpha_DCG", gettext_noop("DCG that rewards novelty"), aliases=("α_DCG",))
def alpha_dcg(run: Rankings, rel: int, k: int, alpha: float = 0.5) -> Array:
    """Σ g/log2(rank + 1), over the same for k documents that each cover all M subtopics with a relevant document."""
    return _over_perfect(run, rel, alpha, k, _logarithmic)


@diversity_measure("ERR_IA", gettext_noop("Intent-aware expected reciprocal rank"))
def intent_aware_err(run: Rankings, rel: int, k: int, alpha: float = 0.5) -> Array:
    """Σ g/rank, over the same for k documents that each cover all M subtopics."""
    return _over_perfect(run, rel, alpha, k, _reciprocal)


@diversity_measure("nERR_IA", gettext_noop("Normalised intent-aware expected reciprocal rank"))
def normalised_intent_aware_err(run: Rankings, rel: int, k: int | None = None, alpha: float = 0.5) -> Array:
    """Σ g/rank, over the same for a greedy ideal ranking."""
    return _over_greedy(run, rel, alpha, k, _reciprocal)


@diversity_measure("NRBP", gettext_noop("Novelty- and rank-biased precision"))
def novelty_rbp(run: Rankings, rel: int, alpha: float = 0.5, beta: float = 0.5) -> Array:
    """(1 - (1 - alpha)·beta)/M · Σ g·beta^(rank - 1)."""
    total = _novel_gain(run, rel, alpha, lambda rank: beta ** (rank - 1))
    return ratio((1 - (1 - alpha) * beta) * total, _subtopics(run.judgments, rel).number)


@diversity_measure("nNRBP", gettext_noop("Normalised novelty- and rank-biased precision"))
def normalised_nrbp(run: Rankings, rel: int, k: int | None = None, alpha: float = 0.5, beta: float = 0.5) -> Array:
    """NRBP, over that of a greedy ideal ranking."""
    return _over_greedy(run, rel, alpha, k, lambda rank: beta ** (rank - 1))


@diversity_measure("StRecall", gettext_noop("Subtopic recall"))
def subtopic_recall(run: Rankings, rel: int) -> Array:
    """The subtopics with a relevant document in the top k, over M."""
    hits, _, earlier = _subtopic_hits(run, rel)
    return ratio(hits.total(earlier == 0), _subtopics(run.judgments, rel).number)


@diversity_measure("P_IA", gettext_noop("Intent-aware precision"))
def intent_aware_precision(run: Rankings, rel: int, k: int) -> Array:
    """The mean over the M subtopics of each one's P@k."""
    return ratio(_subtopic_hits(run, rel)[0].count / k, _subtopics(run.judgments, rel).number)


@diversity_measure("AP_IA", gettext_noop("Intent-aware average precision"), aliases=("MAP_IA",))
def intent_aware_ap(run: Rankings, rel: int) -> Array:
    """The mean over the M subtopics of each one's AP."""
    hits, subtopic, earlier = _subtopic_hits(run, rel)
    subtopics = _subtopics(run.judgments, rel)
    return ratio(hits.total((earlier + 1) / hits.rank / subtopics.relevant[subtopic]), subtopics.number)
