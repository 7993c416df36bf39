"""How alike two rankings of the same runs are. Scores are matched by position, and higher is better in both."""

import math

import numpy as np
from numpy.typing import ArrayLike

DECIMALS = 12
"""Scores that are equal to this many decimals are tied: what is left is rounding."""


def ranks(merit: ArrayLike) -> np.ndarray:
    """1 for the highest. Ties share the better rank, as in 1, 2, 2, 4."""
    costs = -_rounded(merit)
    return np.searchsorted(np.sort(costs), costs, side="left") + 1


def kendall_tau(first: ArrayLike, second: ArrayLike) -> float | None:
    """Kendall's tau-b; None if either side is one long tie."""
    x, y = (ranks(side).astype(np.int32) for side in (first, second))
    x_leads, y_leads, y_trails = x[:, None] < x, y[:, None] < y, y[:, None] > y
    agreed, opposed, in_x, in_y = (
        int(np.count_nonzero(pairs)) for pairs in (x_leads & y_leads, x_leads & y_trails, x_leads, y_leads)
    )
    return (agreed - opposed) / math.sqrt(in_x * in_y) if in_x and in_y else None


def tau_ap(truth: ArrayLike, estimate: ArrayLike) -> float | None:
    """The AP correlation (Yilmaz, Aslam and Robertson, 2008), in which a swap near the top costs more.

    It is not symmetric. With ties it is the mean over every way of breaking them (Urbano and Marrero, 2017).
    """
    x, y = _rounded(truth), _rounded(estimate)
    if len(x) < 2:
        return None
    above = y[None, :] > y[:, None]
    net_right = (above * np.sign(x[None, :] - x[:, None])).sum(axis=1)
    # A run in a tie has between `first` and `last` runs above it, each as likely; a run's weight is 1 / that number.
    first, last = above.sum(axis=1), (y[None, :] >= y[:, None]).sum(axis=1) - 1
    harmonic = np.concatenate([[0], np.cumsum(1 / np.arange(1, len(x)))])
    weights = (harmonic[last] - harmonic[np.maximum(first - 1, 0)]) / (last - first + 1)
    return float((net_right * weights).sum() / (len(x) - 1))


def _rounded(scores: ArrayLike) -> np.ndarray:
    return np.round(np.asarray(scores, dtype=float), DECIMALS)
