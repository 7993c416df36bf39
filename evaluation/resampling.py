"""Randomisation tests and the bootstrap, on a plain array with a row for each run and a column for each topic.

The same seed gives the same answer. Work is done in blocks, so memory grows with the answer and not with the draws.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

DRAWS = 10_000
MOST_SHUFFLED = 500_000_000
"""Tukey's test moves at most this many scores (runs × topics × draws), which takes about a second."""
MOST_SHUFFLED_AFRESH = 50_000_000
"""Past this, it shuffles once for every `_TURNS` draws."""
_TURNS = 100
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
    for octets in _octets(topics, 2**topics if exact else draws, exact, seed, max(64, _BLOCK // max(topics, 8 * runs))):
        flipped = shares @ np.unpackbits(octets, axis=1, count=topics, bitorder="little").astype(float).T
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


def paired_randomisation(first: np.ndarray, second: np.ndarray, *, draws: int = DRAWS, seed: int = 0) -> float:
    """The p-value that `randomisation` gives two runs, many times sooner.

    The sums over each eight topics are worked out for all 256 flips, and a draw then looks them up.
    """
    topics, noise = len(first), max(tolerance(first), tolerance(second))
    exact, lead = topics < draws.bit_length(), first.mean() - second.mean()
    if abs(lead) <= 2 * noise:
        return 1.0
    shares = np.sign(lead) * (first - second) / topics
    # By Hoeffding's inequality, a draw gets this far less than once in 1e17.
    if not exact and lead**2 > 81 * np.square(shares).sum():
        return 1 / (draws + 1)
    flips = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little")
    sums = np.einsum("gt,tf->gf", np.pad(shares, (0, -topics % 8)).reshape(-1, 8), flips.astype(float))
    starts, count = 256 * np.arange(len(sums)), 0
    for octets in _octets(topics, 2**topics if exact else draws, exact, seed, _BLOCK // 32 // len(sums)):
        flipped = sums.take(octets[:, : len(sums)] + starts, mode="clip").sum(axis=1)
        count += int(np.count_nonzero(flipped <= noise) + np.count_nonzero(abs(lead) - flipped <= noise))
    return count / 2**topics if exact else (count + 1) / (draws + 1)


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
    for sums in (_shuffled_sums if rows.size * draws <= MOST_SHUFFLED_AFRESH else _turned_sums)(rows, draws, rng):
        if rest:
            sums += rng.normal(scale=rest, size=sums.shape)
        ranges.append(np.ptp(sums, axis=1) / topics)
    means = values.mean(axis=1)
    gaps = np.abs(np.subtract.outer(means, means)) - tolerance(values)
    reached = draws - np.searchsorted(np.sort(np.concatenate(ranges)), gaps, side="left")
    return np.asarray((reached + 1) / (draws + 1))


def _shuffled_sums(rows: np.ndarray, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Blocks of draws. A draw is each run's sum over the topics, which are the `rows`."""
    for size in _blocks(draws, _BLOCK // 8 // rows.size):
        shape = (size, *rows.shape)
        yield rng.permuted(np.broadcast_to(rows, shape), axis=2, out=np.empty(shape)).sum(axis=1)


def _turned_sums(rows: np.ndarray, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """As `_shuffled_sums`, but draws share a shuffle, and each turns every topic's ring of scores by a random step.

    A shuffle that is turned is still a uniform shuffle, and a turn costs only a copy.
    """
    topics, runs = rows.shape
    for shared in _blocks(draws, _TURNS):
        ring = np.tile(rng.permuted(rows, axis=1), 2).ravel()
        turned = np.lib.stride_tricks.sliding_window_view(ring, runs)
        for size in _blocks(shared, _BLOCK // 8 // rows.size):
            starts = rng.integers(runs, size=(size, topics)) + 2 * runs * np.arange(topics)
            yield np.einsum("dtr->dr", turned[starts])


def topic_samples(topics: int, draws: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of bootstrap samples. A row holds each topic's share of one sample, so it adds up to 1."""
    rng = np.random.default_rng(seed)
    for size in _blocks(draws, _BLOCK // topics):
        drawn = rng.integers(topics, size=(size, topics)) + topics * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * topics).reshape(size, topics) / topics


def _octets(topics: int, count: int, exact: bool, seed: int, block: int) -> Iterator[np.ndarray]:
    """Blocks of flips. A row has a bit for each topic, the lowest first."""
    # Whole words of the generator's own stream, so that a pair's p-value does not depend on the size of the blocks.
    stream = np.random.PCG64(seed)
    words, done = -(-topics // 64), 0
    for size in _blocks(count, block):
        bits = np.arange(done, done + size) if exact else stream.random_raw(size * words)
        yield np.asarray(bits).astype("<u8", copy=False).view(np.uint8).reshape(size, -1)
        done += size


def _blocks(total: int, size: int) -> Iterator[int]:
    size = max(size, 1)
    return (min(size, total - start) for start in range(0, total, size))
