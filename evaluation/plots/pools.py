"""What a pool would cost."""

from functools import partial

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evaluation.plots.canvas import Translate, canvas, line_style, styled
from evaluation.problems import gettext_noop

MOST_LINES = 6


@styled()
def pool_preview(
    sizes: pl.DataFrame, *, seconds_per_document: float = 60, title: str = "", translate: Translate = str
) -> Figure:
    """Pool size and hours of judging against depth, from `pooling.pool_sizes`: a line for each number of runs per team.

    `seconds_per_document` covers all of a document's assessors.
    """
    y_label = translate(gettext_noop("Documents in the pool"))
    figure, axes = canvas(translate(gettext_noop("Pool depth")), y_label, title)
    counts = sizes["runs_per_team"].unique().sort().to_list()
    shown = counts if len(counts) <= MOST_LINES else [*counts[: MOST_LINES - 1], counts[-1]]
    for position, count in reversed(list(enumerate(shown))):
        line = sizes.filter(runs_per_team=count).sort("depth")
        marked = np.unique(np.linspace(0, line.height - 1, 11).astype(int)).tolist()
        axes.plot(line["depth"], line["size"], **line_style(position), markevery=marked, label=str(count))
    if shown:
        axes.legend(title=translate(gettext_noop("Runs per team")), loc="best", handlelength=3)
    axes.set_xlim(left=0)
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    axes.grid()
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    # A space between thousands reads rightly in every language.
    axes.yaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:,.0f}".replace(",", "\N{NO-BREAK SPACE}")))
    if (hours := seconds_per_document / 3600) > 0:
        right = axes.secondary_yaxis("right", functions=(partial(np.multiply, hours), partial(np.multiply, 1 / hours)))
        label = translate(gettext_noop("Hours of judging, at %(seconds)s s a document"))
        right.set_ylabel(label % {"seconds": f"{seconds_per_document:.0f}"})
    return figure
