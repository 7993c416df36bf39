"""Classification, where each category is a topic"""

from functools import partial

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Judgments, Rankings, ratio, remembered
from evaluation.measures.definition import Parts, measure
from evaluation.measures.sets import set_f, set_precision, set_recall
from evaluation.problems import gettext_noop

macro = partial(measure, ranked=False)
micro = partial(measure, ranked=False, summary="ratio")


def _pooled(numerators: Array, denominators: Array) -> Parts:
    return Parts(ratio(numerators, denominators), (numerators, denominators))


@remembered
def _documents(judgments: Judgments) -> int:
    return judgments.entries.rows["document"].n_unique()


def _mistakes(run: Rankings, rel: int, documents: int | None) -> tuple[Array, Array]:
    """Each category's wrong decisions, and all its decisions."""
    found = run.hits(rel).count
    wrong = run.retrieved + run.relevant(rel) - 2 * found
    return wrong, np.maximum(documents or _documents(run.judgments), wrong + found)


@macro("MacroP", gettext_noop("Macro-averaged precision"))
def macro_precision(run: Rankings, rel: int) -> Array:
    """The mean over categories of h/n."""
    return set_precision(run, rel)


@macro("MacroR", gettext_noop("Macro-averaged recall"))
def macro_recall(run: Rankings, rel: int) -> Array:
    """The mean over categories of h/R."""
    return set_recall(run, rel)


@macro("MacroF1", gettext_noop("Macro-averaged F1"))
def macro_f1(run: Rankings, rel: int) -> Array:
    """The mean over categories of 2h/(n + R)."""
    return set_f(run, rel)


@measure("RomipMacroF1", gettext_noop("F1 of macro-averaged precision and recall"), ranked=False, summary="harmonic")
def romip_macro_f1(run: Rankings, rel: int) -> Parts:
    """The harmonic mean of MacroP and MacroR, as at ROMIP 2012. A category's value is its F1."""
    return Parts(set_f(run, rel), (set_precision(run, rel), set_recall(run, rel)))


@macro("MacroAccuracy", gettext_noop("Macro-averaged accuracy"))
def macro_accuracy(run: Rankings, rel: int, documents: int | None = None) -> Array:
    """1 - MacroError."""
    return micro_accuracy(run, rel, documents).by_topic


@macro("MacroError", gettext_noop("Macro-averaged error"), higher_is_better=False)
def macro_error(run: Rankings, rel: int, documents: int | None = None) -> Array:
    """The mean over categories of (n + R - 2h)/D. D is `documents`, by default the number of different documents in
    the qrels, and is never less than n + R - h.
    """
    return micro_error(run, rel, documents).by_topic


@micro("MicroP", gettext_noop("Micro-averaged precision"))
def micro_precision(run: Rankings, rel: int) -> Parts:
    """Σ h/Σ n."""
    return _pooled(run.hits(rel).count, run.retrieved)


@micro("MicroR", gettext_noop("Micro-averaged recall"))
def micro_recall(run: Rankings, rel: int) -> Parts:
    """Σ h/Σ R. Where each document has one category, this is the share of documents classified rightly."""
    return _pooled(run.hits(rel).count, run.relevant(rel))


@micro("MicroF1", gettext_noop("Micro-averaged F1"))
def micro_f1(run: Rankings, rel: int) -> Parts:
    """2 Σ h/Σ (n + R)."""
    return _pooled(2 * run.hits(rel).count, run.retrieved + run.relevant(rel))


@micro("MicroAccuracy", gettext_noop("Micro-averaged accuracy"))
def micro_accuracy(run: Rankings, rel: int, documents: int | None = None) -> Parts:
    """1 - MicroError: the share of right decisions over all (category, document) pairs."""
    wrong, decisions = _mistakes(run, rel, documents)
    return _pooled(decisions - wrong, decisions)


@micro("MicroError", gettext_noop("Micro-averaged error"), higher_is_better=False)
def micro_error(run: Rankings, rel: int, documents: int | None = None) -> Parts:
    """Σ (n + R - 2h)/Σ D, with D as in MacroError."""
    return _pooled(*_mistakes(run, rel, documents))
