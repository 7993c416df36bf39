"""Pools of the documents nearest the top, fixed before judging starts."""

import math
from collections.abc import Collection

import numpy as np
import polars as pl

from evaluation.pooling.tops import LabelledRuns, Tops, require_positive

PERSISTENCE = 0.8
# Weights are whole numbers, so that their sum does not depend on the order of the runs.
_TOP_WEIGHT = 2**44
_LAST_WEIGHTED_RANK = math.ceil(math.log(1 / _TOP_WEIGHT, PERSISTENCE))


def depth_pool(runs: LabelledRuns, depth: int, topics: Collection[str] | None = None) -> pl.DataFrame:
    """The union of each run's top `depth` documents."""
    return Tops(runs, depth, topics).pool()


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
    worth = (_TOP_WEIGHT * PERSISTENCE ** pl.Series(range(_LAST_WEIGHTED_RANK), dtype=pl.Float64)).cast(pl.Int64)
    tops = Tops(runs, max(budget + int(skipped), _LAST_WEIGHTED_RANK), topics, worth.to_numpy())
    candidates = tops.numbered(but=pooled)
    numbers = candidates["number"].to_numpy()
    chosen = (
        candidates.with_columns(weight=tops.weights[numbers], best_rank=tops.best_ranks()[numbers])
        .sort("weight", "best_rank", descending=[True, False], maintain_order=True)
        .filter(pl.int_range(pl.len()).over("topic") < budget)
        .select("number", reach=pl.max("best_rank").over("topic"))
    )
    reach = np.zeros(len(tops.pairs), np.int64)
    reach[chosen["number"].to_numpy()] = chosen["reach"].to_numpy()
    return tops.pool(reach)
