"""How much is pooled, judged and left, from the tallies."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce

from tracks.models import AdaptivePlan, Assessor, AssessorTally, Assignment, Topic, Track


class count_of(Subquery):
    """The number of rows of a correlated query."""

    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()

    def __init__(self, rows: QuerySet) -> None:
        super().__init__(rows.order_by().values_list(Value(1)))


class sum_of(Subquery):
    """The sum of one field over the rows of a correlated query."""

    template = "(SELECT COALESCE(SUM(amount), 0) FROM (%(subquery)s) summed)"
    output_field = IntegerField()

    def __init__(self, rows: QuerySet, field: str) -> None:
        super().__init__(rows.order_by().values(amount=F(field)))


@dataclass
class Progress:
    judged: int = 0
    waiting: int = 0

    @property
    def total(self) -> int:
        return self.judged + self.waiting


@dataclass
class PoolProgress:
    """Of the pooled topics that are not dropped, as in `progress_by_topic`."""

    topics: int
    pooled: int
    unjudged: int
    waiting: int
    to_come: int


def pool_progress(track: Track) -> PoolProgress:
    counts = track.topic_tallies.filter(pooled__gt=0, topic__dropped=False).aggregate(
        topics=Count("pk"),
        items=Sum("pooled", default=0),
        left=Sum("unjudged", default=0),
        to_come=Sum("topic__adaptive_plan__to_come", default=0),
    )
    lists = _peoples_lists().filter(assessor__track=track, topic__dropped=False)
    waiting = lists.aggregate(all=Sum("waiting", default=0))["all"]
    return PoolProgress(counts["topics"], counts["items"], counts["left"], waiting, counts["to_come"])


def count_pooled(track: Track) -> int:
    """With the dropped topics."""
    return int(track.topic_tallies.aggregate(all=Sum("pooled", default=0))["all"])


def count_judgments(track: Track, *, superseded: bool = False, **which: Any) -> int:
    """With models' labels and dropped topics. `which` are lookups through `assessor` and `topic`."""
    counted = F("judged") + F("superseded") if superseded else F("judged")
    tallies = AssessorTally.objects.filter(assessor__track=track, **which)
    return int(tallies.aggregate(all=Sum(counted, default=0))["all"])


def with_progress(assignments: QuerySet[Assignment]) -> QuerySet[Any]:
    """Annotated with the pairs `judged`."""
    tally = AssessorTally.objects.filter(assessor=OuterRef("assessor"), topic=OuterRef("topic"))
    return assignments.annotate(judged=sum_of(tally, "judged"))


def waiting_for_assessor() -> sum_of:
    """An annotation for assessors. Nothing waits in a dropped topic."""
    return sum_of(Assignment.objects.filter(assessor=OuterRef("pk"), waiting__gt=0, topic__dropped=False), "waiting")


def progress_by_assessor(track: Track) -> dict[int, Progress]:
    """By the assessor's id."""
    judged = sum_of(AssessorTally.objects.filter(assessor=OuterRef("pk")), "judged")
    rows = track.assessors.values_list("pk", judged, waiting_for_assessor())
    return {assessor: Progress(*counts) for assessor, *counts in rows}


def tallied_topics(track: Track) -> QuerySet[Topic]:
    """Those with a pool or a judgment. They are found from their tallies, since there may be few among very many."""
    return Topic.objects.filter(tally__track=track)


def progress_by_topic(topics: QuerySet[Topic]) -> QuerySet[Any]:
    """Dicts of `id`, `topic`, `title`, `dropped`, `pooled`, `unjudged` (by any person), `waiting` (once for each
    person who has yet to judge a pair), `assessors` (people who have all of it) and `to_come` (adaptively).
    """
    here = {"topic": OuterRef("pk")}
    return topics.values(
        "id",
        "title",
        "dropped",
        topic=F("name"),
        pooled=F("tally__pooled"),
        unjudged=F("tally__unjudged"),
        waiting=sum_of(_peoples_lists().filter(**here), "waiting"),
        assessors=count_of(Assignment.objects.filter(**here, ended_at=None, seat__isnull=False)),
        to_come=Coalesce("adaptive_plan__to_come", 0),
    )


def progress_of_pool(track: Track) -> QuerySet[Any]:
    """`progress_by_topic` for every pooled topic, dropped or not."""
    return progress_by_topic(tallied_topics(track).filter(tally__pooled__gt=0))


def count_short_of_assessors(track: Track) -> int:
    """The topics that have too few, and are not done with."""
    short = progress_of_pool(track).filter(dropped=False, assessors__lt=track.assessors_per_pair)
    return short.filter(Q(unjudged__gt=0) | Q(assessors__gt=0)).count()


def documents_to_come(track: Track) -> dict[int, int]:
    """What adaptive judging will still add, by the topic's id."""
    return dict(AdaptivePlan.objects.filter(extension__track=track).values_list("topic", "to_come"))


def growing_topics(track: Track) -> set[str]:
    """The names of those to which adaptive judging will still add."""
    return set(AdaptivePlan.objects.filter(extension__track=track).values_list("topic__name", flat=True))


def _peoples_lists() -> QuerySet[Assignment]:
    return Assignment.objects.filter(waiting__gt=0).exclude(assessor__kind=Assessor.Kind.MODEL)
