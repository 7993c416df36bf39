"""Plots for a track's pages and its overview paper.

Each function takes plain numbers and returns a matplotlib Figure, which `render` turns into SVG or PDF. All are safe
in threads. `translate` turns an English template into the reader's language: pass Django's `gettext`.
"""

from evaluation.plots.canvas import FORMATS, render
from evaluation.plots.curves import eleven_point, precision_at_cutoffs, precision_recall
from evaluation.plots.pools import pool_preview
from evaluation.plots.runs import all_pairs, means_with_intervals, rank_stability, score_against_score
from evaluation.plots.topics import box_plots, difference_from_median, wins_and_losses

__all__ = [
    "FORMATS",
    "all_pairs",
    "box_plots",
    "difference_from_median",
    "eleven_point",
    "means_with_intervals",
    "pool_preview",
    "precision_at_cutoffs",
    "precision_recall",
    "rank_stability",
    "render",
    "score_against_score",
    "wins_and_losses",
]
