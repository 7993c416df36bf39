"""How alike two rankings of the same runs are. Scores are matched by position, and higher is better in both."""

import math
from collections.abc import Iterable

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
    return kendall_taus(first, [second])[0]


def kendall_taus(first: ArrayLike, others: Iterable[ArrayLike]) -> list[float | None]:
    """`kendall_tau` of one ranking with each of many. No pair of runs is visited."""
    x, y = ranks(first) - 1, np.array([ranks(other) - 1 for other in others])
    # A rank from 0 counts the runs ahead, so the ranks add up to the pairs that are not tied.
    both = np.sort(x * len(x) + y, axis=1)
    untied = [int(np.searchsorted(row, row).sum()) for row in both]
    in_x, opposed = int(x.sum()), _inversions((both % len(x)).astype(np.min_scalar_type(len(x)))).tolist()
    return [
        (in_x + in_y - in_either - 2 * swaps) / math.sqrt(in_x * in_y) if in_x and in_y else None
        for in_y, in_either, swaps in zip(y.sum(axis=1).tolist(), untied, opposed, strict=True)
    ]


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


def _inversions(rows: np.ndarray) -> np.ndarray:
    """Each row's pairs that are out of order. Sorting by one more bit moves a 1 past just the 0s that it was before."""
    places, counts = np.arange(rows.shape[1]), np.zeros(len(rows), dtype=np.int64)
    for bit in reversed(range(rows.shape[1].bit_length())):
        counts -= (rows >> bit & 1) @ places
        rows = np.take_along_axis(rows, np.argsort(rows >> bit, axis=1, kind="stable"), axis=1)
        counts += (rows >> bit & 1) @ places
    return counts


def _rounded(scores: ArrayLike) -> np.ndarray:
    return np.round(np.asarray(scores, dtype=float), DECIMALS)
