"""The pairs on which people disagree. A model's label starts no dispute."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from tracks.access.standing import Standing
from tracks.bulk import rows_for_each
from tracks.models import Dispute, Topic, Track, VoteTally
from tracks.queries.progress import tallied_topics
from tracks.queries.waiting import dispute_waits_for

_GRADES = """
    SELECT said.topic_id, said.document, said.assessor_id, said.grade FROM wanted
    CROSS JOIN tracks_judgment said CROSS JOIN tracks_assessor assessor
    WHERE said.topic_id = wanted.topic AND said.document = wanted.document
      AND assessor.id = said.assessor_id AND assessor.kind <> 'model'
    ORDER BY said.number
"""


class Among(models.TextChoices):
    OPEN = "open", _("Not yet adjudicated")
    RELEVANCE = "relevance", _("Not yet adjudicated, and disputed as relevant or not")
    ADJUDICATED = "adjudicated", _("Adjudicated")


class Disputes:
    """For a paginator: dicts of `topic`, `document`, the matching lists `assessors` (ids) and `grades`, and the
    `adjudicated` grade or None. They come in the order of the track's topics, and then by document.

    The grades are in rising order, which says nothing of who gave them. An appointed adjudicator is not shown a pair
    that still waits for their own judgment.
    """

    def __init__(self, who: Standing, among: str = Among.OPEN, topic: str | None = None) -> None:
        self.who, self.among = who, among
        topics = tallied_topics(who.track).filter(dropped=False)
        self.topics = topics if topic is None else topics.filter(name=topic)

    @cached_property
    def counts(self) -> dict[int, int]:
        """By the topic's id, in order."""
        counts = count_disputes(self.who.track, self.topics, self.among)
        if (assessor := _appointed(self.who)) is not None:
            unfinished = self.topics.filter(assignments__assessor=assessor, assignments__waiting__gt=0)
            hidden = self._all().filter(dispute_waits_for(assessor), topic__in=unfinished)
            for topic, count in hidden.values_list("topic").annotate(Count("pk")):
                counts[topic] = counts.get(topic, 0) - count
        return {topic: count for topic, count in sorted(counts.items()) if count > 0}

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        topics, before, passed = [], 0, 0
        for topic, count in self.counts.items():
            if passed + count <= rows.start:
                before += count
            elif passed < rows.stop:
                topics.append(topic)
            passed += count
        return _with_grades(self._shown().filter(topic__in=topics)[rows.start - before : rows.stop - before])

    def following(self, topic: Topic | None, document: str) -> tuple[str, str] | None:
        """The topic's name and the document of the one after that pair, going round at the end."""
        shown = self._shown().values_list("topic__name", "document")
        if topic and not topic.dropped and (found := shown.filter(topic=topic, document__gt=document).first()):
            return found
        later = [other for other in self.counts if topic and other > topic.pk] or list(self.counts)
        return shown.filter(topic__in=later[:1]).first()

    def _all(self) -> QuerySet[Dispute]:
        settled = self.among == Among.ADJUDICATED
        return Dispute.objects.filter(_spread(self.who.track, self.among), adjudicated__isnull=not settled)

    def _shown(self) -> QuerySet[Dispute]:
        return _shown_to(self.who, self._all()).order_by("topic_id", "document")


def count_disputes(track: Track, topics: QuerySet[Topic] | list[int], among: str = Among.OPEN) -> dict[int, int]:
    """By the topic's id."""
    tallies = VoteTally.objects.filter(_spread(track, among), topic__in=topics, adjudicated=among == Among.ADJUDICATED)
    return dict(tallies.values_list("topic").annotate(Sum("documents")))


def dispute_over(who: Standing, topic: Topic, document: str) -> dict[str, Any] | None:
    """The row of `Disputes` for a pair that is open or has been adjudicated."""
    found = Dispute.objects.filter(topic=topic, topic__dropped=False, document=document, lowest__isnull=False)
    return next(iter(_with_grades(_shown_to(who, found))), None)


def _spread(track: Track, among: str) -> Q:
    if among == Among.ADJUDICATED:
        # The assessors may have come to agree since, and the adjudicator's grade still stands.
        return Q(lowest__isnull=False)
    if among == Among.RELEVANCE:
        return Q(lowest__lt=track.relevant_from, highest__gte=track.relevant_from)
    return Q(lowest__lt=F("highest"))


def _appointed(who: Standing) -> int | None:
    return who.assessor.pk if who.assessor and not who.organises else None


def _shown_to(who: Standing, disputes: QuerySet[Dispute]) -> QuerySet[Dispute]:
    assessor = _appointed(who)
    return disputes if assessor is None else disputes.exclude(dispute_waits_for(assessor))


def _with_grades(disputes: QuerySet[Dispute]) -> list[dict[str, Any]]:
    rows = list(disputes.values_list("topic", "document", "topic__name", "adjudicated"))
    said: dict[tuple, dict[int, int | None]] = defaultdict(dict)
    for topic, document, assessor, grade in rows_for_each("topic, document", [row[:2] for row in rows], _GRADES):
        said[topic, document][assessor] = grade
    found = []
    for topic, document, name, adjudicated in rows:
        given = sorted((grade, assessor) for assessor, grade in said[topic, document].items() if grade is not None)
        lists = {"grades": [grade for grade, _by in given], "assessors": [assessor for _grade, assessor in given]}
        found.append({"topic": name, "document": document, "adjudicated": adjudicated, **lists})
    return found
