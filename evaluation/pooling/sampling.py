"""Seeded samples of topics and of deep pools.

A sample is the items with the lowest SHA-256 of the seed and their ids. It is therefore the same on every machine and
in every release, whatever order the items come in, and a larger sample holds the smaller.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from evaluation.merging import PAIR
from evaluation.pooling.static import depth_pool
from evaluation.pooling.tops import LabelledRuns, require_positive
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.qrels import UNJUDGED


class Stratum(NamedTuple):
    depth: int
    """It holds the documents whose best rank is at most this, and deeper than the stratum before."""
    rate: float
    """The share of them that is judged: above 0, at most 1."""


def lot(seed: int, *ids: str) -> bytes:
    """A key that sorts items into a seeded shuffle."""
    return hashlib.sha256(" ".join([str(seed), *ids]).encode()).digest()


def sample_topics(topics: Iterable[str], count: int, seed: int = 0) -> list[str]:
    """`count` of the topics, or all if there are fewer, in the order given."""
    require_positive(count)
    distinct = list(dict.fromkeys(topics))
    chosen = set(sorted(distinct, key=lambda topic: lot(seed, topic))[:count])
    return [topic for topic in distinct if topic in chosen]


def stratified_pool(
    runs: LabelledRuns, strata: Sequence[tuple[int, float]], topics: Collection[str] | None = None, *, seed: int = 0
) -> pl.DataFrame:
    """The whole pool to the last stratum's depth, with each pair's `stratum` (from 1) and whether it is `sampled`.

    Only sampled pairs are judged: the stratum's share of each topic's documents, rounded up. Keep the others too,
    because xinfAP and infNDCG weigh each judgment by how many went unjudged beside it.
    """
    depths, rates = [depth for depth, _ in strata], [float(rate) for _, rate in strata]
    if not strata or any(a >= b for a, b in pairwise([0, *depths])) or not all(0 < rate <= 1 for rate in rates):
        template = gettext_noop("Each stratum needs a greater depth than the last, and a rate above 0 and at most 1.")
        raise InputError(Problem("bad-strata", template))
    pool = depth_pool(runs, depths[-1], topics)
    position = pl.Series(depths).search_sorted(pool["best_rank"], side="left")
    lots = pl.Series([lot(seed, *pair) for pair in pool.select(PAIR).iter_rows()], dtype=pl.Binary)
    # Rounding first keeps 0.07 × 100 at 7, which floating point makes 7.000000000000001.
    quota = (pl.len().over("topic", "stratum") * pl.col("rate")).round(9).ceil().clip(1)
    return (
        pool.with_columns(stratum=position.cast(pl.Int64) + 1, rate=pl.Series(rates).gather(position), lot=lots)
        .with_columns(sampled=pl.col("lot").rank("ordinal").over("topic", "stratum") <= quota)
        .drop("rate", "lot")
    )


def sampled_qrels(pool: pl.DataFrame, grades: pl.DataFrame) -> pl.DataFrame:
    """What xinfAP needs: every pair of a stratified pool with its `stratum`, and its `grade` or -1.

    A grade for a pair outside the sample is left out, as it would bias the estimate.
    """
    graded = pool.join(grades.select(*PAIR, "grade"), on=PAIR, how="left", maintain_order="left")
    return graded.select(*PAIR, pl.when("sampled").then("grade").fill_null(UNJUDGED), "stratum")
