"""What has been judged, and how much is left."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Avg, Count, Exists, IntegerField, OuterRef, QuerySet, Subquery, Value

from tracks.models import AdaptivePlan, Assessor, Assignment, Judgment, PoolItem, Topic, Track, WaitingItem

USUAL_SECONDS = 60
"""The time for one document, until the track's own assessors have shown theirs."""
LONGEST_SECONDS = 600
"""A document that was in view for longer was left open, and says nothing of pace."""


def frame_of(rows: QuerySet, **columns: type[pl.DataType]) -> pl.DataFrame:
    """A `values_list` of plain numbers and strings, fetched in batches and with no model instance made."""
    schema = pl.Schema(columns)
    frames = [schema.to_frame()]
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while batch := cursor.fetchmany(100_000):
            frames.append(pl.DataFrame(batch, schema, orient="row"))
    return pl.concat(frames, rechunk=True)


def pairs_of(items: QuerySet[PoolItem] | QuerySet[WaitingItem]) -> pl.DataFrame:
    return frame_of(items.values_list("topic__name", "document"), topic=pl.String, document=pl.String)


def current_judgments(track: Track, topic: Topic | None = None) -> pl.DataFrame:
    """Those not superseded: `id`, `topic` (its name), `document`, `assessor` (its id), `grade`, `topic_revision` and
    `seconds`. A null grade is "cannot be judged". Models' labels and dropped topics are included.
    """
    numbers = dict.fromkeys(["assessor", "grade", "topic_revision", "supersedes"], pl.Int64)
    columns = {"id": pl.Int64, "topic": pl.String, "document": pl.String, **numbers, "seconds": pl.Float64}
    fields = ["topic__name" if column == "topic" else column for column in columns]
    rows = Judgment.objects.filter(topic__track=track) if topic is None else topic.judgments.all()
    every = frame_of(rows.values_list(*fields), **columns)
    return every.filter(~pl.col("id").is_in(every["supersedes"].drop_nulls().implode())).drop("supersedes").sort("id")


def unjudged_items() -> QuerySet[PoolItem]:
    """Pooled pairs that no person has judged, here or elsewhere."""
    judged = Judgment.objects.filter(topic=OuterRef("topic"), document=OuterRef("document"))
    return PoolItem.objects.filter(~Exists(judged.exclude(assessor__kind=Assessor.Kind.MODEL)))


@dataclass
class Progress:
    judged: int = 0
    waiting: int = 0

    @property
    def total(self) -> int:
        return self.judged + self.waiting


def with_progress(assignments: QuerySet[Assignment]) -> QuerySet[Any]:
    """Annotated with the pairs `judged` and `waiting`. Each count reads one range of an index."""
    same = {"assessor": OuterRef("assessor"), "topic": OuterRef("topic")}
    return assignments.annotate(
        judged=count_of(Judgment.objects.filter(**same, number=1)), waiting=count_of(WaitingItem.objects.filter(**same))
    )


def progress_by_assignment(assignments: QuerySet[Assignment]) -> dict[tuple[int, int], Progress]:
    """By the ids of assessor and topic."""
    rows = with_progress(assignments).values_list("assessor", "topic", "judged", "waiting")
    return {(assessor, topic): Progress(judged, waiting) for assessor, topic, judged, waiting in rows}


def progress_by_assessor(track: Track) -> dict[int, Progress]:
    """Pairs judged and waiting, by the assessor's id. Nothing waits in a dropped topic."""
    judged = Judgment.objects.filter(assessor=OuterRef("pk"), number=1)
    waiting = WaitingItem.objects.filter(assessor=OuterRef("pk"), topic__dropped=False)
    rows = track.assessors.values_list("pk", count_of(judged), count_of(waiting))
    return {assessor: Progress(*counts) for assessor, *counts in rows}


def progress_by_topic(track: Track) -> pl.DataFrame:
    """For each pooled topic: `topic`, `title`, `dropped`, `pooled`, `unjudged` (by any person), `waiting` (once for
    each person who has yet to judge a pair), `assessors` (people who have all of it) and `to_come` (adaptively).
    """
    here = {"topic": OuterRef("pk")}
    counts = {
        "pooled": PoolItem.objects.filter(**here),
        "unjudged": unjudged_items().filter(**here),
        "waiting": WaitingItem.objects.filter(**here).exclude(assessor__kind=Assessor.Kind.MODEL),
        "assessors": Assignment.objects.filter(**here, ended_at=None, seat__isnull=False),
    }
    topics = track.topics.filter(Exists(PoolItem.objects.filter(**here)))
    rows = topics.values_list("name", "title", "dropped", *map(count_of, counts.values()), "adaptive_plan__to_come")
    numbers = dict.fromkeys([*counts, "to_come"], pl.Int64)
    return pl.DataFrame(
        list(rows), {"topic": pl.String, "title": pl.String, "dropped": pl.Boolean, **numbers}, orient="row"
    ).fill_null(0)


def documents_to_come(track: Track) -> dict[int, int]:
    """What adaptive judging will still add, by the topic's id."""
    return dict(AdaptivePlan.objects.filter(topic__track=track).values_list("topic", "to_come"))


def growing_topics(track: Track) -> set[str]:
    """The names of those to which adaptive judging will still add."""
    return set(AdaptivePlan.objects.filter(topic__track=track).values_list("topic__name", flat=True))


def seconds_per_document(judgments: QuerySet[Judgment]) -> float:
    """The pace of the latest of these judgments."""
    timed = judgments.filter(seconds__lte=LONGEST_SECONDS, number=1).order_by("-pk")[:200]
    pace = timed.aggregate(mean=Avg("seconds"), count=Count("seconds"))
    return float(pace["mean"]) if pace["count"] >= 5 else USUAL_SECONDS


class count_of(Subquery):
    """The number of rows of a correlated query."""

    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()

    def __init__(self, rows: QuerySet) -> None:
        super().__init__(rows.order_by().values_list(Value(1)))
