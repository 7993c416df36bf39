"""How large a depth pool would be, for every choice that an organiser could make."""

from collections import Counter
from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from evaluation.merging import PAIR
from evaluation.pooling.tops import LabelledRuns, read_tops, without


def pool_sizes(
    runs: LabelledRuns,
    max_depth: int,
    topics: Collection[str] | None = None,
    *,
    pooled: pl.DataFrame | None = None,
    with_text: Callable[[list[str]], Collection[str]] | None = None,
) -> pl.DataFrame:
    """The pool's `size` for each `runs_per_team` and each `depth` up to `max_depth`, from one reading of the runs.

    Labels are teams, and each team's runs come in order of priority. The pairs in `pooled` are not counted.
    `with_text` is asked once which of a list of documents have text, and adds the column `without_text`.
    """
    tops = read_tops(runs, max_depth, topics)
    seen: Counter[str] = Counter()
    priorities = []
    for team in tops.labels:
        priorities.append(seen[team])
        seen[team] += 1
    most = max(seen.values(), default=0)

    # Each further run of a team can only lift a pair: it leaves the count of its old best rank for that of its new one.
    frame = without(tops.frame, pooled)
    same_pair = pl.all_horizontal(pl.col(PAIR) == pl.col(PAIR).shift())
    lifts = (
        frame.with_columns(priority=pl.Series(priorities, dtype=pl.Int64).gather(frame["run"]))
        .group_by(*PAIR, "priority")
        .agg(pl.min("rank"))
        .sort(*PAIR, "priority")
        .with_columns(pl.col("rank").cum_min().over(PAIR))
        .with_columns(before=pl.when(same_pair).then(pl.col("rank").shift()).otherwise(max_depth + 1))
    )

    def count(lifts: pl.DataFrame) -> np.ndarray:
        changes = np.zeros((most, max_depth + 2), dtype=np.int64)
        for column, change in (("rank", 1), ("before", -1)):
            np.add.at(changes, (lifts["priority"].to_numpy(), lifts[column].to_numpy()), change)
        return changes[:, 1:-1].cumsum(axis=0).cumsum(axis=1).ravel()

    runs_per_team, depth = np.indices((most, max_depth)).reshape(2, -1) + 1
    sizes = {"runs_per_team": runs_per_team, "depth": depth, "size": count(lifts)}
    if with_text:
        readable = pl.Series(list(with_text(lifts["document"].unique().to_list())), dtype=pl.String)
        sizes["without_text"] = count(lifts.filter(~pl.col("document").is_in(readable.implode())))
    return pl.DataFrame(sizes)
