"""Scores topic by topic."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from evaluation.plots.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE_BLUE,
    WIDTH,
    Translate,
    canvas,
    legend_below,
    plain,
    styled,
)
from evaluation.problems import gettext_noop

NAMED_COLUMNS = 100
"""More topics than this have no room for their ids, and are drawn as one shape over their positions."""
TIE = 1e-12


@styled()
def box_plots(
    scores: Mapping[str, ArrayLike],
    measure: str,
    *,
    by: Literal["topic", "run"] = "topic",
    higher_is_better: bool = True,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """A box for each topic over its runs' scores or, `by="run"`, for each run over its topics'; best median first.

    The box spans the quartiles and the whiskers the whole range. Past 100 boxes they become bands.
    """
    names = list(scores)
    values = np.array([scores[name] for name in names], dtype=float)
    spread = np.quantile(values, [0, 0.25, 0.5, 0.75, 1], axis=1) if values.size else np.zeros((5, 0))
    order = np.argsort(-spread[2] if higher_is_better else spread[2], kind="stable")
    lowest, lower, median, upper, highest = spread[:, order]
    x = np.arange(1, len(order) + 1)

    x_label = gettext_noop("Topics, best median first") if by == "topic" else gettext_noop("Runs, best median first")
    figure, axes = canvas(translate(x_label), plain(measure, 60), title, width=_width(len(x)), height=4.4)
    if len(x) <= NAMED_COLUMNS:
        axes.vlines(x, lowest, highest, color=GREY, linewidth=0.7)
        axes.bar(x, upper - lower, 0.66, lower, color=PALE_BLUE, edgecolor=BLUE, linewidth=0.6, zorder=2)
        axes.hlines(median, x - 0.33, x + 0.33, color=INK, linewidth=1.4, zorder=3)
        axes.use_sticky_edges = False
        whole = Line2D([], [], color=GREY, linewidth=0.7)
    else:
        # Neighbours share a band, or thousands of them would blur into a solid block.
        groups = np.array_split(np.arange(len(x)), min(len(x), 250))
        edges = np.array([*(group[0] for group in groups), len(x)]) + 0.5
        for low, high, colour in (
            ([lowest[g].min() for g in groups], [highest[g].max() for g in groups], "#e4e4e4"),
            ([lower[g].mean() for g in groups], [upper[g].mean() for g in groups], PALE_BLUE),
        ):
            axes.stairs(high, edges, baseline=low, fill=True, color=colour, linewidth=0)
        axes.plot(x, median, color=INK, linewidth=1.4)
        whole = Line2D([], [], color="#e4e4e4", linewidth=7, solid_capstyle="butt")
    _name_columns(axes, [names[position] for position in order.tolist()])
    entries = [
        (Line2D([], [], color=INK, linewidth=1.4), translate(gettext_noop("Median"))),
        (Patch(facecolor=PALE_BLUE, edgecolor=BLUE, linewidth=0.6), translate(gettext_noop("Middle half"))),
        (whole, translate(gettext_noop("Lowest to highest"))),
    ]
    legend_below(figure, entries)
    return figure


@styled()
def difference_from_median(
    topics: Sequence[str],
    scores: ArrayLike,
    medians: ArrayLike,
    measure: str,
    *,
    higher_is_better: bool = True,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """One run's score minus the median of all runs, for each topic, from its best topic to its worst."""
    y_label = translate(gettext_noop("%(measure)s: difference from the median")) % {"measure": plain(measure)}
    sides = [translate(gettext_noop("Better than the median")), translate(gettext_noop("Worse than the median"))]
    return _differences(topics, np.subtract(scores, medians), y_label, sides, higher_is_better, title, translate)


@styled()
def wins_and_losses(
    topics: Sequence[str],
    scores_a: ArrayLike,
    scores_b: ArrayLike,
    run_a: str,
    run_b: str,
    measure: str,
    *,
    higher_is_better: bool = True,
    title: str = "",
    translate: Translate = str,
) -> Figure:
    """Run A's score minus run B's for each topic, from A's greatest win to its greatest loss."""
    y_label = translate(gettext_noop("Difference in %(measure)s")) % {"measure": plain(measure)}
    sides = [translate(gettext_noop("%(run)s is better")) % {"run": plain(run, 24)} for run in (run_a, run_b)]
    return _differences(topics, np.subtract(scores_a, scores_b), y_label, sides, higher_is_better, title, translate)


def _differences(
    topics: Sequence[str],
    differences: ArrayLike,
    y_label: str,
    sides: Sequence[str],
    higher_is_better: bool,
    title: str,
    translate: Translate,
) -> Figure:
    differences = np.asarray(differences, dtype=float)
    gains = differences if higher_is_better else -differences
    order = np.argsort(-gains, kind="stable")
    gains, differences = gains[order], differences[order]
    x = np.arange(1, len(order) + 1)
    figure, axes = canvas(translate(gettext_noop("Topics, by difference")), y_label, title, width=_width(len(x)))
    for side, colour in ((gains > TIE, BLUE), (gains < -TIE, ORANGE)):
        if len(x) <= NAMED_COLUMNS:
            axes.bar(x[side], differences[side], 0.75, color=colour)
        elif side.any():
            heights, first = np.unique(-gains[side], return_index=True)
            edges = np.append(x[side][first], x[side][-1] + 1) - 0.5
            axes.stairs(-heights if higher_is_better else heights, edges, fill=True, color=colour, linewidth=0)
    axes.axhline(0, color=INK, linewidth=0.7)
    reach = 1.05 * np.abs(differences).max(initial=0) or 1
    axes.set_ylim(-reach, reach)
    _name_columns(axes, [topics[position] for position in order.tolist()])
    tied = translate(gettext_noop("Tied"))
    entries = [
        (Patch(color=BLUE), f"{sides[0]} ({np.sum(gains > TIE)})"),
        (Line2D([], [], color=INK, linewidth=0.7), f"{tied} ({np.sum(abs(gains) <= TIE)})"),
        (Patch(color=ORANGE), f"{sides[1]} ({np.sum(gains < -TIE)})"),
    ]
    legend_below(figure, entries)
    return figure


def _width(columns: int) -> float:
    return 9.5 if 60 < columns <= NAMED_COLUMNS else WIDTH


def _name_columns(axes: Axes, names: Sequence[str]) -> None:
    axes.set_xlim(0.3, len(names) + 0.7)
    axes.grid(axis="y")
    if len(names) <= NAMED_COLUMNS:
        size = 8 if len(names) <= 30 else 7 if len(names) <= 50 else 6
        axes.set_xticks(range(1, len(names) + 1), [plain(name, 20) for name in names], rotation=90, fontsize=size)
        axes.tick_params(axis="x", length=0)
