"""Runs side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from evaluation.plots.canvas import BLUE, GREY, INK, ORANGE, PALE_BLUE, Translate, canvas, legend_below, plain, styled
from evaluation.problems import gettext_noop

NAMED_ROWS = 60
"""More runs than this have no room for their names, and are drawn by rank."""


@styled()
def means_with_intervals(
    runs: Sequence[str],
    means: ArrayLike,
    lows: ArrayLike,
    highs: ArrayLike,
    measure: str,
    *,
    confidence: float = 0.95,
    higher_is_better: bool = True,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """Each run's score with its confidence interval, the best at the top."""
    template = translate(gettext_noop("%(measure)s, with its %(percent)s%% confidence interval"))
    x_label = template % {"measure": plain(measure), "percent": f"{100 * confidence:g}"}
    return _intervals(runs, np.array([means, lows, highs], dtype=float), higher_is_better, x_label, title, translate)


@styled()
def rank_stability(
    runs: Sequence[str],
    ranks: ArrayLike,
    best_ranks: ArrayLike,
    worst_ranks: ArrayLike,
    *,
    confidence: float = 0.95,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """Each run's rank, and the ranks that it takes when the topics are resampled (see `evaluation.trust`)."""
    template = translate(gettext_noop("Rank, and its range in %(percent)s%% of topic samples"))
    x_label = template % {"percent": f"{100 * confidence:g}"}
    figure = _intervals(runs, np.array([ranks, best_ranks, worst_ranks], dtype=float), False, x_label, title, translate)
    axes = figure.axes[0]
    ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(1, max(len(runs), 2))
    axes.set(xticks=[1, *(tick for tick in ticks if 1 < tick <= len(runs))], xlim=(0.5, len(runs) + 0.6))
    return figure


@styled()
def all_pairs(
    runs: Sequence[str],
    means: ArrayLike,
    p: ArrayLike,
    *,
    alpha: float = 0.05,
    higher_is_better: bool = True,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """Which runs differ, from a square matrix of adjusted p-values in the order of `runs`."""
    merit = np.asarray(means, dtype=float) * (1 if higher_is_better else -1)
    order = np.argsort(-merit, kind="stable")
    differs = np.asarray(p, dtype=float).reshape(len(runs), len(runs))[np.ix_(order, order)] <= alpha
    label = translate(gettext_noop("Runs, best first"))
    side = min(7.5, 4.8 + len(runs) / 14)
    figure, axes = canvas(label, label, title, width=max(side, 6), height=side + 0.3)

    level = {"alpha": f"{alpha:g}"}
    entries = []
    for cells, colour, meaning in (
        (np.triu(differs, 1), BLUE, gettext_noop("The row's run is better (p ≤ %(alpha)s)")),
        (np.tril(differs, -1), ORANGE, gettext_noop("The row's run is worse (p ≤ %(alpha)s)")),
        (~differs & ~np.eye(len(runs), dtype=bool), "#ececec", gettext_noop("No significant difference")),
    ):
        axes.add_artist(PathPatch(_outline(cells), facecolor=colour, linewidth=0))
        entries.append((Patch(color=colour), translate(meaning) % level))
    end = len(runs) + 0.5
    axes.set(xlim=(0.5, max(end, 1)), ylim=(max(end, 1), 0.5), aspect="equal")
    axes.spines[:].set_visible(False)
    if len(runs) <= NAMED_ROWS:
        names, size = [plain(runs[position], 24) for position in order.tolist()], 8 if len(runs) <= 25 else 6
        axes.set_xticks(range(1, len(runs) + 1), names, rotation=90, fontsize=size)
        axes.set_yticks(range(1, len(runs) + 1), names, fontsize=size)
        axes.tick_params(length=0)
        for rule in (axes.hlines, axes.vlines):
            rule(np.arange(1.5, end), 0.5, end, color="white", linewidth=0.8)
    legend_below(figure, entries)
    figure.set_layout_engine("compressed")
    return figure


@styled()
def score_against_score(
    scores_x: ArrayLike,
    scores_y: ArrayLike,
    x_label: str,
    y_label: str,
    *,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """A point for each run, scored in two ways: under a model's labels and under people's, say."""
    figure, axes = canvas(plain(x_label, 60), plain(y_label, 60), title, width=4.8, height=4.8)
    (points,) = axes.plot(scores_x, scores_y, "o", color=BLUE, markerfacecolor="none")
    limits = (min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1]))
    (diagonal,) = axes.plot(limits, limits, "--", color=GREY, linewidth=0.7)
    axes.set(xlim=limits, ylim=limits)
    axes.grid()
    legend_below(
        figure, [(points, translate(gettext_noop("Run"))), (diagonal, translate(gettext_noop("Equal scores")))]
    )
    return figure


def _intervals(
    runs: Sequence[str], values: np.ndarray, higher_is_better: bool, x_label: str, title: str, translate: Translate
) -> Figure:
    order = np.argsort(-values[0] if higher_is_better else values[0], kind="stable")
    middle, low, high = values[:, order]
    y = np.arange(1, len(runs) + 1)
    named = len(runs) <= NAMED_ROWS
    height = 1.3 + 0.16 * len(runs) if named else 5
    figure, axes = canvas(x_label, translate(gettext_noop("Runs, best first")), title, height=max(height, 2))
    if named:
        axes.hlines(y, low, high, color=BLUE, linewidth=1.4)
        axes.plot(middle, y, "o", color=INK)
        _name_rows(axes, [runs[position] for position in order.tolist()])
    else:
        axes.fill_betweenx(y, low, high, color=PALE_BLUE, linewidth=0, step="mid")
        axes.plot(middle, y, color=INK)
    axes.set_ylim(len(runs) + 0.7, 0.3)
    axes.grid()
    return figure


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(1, len(names) + 1), [plain(name) for name in names])
    axes.tick_params(axis="y", length=0)


def _outline(cells: np.ndarray) -> Path:
    """One rectangle for each stretch of true cells in a row, which keeps a million cells a small vector drawing."""
    rows, columns = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    top, left, right = rows[::2] + 0.5, columns[::2] + 0.5, columns[1::2] + 0.5
    corners = np.array([[left, top], [right, top], [right, top + 1], [left, top + 1]])
    return Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
