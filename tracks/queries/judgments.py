"""The judgments themselves: all of them as a frame, a page of them, and their pace."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Exists, F, Func, OuterRef, QuerySet, Subquery, TextField

from tracks.models import Assessor, AssessorTally, Judgment, PoolItem, Topic, Track
from tracks.queries.progress import count_judgments, tallied_topics

USUAL_SECONDS = 60
"""The time for one document, until the track's own assessors have shown theirs."""
TIMED = 200


class _JsonList(Func):
    """An aggregate, as text."""

    function, contains_aggregate, output_field = "json_group_array", True, TextField()

    def get_group_by_cols(self) -> list[Any]:
        return []

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="json_agg(%(expressions)s)::text")


def frame_by_topic(rows: QuerySet, topics: QuerySet[Topic], **columns: type[pl.DataType]) -> pl.DataFrame:
    """The rows of these topics: `topic` (its name), and columns of whole numbers and strings.

    The database packs each topic's columns as JSON, which is several times as fast as a Python tuple for each row.
    """
    lists = {f"all_{name}": _JsonList(F(name)) for name in columns}
    packed = rows.filter(topic__in=topics).order_by().values_list("topic").annotate(**lists)
    found = []
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        cursor.execute(*packed.query.sql_with_params())
        found = cursor.fetchall()
    names = dict(topics.values_list("pk", "name"))
    schema = dict.fromkeys(["topic", *columns], pl.String)
    frame = pl.DataFrame([(names[topic], *texts) for topic, *texts in found], schema, orient="row")
    frame = frame.with_columns(pl.col(name).str.json_decode(pl.List(kind)) for name, kind in columns.items())
    return frame.explode(*columns)


def pairs_of(items: QuerySet[PoolItem], topics: QuerySet[Topic]) -> pl.DataFrame:
    return frame_by_topic(items, topics, document=pl.String)


def current_judgments(track: Track, assessors: Collection[int] | None = None) -> pl.DataFrame:
    """Those not superseded: `id`, `topic` (its name), `document`, `assessor` (its id), `grade` and `topic_revision`.

    A null grade is "cannot be judged". Dropped topics are included, and by default so are models' labels.
    """
    numbers = dict.fromkeys(["id", "assessor", "grade", "topic_revision", "supersedes"], pl.Int64)
    rows, topics = Judgment.objects.all(), track.topics.all()
    if assessors is not None:
        # Adding 0 keeps the database on the index by topic, which needs no sorting.
        rows = rows.alias(by=F("assessor") + 0).filter(by__in=assessors)
    every = frame_by_topic(rows, topics, document=pl.String, **numbers)
    current = every.filter(~pl.col("id").is_in(every["supersedes"].drop_nulls().implode()))
    return current.select("id", "topic", "document", "assessor", "grade", "topic_revision")


@dataclass
class JudgmentList:
    """Judgments in the order in which they were stored, for a paginator. They are counted from the tallies."""

    track: Track
    assessors: QuerySet[Assessor]
    topic: str | None = None
    superseded: bool = False
    after: int | None = None
    """The id of the last row of the page before, which spares reading all that come earlier."""
    from_end: bool = False
    """The page that is wanted is the last one."""
    last: int = field(default=0, init=False)
    """The id of the last row that was sliced out."""

    def __len__(self) -> int:
        which = {} if self.topic is None else {"topic__name": self.topic}
        return count_judgments(self.track, superseded=self.superseded, assessor__in=self.assessors, **which)

    def __getitem__(self, rows: slice) -> list[Judgment]:
        first = Subquery(Judgment.objects.filter(assessor=OuterRef("pk")).order_by("pk").values("pk")[:1])
        starts = {assessor: start for assessor, start in self.assessors.values_list("pk", first) if start}
        # Adding 0 to a column keeps the database off its index: here, from reading and sorting all that they judged.
        found: QuerySet[Any] = Judgment.objects.alias(by=F("assessor") + 0).filter(by__in=starts)
        place: Any = F("pk")
        if self.topic is not None:
            found, place = found.filter(topic__in=tallied_topics(self.track).filter(name=self.topic)), place + 0
        elif len(starts) == 1:
            found = Judgment.objects.filter(assessor=min(starts))
        if not self.superseded:
            found = found.exclude(Exists(Judgment.objects.filter(supersedes=OuterRef("pk"))))
        # Other tracks' judgments may come first by the million.
        found = found.alias(place=place).filter(place__gte=max(min(starts.values(), default=0), (self.after or 0) + 1))
        wanted = rows if self.after is None and not self.from_end else slice(rows.stop - rows.start)
        ids = list(found.order_by("-place" if self.from_end else "place").values_list("pk", flat=True)[wanted])
        own = [each.name for each in Judgment._meta.concrete_fields]
        page = Judgment.objects.filter(pk__in=ids).select_related("topic", "assessor").order_by("pk")
        judgments = list(page.only(*own, "topic__name", "assessor__name", "assessor__kind"))
        self.last = judgments[-1].pk if judgments else 0
        return judgments


def seconds_per_document(judgments: QuerySet[Judgment]) -> float:
    """The pace of the latest of these judgments. Imported ones have no time."""
    timed = judgments.filter(seconds__isnull=False, seconds__lte=AssessorTally.LONGEST_SECONDS, number=1)
    times: list[Any] = list(timed.order_by("-pk").values_list("seconds", flat=True)[:TIMED])
    return float(sum(times) / len(times)) if len(times) >= 5 else USUAL_SECONDS
