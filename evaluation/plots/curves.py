"""Precision against recall, and against depth."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evaluation.plots.canvas import (
    FAINT,
    INK,
    SKY,
    Translate,
    canvas,
    legend_below,
    legend_beside,
    line_style,
    plain,
    styled,
)
from evaluation.problems import gettext_noop

NAMED_LINES = 10
RECALL_LEVELS = np.arange(11) / 10


@styled()
def eleven_point(
    curves: Mapping[str, Sequence[float]],
    *,
    highlight: Sequence[str] = (),
    relevant_from: int = 1,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """The 11-point graph, from each run's mean interpolated precision at recall 0.0, 0.1, ..., 1.0.

    The runs in `highlight`, or else the ten highest, are named. The rest are thin grey lines behind them.
    """
    y_label = _at_threshold(translate(gettext_noop("Interpolated precision")), relevant_from, translate)
    figure, axes = canvas(translate(gettext_noop("Recall")), y_label, title)
    legend_beside(figure, _lines(axes, RECALL_LEVELS, curves, highlight, translate))
    axes.set(xlim=(0, 1), ylim=(0, _ceiling(curves)), xticks=RECALL_LEVELS)
    return figure


@styled()
def precision_at_cutoffs(
    curves: Mapping[str, Sequence[float]],
    cutoffs: Sequence[int],
    *,
    highlight: Sequence[str] = (),
    relevant_from: int = 1,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """Each run's mean P@k at each of `cutoffs`, on a logarithmic axis. Runs are named as in `eleven_point`."""
    y_label = _at_threshold(translate(gettext_noop("Precision")), relevant_from, translate)
    figure, axes = canvas(translate(gettext_noop("Documents retrieved")), y_label, title)
    axes.set(xscale="log", ylim=(0, _ceiling(curves)))
    legend_beside(figure, _lines(axes, np.asarray(cutoffs, dtype=float), curves, highlight, translate))
    axes.set_xticks(cutoffs, [str(cutoff) for cutoff in cutoffs])
    axes.minorticks_off()
    return figure


@styled()
def precision_recall(
    curve: pl.DataFrame, *, relevant_from: int = 1, title: str = "", translate: Translate = str
) -> Figure:
    """One topic's sawtooth with the interpolated curve over it, from `Scorer.curve`'s frame."""
    y_label = _at_threshold(translate(gettext_noop("Precision")), relevant_from, translate)
    figure, axes = canvas(translate(gettext_noop("Recall")), y_label, title, width=5.6)
    recall, precision, interpolated = curve.select("recall", "precision", "interpolated").to_numpy().T
    marker = "o" if len(recall) == 1 else ""
    (sawtooth,) = axes.plot(recall, precision, color=SKY, linewidth=2, marker=marker, clip_on=False)

    # A level's value holds from the level before it, and beyond the last one reached there is no precision at all.
    levels, first = np.unique(recall, return_index=True)
    steps = [(0.0, interpolated[0] if len(recall) else 0.0), *zip(levels, interpolated[first], strict=True)]
    if steps[-1][0] < 1:
        steps.append((1.0, 0.0))
    (envelope,) = axes.step(*np.transpose(steps), where="pre", color=INK, linewidth=0.7, clip_on=False, zorder=3)

    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=RECALL_LEVELS)
    axes.grid()
    entries = [
        (sawtooth, translate(gettext_noop("Precision after each document"))),
        (envelope, translate(gettext_noop("Interpolated precision"))),
    ]
    legend_below(figure, entries)
    return figure


def _ceiling(curves: Mapping[str, Sequence[float]]) -> float:
    """With a relevant document or two for each topic, every run would lie flat along an axis that went up to 1."""
    highest = max((max(curve, default=0) for curve in curves.values()), default=0)
    return next((top for top in (0.05, 0.1, 0.25) if 0 < highest <= top), 1.0)


def _at_threshold(label: str, relevant_from: int, translate: Translate) -> str:
    if relevant_from == 1:
        return label
    return translate(gettext_noop("%(label)s (relevant from grade %(grade)s)")) % {
        "label": label,
        "grade": relevant_from,
    }


def _lines(
    axes: Axes, x: np.ndarray, curves: Mapping[str, Sequence[float]], highlight: Sequence[str], translate: Translate
) -> list[tuple[Artist, str]]:
    highest_first = sorted(curves, key=lambda run: -sum(curves[run]))
    named = ([run for run in highlight if run in curves] or highest_first)[:NAMED_LINES]
    entries: list[tuple[Artist, str]] = []
    for position, run in enumerate(named):
        (line,) = axes.plot(x, curves[run], **line_style(position), clip_on=False, zorder=4 - position / 100)
        entries.append((line, plain(run)))
    if others := [[*curves[run], np.nan] for run in curves if run not in named]:
        # One broken line draws a thousand runs as quickly as one.
        broken_x = np.tile([*x, np.nan], len(others))
        axes.plot(broken_x, np.ravel(others), color=FAINT, linewidth=0.7 if len(others) < 100 else 0.2)
        label = translate(gettext_noop("Other runs: %(runs)s")) % {"runs": len(others)}
        entries.append((Line2D([], [], color=FAINT), label))
    axes.grid()
    return entries
