"""Randomisation tests and the bootstrap, on a plain array with a row for each run and a column for each topic.

The same seed gives the same answer. Work is done in blocks, so memory grows with the answer and not with the draws.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

DRAWS = 10_000
MOST_SHUFFLED = 500_000_000
"""Tukey's test shuffles at most this many scores (runs × topics × draws), which takes a few seconds."""
_BLOCK = 2**20


def tolerance(values: np.ndarray) -> float:
    """Means this close are equal but for rounding, as 0.1 + 0.2 and 0.3 are. Coarse measures have many such ties."""
    return 1e-13 * float(np.abs(values).max(initial=0))


def count_in_rows(truths: np.ndarray) -> np.ndarray:
    """As `truths.sum(axis=1)`, eight at a time."""
    return np.asarray(np.bitwise_count(np.packbits(truths, axis=1)).sum(axis=1))


def randomisation(scores: ArrayLike, *, against: int | None = None, draws: int = DRAWS, seed: int = 0) -> np.ndarray:
    """A square of p-values from the sign-flip test, for all pairs or only those with the run at `against`.

    p = (count + 1) / (draws + 1). Where there are no more ways to flip than `draws`, all are tried and p is exact.
    """
    values = np.asarray(scores, dtype=float)
    runs, topics = values.shape
    exact = topics < draws.bit_length()
    means = values.mean(axis=1)
    order = np.argsort(-means, kind="stable")
    shares, means, noise = values[order] / topics, means[order], tolerance(values)
    base = None if against is None else int(np.flatnonzero(order == against)[0])

    # A flip is at least as extreme as the data when the leader of the pair fails to lead on the flipped topics, or on
    # the rest. So one product gives each run's two sums for each draw, and a pair costs only two comparisons.
    counts = np.zeros((runs, runs))
    for flips in _flips(topics, 2**topics if exact else draws, exact, seed, max(64, _BLOCK // max(topics, 8 * runs))):
        flipped = shares @ flips.T
        sums = np.concatenate([flipped, means[:, None] - flipped], axis=1)
        raised = sums + noise
        for leader in range(runs - 1 if base is None else base + 1):
            others = slice(leader + 1, None) if base in (None, leader) else slice(base, (base or 0) + 1)
            counts[leader, others] += count_in_rows(raised[others] >= sums[leader])

    counts += counts.T
    p = counts / 2**topics if exact else (counts + 1) / (draws + 1)
    p[np.abs(np.subtract.outer(means, means)) <= 2 * noise] = 1
    if base is not None:
        outside = np.arange(runs) != base
        p[np.ix_(outside, outside)] = 1
    back = np.argsort(order)
    return np.asarray(p[np.ix_(back, back)])


def tukey_hsd(scores: ArrayLike, *, draws: int = DRAWS, seed: int = 0) -> np.ndarray:
    """A square of p-values, adjusted for all pairs: how often the shuffled range of means reaches each pair's gap.

    Each draw shuffles the runs' scores within every topic. Past `MOST_SHUFFLED` only the topics that vary most are
    shuffled, and the sum over the many others is drawn from its normal limit, which has the same covariance.
    """
    values = np.asarray(scores, dtype=float)
    runs, topics = values.shape
    if runs < 2:
        return np.ones((runs, runs))
    variances = values.var(axis=0, ddof=1)
    order = np.argsort(-variances, kind="stable")
    shuffled = min(topics, max(50, MOST_SHUFFLED // (runs * draws)))
    rows = np.ascontiguousarray(values.T[order[:shuffled]])
    rest = np.sqrt(variances[order[shuffled:]].sum())

    rng = np.random.default_rng(seed)
    ranges = []
    for size in _blocks(draws, _BLOCK // 8 // rows.size):
        sums = rng.permuted(np.broadcast_to(rows, (size, *rows.shape)), axis=2, out=np.empty((size, *rows.shape))).sum(
            axis=1
        )
        if rest:
            sums += rng.normal(scale=rest, size=sums.shape)
        ranges.append(np.ptp(sums, axis=1) / topics)
    means = values.mean(axis=1)
    gaps = np.abs(np.subtract.outer(means, means)) - tolerance(values)
    reached = draws - np.searchsorted(np.sort(np.concatenate(ranges)), gaps, side="left")
    return np.asarray((reached + 1) / (draws + 1))


def topic_samples(topics: int, draws: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of bootstrap samples. A row holds each topic's share of one sample, so it adds up to 1."""
    rng = np.random.default_rng(seed)
    for size in _blocks(draws, _BLOCK // topics):
        drawn = rng.integers(topics, size=(size, topics)) + topics * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * topics).reshape(size, topics) / topics


def _flips(topics: int, count: int, exact: bool, seed: int, block: int) -> Iterator[np.ndarray]:
    # Whole words of the generator's own stream, so that a pair's p-value does not depend on the size of the blocks.
    stream = np.random.PCG64(seed)
    words, done = -(-topics // 64), 0
    for size in _blocks(count, block):
        bits = np.arange(done, done + size) if exact else stream.random_raw(size * words)
        octets = np.asarray(bits).astype("<u8").view(np.uint8).reshape(size, -1)
        yield np.unpackbits(octets, axis=1, count=topics, bitorder="little").astype(float)
        done += size


def _blocks(total: int, size: int) -> Iterator[int]:
    size = max(size, 1)
    return (min(size, total - start) for start in range(0, total, size))
