"""An assessor's work, in the order in which it is offered."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Left

from tracks.access.judging import free_topics, open_assignments
from tracks.access.standing import Standing
from tracks.models import Assessor, AssessorTally, Assignment, Collection, Document, Judgment, PoolItem, Topic
from tracks.prepared import prepared
from tracks.queries.documents import current_batches
from tracks.queries.progress import count_of, documents_to_come, with_progress
from tracks.queries.waiting import next_document, waiting_documents


@dataclass
class Entry:
    """A document on an assessor's list."""

    document: str
    judgment: dict[str, Any] | None = None
    """The `grade`, `key` and `note` of the assessor's own."""
    supersedes: str | None = None
    """The key of their judgment on an earlier wording, if they are to judge it again."""
    postponed: bool = False
    label: str = ""
    """The title or first words of a judged document, to know it again by."""


@dataclass
class TopicProgress:
    topic: str
    title: str
    judged: int
    left: int
    assigned: bool


def next_pair(who: Standing, assessor: Assessor | None, topic: str = "") -> tuple[Topic, str] | None:
    """The first waiting pair or, for an organiser with none, the first of a free topic."""
    if assessor:
        for assignment in _first_of_topic(assessor.pk, topic) if topic else _first(assessor.pk):
            if (document := next_document(assignment)) is not None:
                return assignment.topic, document
    unjudged = _left_in_free_topics(assessor)
    free = _perhaps_unfinished(who, assessor).filter(Exists(unjudged.filter(topic=OuterRef("pk"))))
    for found in (free.filter(name=topic) if topic else free)[:1]:
        return next(((found, left.document) for left in unjudged.filter(topic=found)[:1]), None)
    return None


def _in_order(assessor: int) -> QuerySet[Assignment]:
    unfinished = Assignment.objects.filter(assessor=assessor, waiting__gt=0, topic__dropped=False)
    return unfinished.select_related("topic").order_by("topic_id")


@prepared
def _first(assessor: int) -> QuerySet[Assignment]:
    return _in_order(assessor)[:1]


@prepared
def _first_of_topic(assessor: int, topic: str) -> QuerySet[Assignment]:
    return _in_order(assessor).filter(topic__name=topic)[:1]


def worklist(
    collection: Collection | None, assessor: Assessor | None, topic: Topic, assignment: Assignment | None
) -> list[Entry]:
    """The documents judged, in the order in which they were, and then those that wait."""
    # Waiting ones are read first: one judged in between then shows as judged, instead of not at all.
    if assignment:
        later = set(assignment.postponed)
        waiting = [Entry(document, postponed=document in later) for document in waiting_documents(assignment)]
    else:
        waiting = [Entry(item.document) for item in _left_in_free_topics(assessor).filter(topic=topic)]
    judgments = topic.judgments.filter(assessor=assessor, document__in=topic.pool.values("document")).order_by("pk")
    labels = _labels(collection, topic.judgments.filter(assessor=assessor))
    columns = ("document", "grade", "key", "note", "topic_revision")
    last = {document: rest for document, *rest in judgments.values_list(*columns)}
    judged, left = [], {entry.document: entry for entry in waiting}
    for document, (grade, key, note, revision) in last.items():
        if document in left and revision < topic.judge_from_revision:
            left[document].supersedes = key
        else:
            left.pop(document, None)
            judged.append(Entry(document, {"grade": grade, "key": key, "note": note}, label=labels.get(document, "")))
    return [*judged, *left.values()]


def own_topics(who: Standing, assessor: Assessor | None) -> list[TopicProgress]:
    """The assessor's topics, and then the unfinished ones that an organiser could take."""
    to_come, topics = documents_to_come(who.track), {}
    theirs = with_progress(open_assignments(assessor)).order_by("topic_id")
    for pk, name, title, seat, judged, left in theirs.values_list(
        "topic", "topic__name", "topic__title", "seat", "judged", "waiting"
    ):
        topics[pk] = TopicProgress(name, title, judged, left + (to_come.get(pk, 0) if seat else 0), True)
    unjudged = count_of(_left_in_free_topics(assessor).filter(topic=OuterRef("pk")))
    count = Case(When(Exists(_sparing(assessor)), unjudged), default="tally__pooled")
    for pk, name, title, left in _perhaps_unfinished(who, assessor).values_list("pk", "name", "title", count):
        if left:
            topics[pk] = TopicProgress(name, title, 0, left + to_come.get(pk, 0), False)
    return list(topics.values())


def _labels(collection: Collection | None, judgments: QuerySet[Judgment]) -> dict[str, str]:
    if collection is None:
        return {}
    texts = Document.objects.filter(batch__in=current_batches(collection), name__in=judgments.values("document"))
    rows = texts.order_by("batch__version").values_list("name", Left("title", 80), Left("text", 80), "html")
    return {name: title or ("" if html else text) for name, title, text, html in rows}


def _sparing(assessor: Assessor | None) -> QuerySet[AssessorTally]:
    """For a query of topics: the tallies of those whose judgments `_left_in_free_topics` leaves out."""
    whose = Q(assessor=assessor.pk if assessor else 0)
    if not (assessor and assessor.kind == Assessor.Kind.MODEL):
        whose |= Q(assessor__assignments__topic=OuterRef("pk"), assessor__assignments__seat=1)
    return AssessorTally.objects.filter(whose, topic=OuterRef("pk"))


def _perhaps_unfinished(who: Standing, assessor: Assessor | None) -> QuerySet[Topic]:
    """The free topics, but for those whose tallies show that nothing is left."""
    whole = _sparing(assessor).filter(judged=OuterRef("tally__pooled") + OuterRef("tally__outside"))
    return free_topics(who, assessor).exclude(Exists(whole), judge_from_revision=1)


def _left_in_free_topics(assessor: Assessor | None) -> QuerySet[PoolItem]:
    """What would wait for this assessor on taking a free topic, and with it its first seat."""
    same_pair = {"topic": OuterRef("topic"), "document": OuterRef("document")}
    judged = Judgment.objects.filter(**same_pair, topic_revision__gte=OuterRef("topic__judge_from_revision"))
    items = PoolItem.objects.order_by("lot", "document")
    if assessor:
        items = items.filter(~Exists(judged.filter(assessor=assessor)))
        if assessor.kind == Assessor.Kind.MODEL:
            return items
    return items.filter(
        ~Exists(judged.filter(assessor__assignments__topic=OuterRef("topic"), assessor__assignments__seat=1))
    )
