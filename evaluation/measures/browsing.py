"""Models of a reader who stops"""

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio
from evaluation.measures.definition import measure
from evaluation.measures.gains import Gains, gain, gain_of_entries, ideal, share_of_entries
from evaluation.problems import InputError, Problem, gettext_noop

ABOVE_TOP = gettext_noop(
    "%(measure)s has %(parameter)s=%(top)s, but the qrels go up to %(highest)s. "
    "Give the top of the scale, as in %(measure)s(%(parameter)s=%(highest)s)@20."
)


def _check_top(name: str, parameter: str, top: float, highest: float) -> None:
    if highest > top:
        values = {"measure": name, "parameter": parameter, "top": f"{top:g}", "highest": f"{highest:g}"}
        raise InputError(Problem("grade-too-high", ABOVE_TOP, values))


def _expected_reciprocal_rank(run: Rankings, stops: Array) -> Array:
    return run.total(stops * run.product_above(1 - stops) / run.rank)


@measure("RBP", gettext_noop("Rank-biased precision"), instead_of_rel="gains")
def rank_biased_precision(run: Rankings, rel: int, p: float = 0.8, gains: Gains | None = None) -> Array:
    """(1 - p) Σ gain·p^(rank - 1). A relevant document gains 1; or `gains` gives each grade's gain, 0 if unlisted."""
    return (1 - p) * run.total(share_of_entries(run.judgments, gains, rel, 1.0)[run.entry] * p ** (run.rank - 1))


@measure(
    "RBPResidual",
    gettext_noop("How much unjudged documents could add to RBP"),
    higher_is_better=False,
    tells_unjudged=True,
)
def rbp_residual(run: Rankings, p: float = 0.8) -> Array:
    """p^n + (1 - p) Σ over unjudged ranks of p^(rank - 1)."""
    # The weights of all ranks add up to 1.
    return np.maximum(1 - (1 - p) * run.total(run.is_judged * p ** (run.rank - 1)), 0.0)


@measure("TrecRBP", gettext_noop("Rank-biased precision with trec_eval's gains"))
def trec_rank_biased_precision(run: Rankings, p: float = 0.9, gains: Gains | None = None) -> Array:
    """(1 - p) Σ gain·p^(rank - 1), where the gain is the grade over the topic's top grade."""
    best = ideal(run.judgments, gains).top(1)
    return (1 - p) * ratio(run.total(gain(run, gains) * p ** (run.rank - 1)), best.total(gain(best, gains)))


@measure("ERR", gettext_noop("Expected reciprocal rank"))
def expected_reciprocal_rank(run: Rankings, max_rel: int = 4) -> Array:
    """Σ (s_i/i) Π_{j<i} (1 - s_j), where s = (2^grade - 1)/2^max_rel, as in the TREC Web track."""
    _check_top("ERR", "max_rel", max_rel, ideal(run.judgments, None).top(1).grade.max(initial=0))
    hits = run.hits(1)
    return _expected_reciprocal_rank(hits, (np.exp2(hits.grade) - 1) / 2.0**max_rel)


@measure("nERR", gettext_noop("Normalised expected reciprocal rank"))
def normalised_err(
    run: Rankings, k: int | None = None, gains: Gains | None = None, max_gain: float | None = None
) -> Array:
    """ERR with s = gain/(max_gain + 1), over that of the ideal ranking. By default max_gain is the highest gain in
    the qrels or in `gains`. From NTCIR.
    """
    highest = max([gain_of_entries(run.judgments, gains).max(initial=0), *(value for _, value in gains or ())])
    top = highest if max_gain is None else max_gain
    _check_top("nERR", "max_gain", top, highest)
    best = ideal(run.judgments, gains)
    both = (run.where(gain(run, gains) > 0), best.top(k) if k else best)
    return ratio(*(_expected_reciprocal_rank(each, gain(each, gains) / (top + 1)) for each in both))


@measure("PFound", gettext_noop("Probability of finding an answer"), aliases=("pFound",), instead_of_rel="chances")
def p_found(run: Rankings, rel: int, p_break: float = 0.15, chances: Gains | None = None) -> Array:
    """Σ look_i·c_i, where look_1 = 1 and look_i = look_{i-1}·(1 - c_{i-1})·(1 - p_break). c is 0.4 for a relevant
    document; or `chances` gives it for each grade, 0 if unlisted. The defaults come from second-hand sources and are
    not official.
    """
    answers = share_of_entries(run.judgments, chances, rel, 0.4)[run.entry]
    return run.total(answers * run.product_above(1 - answers) * (1 - p_break) ** (run.rank - 1))


@measure("RomipRR", gettext_noop("ROMIP's ladder of reciprocal rank"))
def romip_reciprocal_rank(run: Rankings, rel: int) -> Array:
    """1.0, 0.9, ..., 0.1 for a first relevant document at rank 1 to 10; then 0."""
    hits = run.hits(rel)
    return hits.highest((11 - hits.rank) / 10)
