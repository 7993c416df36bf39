"""An assessor's work, in the order in which it is offered."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from tracks.access.judging import free_topics, open_assignments
from tracks.access.standing import Standing
from tracks.models import Assessor, Assignment, Collection, Document, Judgment, PoolItem, Topic, WaitingItem
from tracks.prepared import prepared
from tracks.queries.documents import current_batches
from tracks.queries.judgments import count_of, documents_to_come, progress_by_assignment


@dataclass
class Entry:
    """A document on an assessor's list."""

    document: str
    judgment: dict[str, Any] | None = None
    """The `grade`, `key` and `note` of the assessor's own."""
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
    if assessor and (item := _first_of_topic.first(assessor.pk, topic) if topic else _first.first(assessor.pk)):
        return item.topic, item.document
    unjudged = _left_in_free_topics(assessor)
    free = free_topics(who, assessor).filter(Exists(unjudged.filter(topic=OuterRef("pk"))))
    for found in (free.filter(name=topic) if topic else free)[:1]:
        return next(((found, left.document) for left in unjudged.filter(topic=found)[:1]), None)
    return None


def _in_order(assessor: int) -> QuerySet[WaitingItem]:
    waiting = WaitingItem.objects.filter(assessor=assessor, topic__dropped=False).select_related("topic")
    return waiting.order_by("topic_id", "position", "document")


@prepared
def _first(assessor: int) -> QuerySet[WaitingItem]:
    return _in_order(assessor)[:1]


@prepared
def _first_of_topic(assessor: int, topic: str) -> QuerySet[WaitingItem]:
    return _in_order(assessor).filter(topic__name=topic)[:1]


def worklist(
    collection: Collection | None, assessor: Assessor | None, topic: Topic, assignment: Assignment | None
) -> list[Entry]:
    """The documents judged, in the order in which they were, and then those that wait."""
    # Waiting ones are read first: one judged in between then shows as judged, instead of not at all.
    if assignment:
        rows = (
            topic.waiting.filter(assessor=assessor).order_by("position", "document").values_list("document", "position")
        )
        waiting = [Entry(document, postponed=position >= WaitingItem.POSTPONED) for document, position in rows]
    else:
        waiting = [Entry(item.document) for item in _left_in_free_topics(assessor).filter(topic=topic)]
    judgments = topic.judgments.filter(assessor=assessor, document__in=topic.pool.values("document")).order_by("pk")
    labels = _labels(collection, topic.judgments.filter(assessor=assessor))
    judged = {
        document: Entry(document, {"grade": grade, "key": key, "note": note}, label=labels.get(document, ""))
        for document, grade, key, note in judgments.values_list("document", "grade", "key", "note")
    }
    return [*judged.values(), *(entry for entry in waiting if entry.document not in judged)]


def own_topics(who: Standing, assessor: Assessor | None) -> list[TopicProgress]:
    """The assessor's topics, and then the unfinished ones that an organiser could take."""
    assignments, to_come = open_assignments(assessor), documents_to_come(who.track)
    progress = progress_by_assignment(assignments)
    topics = {}
    for assignment in assignments.select_related("topic").order_by("topic_id"):
        topic = assignment.topic
        if done := progress.get((assignment.assessor_id, topic.pk)):
            left = done.waiting + (to_come.get(topic.pk, 0) if assignment.seat else 0)
            topics[topic.pk] = TopicProgress(topic.name, topic.title, done.judged, left, True)
    unjudged = count_of(_left_in_free_topics(assessor).filter(topic=OuterRef("pk")))
    for pk, name, title, left in free_topics(who, assessor).values_list("pk", "name", "title", unjudged):
        if left:
            topics[pk] = TopicProgress(name, title, 0, left + to_come.get(pk, 0), False)
    return list(topics.values())


def _labels(collection: Collection | None, judgments: QuerySet[Judgment]) -> dict[str, str]:
    if collection is None:
        return {}
    texts = Document.objects.filter(batch__in=current_batches(collection), name__in=judgments.values("document"))
    rows = texts.order_by("batch__version").values_list("name", Left("title", 80), Left("text", 80), "html")
    return {name: title or ("" if html else text) for name, title, text, html in rows}


def _left_in_free_topics(assessor: Assessor | None) -> QuerySet[PoolItem]:
    """What would wait for this assessor on taking a free topic, and with it its first seat."""
    judged = Judgment.objects.filter(topic=OuterRef("topic"), document=OuterRef("document"))
    items = PoolItem.objects.order_by("lot", "document")
    if assessor:
        items = items.filter(~Exists(judged.filter(assessor=assessor)))
        if assessor.kind == Assessor.Kind.MODEL:
            return items
    return items.filter(
        ~Exists(judged.filter(assessor__assignments__topic=OuterRef("topic"), assessor__assignments__seat=1))
    )
