"""What differs between two sets of qrels: two versions of one, or a model's labels and people's."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from evaluation.agreement import Confusion
from evaluation.merging import PAIR
from evaluation.qrels import Qrels

_BEFORE, _AFTER, _DOCUMENTS = pl.col("before"), pl.col("after"), pl.col("documents")


@dataclass(frozen=True)
class Differences:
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


@dataclass(frozen=True)
class QrelsChanges(Differences):
    changes: pl.DataFrame
    """`topic`, `document`, (`subtopic`,) `before` and `after` wherever they differ; null where it is not judged."""


def compare_qrels(
    before: Qrels, after: Qrels, thresholds: tuple[int, int] = (1, 1), *, judged_grades: Collection[int] = ()
) -> QrelsChanges:
    """`thresholds` are the lowest relevant grades before and after. `judged_grades` are negative ones that count."""
    counts, changes = set_side_by_side(before, after, judged_grades)
    return QrelsChanges(**vars(differences(counts, thresholds)), changes=changes)


def set_side_by_side(before: Qrels, after: Qrels, judged_grades: Collection[int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """How many `documents` of each `topic` went from each grade `before` to each `after`, and the `changes`."""
    key = [*PAIR, "subtopic"] if all("subtopic" in qrels.grouped.rows for qrels in (before, after)) else PAIR

    def grades(qrels: Qrels, name: str) -> pl.DataFrame:
        judged = qrels.frame.filter((pl.col("grade") >= 0) | pl.col("grade").is_in(list(judged_grades)))
        rows = judged.select(pl.col(key).cast(pl.String), pl.col("grade").cast(pl.Int64).alias(name))
        return rows.group_by(key).max() if "subtopic" in judged else rows

    both = grades(before, "before").join(grades(after, "after"), on=key, how="full", coalesce=True)
    counts = both.group_by("topic", "before", "after").len("documents").cast({"documents": pl.Int64})
    return counts.sort("topic", "before", "after"), both.filter(_BEFORE.ne_missing(_AFTER)).sort(key)


def differences(counts: pl.DataFrame, thresholds: tuple[int, int]) -> Differences:
    """From the first frame of `set_side_by_side`."""
    which = {
        "judged_before": _BEFORE.is_not_null(),
        "judged_after": _AFTER.is_not_null(),
        "relevant_before": _BEFORE.ge(thresholds[0]),
        "relevant_after": _AFTER.ge(thresholds[1]),
        "added": _BEFORE.is_null(),
        "removed": _AFTER.is_null(),
        "regraded": _BEFORE != _AFTER,
    }
    each = counts.select("topic", **{name: _DOCUMENTS * holds for name, holds in which.items()})
    by_topic, shared = each.group_by("topic", maintain_order=True).sum(), counts.drop_nulls()
    return Differences(
        by_topic=by_topic,
        confusion=Confusion.of(shared["before"], shared["after"], times=shared["documents"].to_numpy()),
        topics_added=by_topic.filter(judged_before=0)["topic"].to_list(),
        topics_removed=by_topic.filter(judged_after=0)["topic"].to_list(),
    )
