"""How the judging is going: progress, pace and the spread of grades, and how far the assessors agree."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from evaluation.agreement import Agreement, agreement, agreement_by_topic
from evaluation.merging import PAIR, disagreements
from tracks.models import Assessor, Track
from tracks.queries.judgments import LONGEST_SECONDS, Progress, progress_by_assessor, progress_by_topic
from tracks.queries.votes import adjudications, judgments_by, picked_assessors, picked_threshold

Row = dict[str, Any]


class Work:
    """A track's current judgments, read once for the tables by assessor and by topic."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.assessors = list(track.assessors.order_by("name"))
        self.judgments = judgments_by(track, self.assessors)

    def by_assessor(self) -> list[Row]:
        progress = progress_by_assessor(self.track)
        spread = self._spread(self.judgments, "assessor").rows_by_key("assessor", named=True, unique=True)
        return [
            {"id": each.pk, "name": each.name, "kind": each.kind, "on_duty": each.on_duty}
            | {"waiting": progress.get(each.pk, Progress()).waiting}
            | self._filled(spread.get(each.pk, {}))
            for each in self.assessors
        ]

    def by_topic(self, names: Collection[str] | None = None) -> list[Row]:
        """The topics that have a pool or a judgment. The judgments are those of `names`, by default the people's."""
        picked = [assessor.pk for assessor in picked_assessors(self.track, names)]
        judgments = self.judgments.filter(pl.col("assessor").is_in(picked))
        disputed = disagreements(judgments).join(adjudications(self.track), on=PAIR, how="anti")
        disputes = dict(disputed["topic"].value_counts().iter_rows())
        spread = self._spread(judgments, "topic").rows_by_key("topic", named=True, unique=True)
        pools = progress_by_topic(self.track).rows_by_key("topic", named=True, unique=True)
        return [
            {"topic": name, "title": title, "disagreements": disputes.get(name, 0)}
            | {column: pools.get(name, {}).get(column, 0) for column in ("pooled", "unjudged", "waiting")}
            | self._filled(spread.get(name, {}))
            for name, title in self.track.topics.filter(dropped=False).values_list("name", "title")
            if name in spread or (name in pools and names is None)
        ]

    def _spread(self, judgments: pl.DataFrame, key: str) -> pl.DataFrame:
        grade, seconds = pl.col("grade"), pl.col("seconds").filter(pl.col("seconds") <= LONGEST_SECONDS)
        return judgments.group_by(key).agg(
            *((grade == value).sum().alias(str(value)) for value in self.track.grade_values),
            judgments=pl.len(),
            cannot_judge=grade.null_count(),
            relevant_share=(grade >= self.track.relevant_from).mean(),
            median_seconds=seconds.median(),
        )

    def _filled(self, spread: Row) -> Row:
        return {
            **{column: spread.get(column, 0) for column in ("judgments", "cannot_judge")},
            **{column: spread.get(column) for column in ("relevant_share", "median_seconds")},
            "grades": {value: spread.get(str(value), 0) for value in self.track.grade_values},
        }


@dataclass
class Panel:
    """Some of a track's assessors, compared at a threshold."""

    track: Track
    assessors: list[Assessor]
    threshold: int
    judgments: pl.DataFrame

    @classmethod
    def of(cls, track: Track, names: Collection[str] | None = None, threshold: int | None = None) -> "Panel":
        """By default everyone but the models, at the track's threshold."""
        assessors = picked_assessors(track, names)
        graded = judgments_by(track, assessors).drop_nulls("grade")
        shared = graded.filter(pl.len().over(PAIR) > 1)
        return cls(track, assessors, picked_threshold(track, threshold), shared)

    @cached_property
    def agreement(self) -> Agreement:
        return agreement(self.judgments, self.threshold, self.track.grade_values)

    def overall(self) -> Row:
        found = self.agreement
        return {
            "assessors": self.assessors,
            "threshold": self.threshold,
            "shared": found.shared,
            "alpha": found.alpha,
            "same_grade": found.confusion.same_grade,
            "overlap": found.confusion.overlap(self.threshold),
            "confusion": found.confusion,
        }

    def pairs(self) -> list[Row]:
        """Each two who share a document. The rows of `confusion` are `assessor_a`'s grades."""
        by_id = {assessor.pk: assessor for assessor in self.assessors}
        return [
            row
            | {side: by_id[row[side]] for side in ("assessor_a", "assessor_b")}
            | {"confusion": self.agreement.confusions[row["assessor_a"], row["assessor_b"]]}
            for row in self.agreement.pairs.iter_rows(named=True)
        ]

    def topics(self) -> list[str]:
        """Those with a document graded twice, in the track's order."""
        shared = set(self.judgments["topic"].unique())
        return [name for name in self.track.topics.values_list("name", flat=True) if name in shared]

    def by_topic(self, topics: Sequence[str]) -> list[Row]:
        """For a page of `topics()`."""
        found = agreement_by_topic(self.judgments.filter(pl.col("topic").is_in(list(topics))), self.threshold)
        rows = {row["topic"]: row for row in found.iter_rows(named=True)}
        return [rows[topic] for topic in topics]
