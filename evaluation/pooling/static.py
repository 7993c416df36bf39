"""Pools of the documents nearest the top, fixed before judging starts."""

import math
from collections.abc import Collection

import polars as pl

from evaluation.merging import PAIR
from evaluation.pooling.tops import LabelledRuns, Tops, read_tops, require_positive, without

PERSISTENCE = 0.8
# Weights are whole numbers, so that their sum does not depend on the order of the runs.
_TOP_WEIGHT = 2**44
_LAST_WEIGHTED_RANK = math.ceil(math.log(1 / _TOP_WEIGHT, PERSISTENCE))


def depth_pool(runs: LabelledRuns, depth: int, topics: Collection[str] | None = None) -> pl.DataFrame:
    """The union of each run's top `depth` documents."""
    return read_tops(runs, depth, topics).pool()


def budget_pool(
    runs: LabelledRuns, budget: int, topics: Collection[str] | None = None, *, pooled: pl.DataFrame | None = None
) -> pl.DataFrame:
    """For each topic, the `budget` documents with the highest sum over runs of (1 - p)·p^(rank - 1), p = 0.8.

    Ties go to the better rank, then to the lower id, so a larger budget only adds documents. The pairs in `pooled`
    are left out and cost nothing. A document's `sources` are the runs that hold it no deeper than the deepest
    `best_rank` of its topic's pool: a run that has it 900th did not bring it.
    """
    require_positive(budget)
    skipped = 0 if pooled is None or pooled.is_empty() else pooled.group_by("topic").len()["len"].to_numpy().max()
    tops = read_tops(runs, max(budget + int(skipped), _LAST_WEIGHTED_RANK), topics)
    candidates = without(tops.frame, pooled)
    weight = (_TOP_WEIGHT * PERSISTENCE ** (pl.col("rank").cast(pl.Float64) - 1)).cast(pl.Int64)
    chosen = (
        candidates.group_by(PAIR)
        .agg(weight=weight.sum(), best_rank=pl.min("rank"))
        .sort("weight", "best_rank", "document", descending=[True, False, False])
        .filter(pl.int_range(pl.len()).over("topic") < budget)
        .select(*PAIR, reach=pl.max("best_rank").over("topic"))
    )
    return Tops(candidates.join(chosen, on=PAIR).filter(pl.col("rank") <= pl.col("reach")), tops.labels).pool()
