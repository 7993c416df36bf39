"""What differs between two sets of qrels: two versions of one, or a model's labels and people's."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from evaluation.agreement import Confusion
from evaluation.merging import PAIR
from evaluation.qrels import Qrels


@dataclass(frozen=True)
class QrelsChanges:
    changes: pl.DataFrame
    """`topic`, `document`, (`subtopic`,) `before` and `after` wherever they differ; null where it is not judged."""
    by_topic: pl.DataFrame
    """`topic`, `judged_before`, `judged_after`, `relevant_before`, `relevant_after`, `added`, `removed`, `regraded`."""
    confusion: Confusion
    """Over the pairs that both judge. The rows are the grades before."""
    topics_added: list[str]
    topics_removed: list[str]

    @property
    def totals(self) -> dict[str, int]:
        """The columns of `by_topic`, summed."""
        return self.by_topic.drop("topic").sum().row(0, named=True)


def compare_qrels(
    before: Qrels, after: Qrels, thresholds: tuple[int, int] = (1, 1), *, judged_grades: Collection[int] = ()
) -> QrelsChanges:
    """`thresholds` are the lowest relevant grades before and after. `judged_grades` are negative ones that count."""
    by_subtopic = ["subtopic" in qrels.frame.columns for qrels in (before, after)]
    key = [*PAIR, "subtopic"] if all(by_subtopic) else PAIR
    judged = (pl.col("grade") >= 0) | pl.col("grade").is_in(list(judged_grades))
    first, second = (
        qrels.frame.filter(judged).group_by(pl.col(key).cast(pl.String)).agg(pl.max("grade").cast(pl.Int64).alias(name))
        for name, qrels in (("before", before), ("after", after))
    )
    both = first.join(second, on=key, how="full", coalesce=True)
    old, new = pl.col("before"), pl.col("after")
    by_topic = both.group_by("topic").agg(
        judged_before=old.count(),
        judged_after=new.count(),
        relevant_before=(old >= thresholds[0]).sum(),
        relevant_after=(new >= thresholds[1]).sum(),
        added=old.null_count(),
        removed=new.null_count(),
        regraded=(old != new).sum(),
    )
    by_topic = by_topic.cast({pl.UInt32: pl.Int64}).sort("topic")
    shared = both.drop_nulls()
    return QrelsChanges(
        changes=both.filter(old.ne_missing(new)).sort(key),
        by_topic=by_topic,
        confusion=Confusion.of(shared["before"], shared["after"]),
        topics_added=by_topic.filter(judged_before=0)["topic"].to_list(),
        topics_removed=by_topic.filter(judged_after=0)["topic"].to_list(),
    )
