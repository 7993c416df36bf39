"""Keeping `tracks.models.tallies` true. The caller holds the locks of the topics, from reading to saving.

It is SQL because each saved judgment comes through here, and so does each line of an imported file.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef

from tracks.actions.worklists import lengthen_lists, recount_lists
from tracks.bulk import batches, rows_for_each
from tracks.models import Assessor, AssessorTally, Assignment, Judgment, PoolItem, TopicTally

_PAIRS = """
    SELECT wanted.topic, wanted.document,
        (SELECT item.shared FROM tracks_poolitem item JOIN tracks_poolextension step ON step.id = item.extension_id
         WHERE item.topic_id = wanted.topic AND item.document = wanted.document AND step.ready),
        (SELECT adjudicated FROM tracks_dispute WHERE topic_id = wanted.topic AND document = wanted.document),
        said.assessor_id, said.id, said.number, said.grade, said.seconds, assessor.kind
    FROM wanted
    LEFT JOIN tracks_judgment said ON said.topic_id = wanted.topic AND said.document = wanted.document
    LEFT JOIN tracks_assessor assessor ON assessor.id = said.assessor_id
"""
_ASSESSORS = """
    SELECT assessor_id, topic_id, judged, superseded, CAST(grades AS TEXT), seconds
    FROM wanted CROSS JOIN tracks_assessortally WHERE assessor_id = wanted.assessor AND topic_id = wanted.topic
"""
_SAVE_ASSESSOR = """
    INSERT INTO tracks_assessortally (assessor_id, topic_id, judged, superseded, grades, seconds)
    VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (assessor_id, topic_id) DO UPDATE
    SET judged = excluded.judged, superseded = excluded.superseded, grades = excluded.grades, seconds = excluded.seconds
"""
_ADD_TO_TOPIC = """
    INSERT INTO tracks_topictally AS had (track_id, topic_id, pooled, unjudged, outside) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (topic_id) DO UPDATE SET pooled = had.pooled + excluded.pooled,
        unjudged = had.unjudged + excluded.unjudged, outside = had.outside + excluded.outside
"""
_ADD_TO_VOTES = """
    INSERT INTO tracks_votetally AS had (topic_id, "key", votes, adjudicated, lowest, highest, documents)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (topic_id, "key") DO UPDATE SET documents = had.documents + excluded.documents
"""
_SAVE_DISPUTE = """
    INSERT INTO tracks_dispute (topic_id, document, lowest, highest, adjudicated) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (topic_id, document) DO UPDATE
    SET lowest = excluded.lowest, highest = excluded.highest, adjudicated = excluded.adjudicated
"""
_END_DISPUTE = "DELETE FROM tracks_dispute WHERE topic_id = %s AND document = %s"
_MODEL = Assessor.Kind.MODEL.value


class Said(NamedTuple):
    """An assessor's current judgment of a pair."""

    id: int | None
    number: int
    grade: int | None
    seconds: float | None
    kind: str


@dataclass(slots=True)
class Pair:
    topic: int
    document: str
    pooled: bool
    shared: bool
    adjudicated: int | None
    said: dict[int, Said]
    """By the assessor's id."""


def read_pairs(wanted: Collection[tuple[int, str]]) -> dict[tuple[int, str], Pair]:
    """All that the tallies know of these pairs, each of which is a topic's id and a document."""
    pairs: dict[tuple[int, str], Pair] = {}
    for topic, document, shared, adjudicated, assessor, *said in rows_for_each("topic, document", wanted, _PAIRS):
        if (pair := pairs.get((topic, document))) is None:
            pair = pairs[topic, document] = Pair(topic, document, shared is not None, bool(shared), adjudicated, {})
        if assessor and (assessor not in pair.said or pair.said[assessor].number < said[1]):
            pair.said[assessor] = Said(*said)
    return pairs


@dataclass(slots=True)
class _Work:
    """The change to one `AssessorTally`."""

    judged: int = 0
    superseded: int = 0
    grades: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    seconds: dict[int, int] = field(default_factory=lambda: defaultdict(int))

    def count(self, said: Said, change: int) -> None:
        self.judged += change
        if said.grade is not None:
            self.grades[said.grade] += change
        if said.seconds is not None and said.seconds <= AssessorTally.LONGEST_SECONDS:
            self.seconds[round(said.seconds)] += change

    def added_to(self, judged: int = 0, superseded: int = 0, grades: str = "{}", seconds: bytes = b"") -> tuple:
        given = json.loads(grades)
        for grade, change in self.grades.items():
            given[str(grade)] = given.get(str(grade), 0) + change
        if self.seconds:
            times = np.frombuffer(bytes(seconds).ljust(4 * (max(self.seconds) + 1), b"\0"), "<i4").copy()
            for second, change in self.seconds.items():
                times[second] += change
            seconds = times.tobytes()
        return judged + self.judged, superseded + self.superseded, json.dumps(given), seconds


class Changes:
    """Tell it each judgment or adjudication that is made, and then `save`."""

    def __init__(self, track_id: int) -> None:
        self._track = track_id
        self._work: dict[tuple[int, int], _Work] = defaultdict(_Work)
        self._topics: dict[int, list[int]] = defaultdict(lambda: [0, 0])
        self._votes: Counter[tuple] = Counter()
        self._disputes: dict[tuple[int, str], tuple | None] = {}

    def judge(self, pair: Pair, assessor: int, said: Said) -> None:
        if not pair.pooled:
            if not pair.said:
                self._topics[pair.topic][1] += 1
        elif said.kind != _MODEL and all(other.kind == _MODEL for other in pair.said.values()):
            self._topics[pair.topic][0] -= 1
        work = self._work[assessor, pair.topic]
        if earlier := pair.said.get(assessor):
            work.count(earlier, -1)
            work.superseded += 1
        work.count(said, 1)
        self._count(pair, -1)
        pair.said[assessor] = said
        self._count(pair, 1)

    def adjudicate(self, pair: Pair, grade: int | None) -> None:
        self._count(pair, -1)
        pair.adjudicated = grade
        self._count(pair, 1)

    def _count(self, pair: Pair, change: int) -> None:
        """Take the pair's grades out of the tallies, or put them in."""
        settled = pair.adjudicated is not None
        if len(pair.said) < 2 and not settled:
            return
        graded = [(assessor, said) for assessor, said in sorted(pair.said.items()) if said.grade is not None]
        if len(graded) < 2 and not settled:
            return
        peoples: list[Any] = [said.grade for _, said in graded if said.kind != _MODEL]
        lowest, highest = min(peoples, default=None), max(peoples, default=None)
        votes = " ".join([f"{assessor} {said.grade}" for assessor, said in graded])
        self._votes[pair.topic, votes, settled, lowest, highest] += change
        if lowest != highest or settled:
            self._disputes[pair.topic, pair.document] = (lowest, highest, pair.adjudicated) if change > 0 else None

    def save(self) -> None:
        before = {row[:2]: row[2:] for row in rows_for_each("assessor, topic", self._work, _ASSESSORS)}
        _write(_SAVE_ASSESSOR, [(*key, *work.added_to(*before.get(key, ()))) for key, work in self._work.items()])
        _write(_ADD_TO_TOPIC, [(self._track, topic, 0, *counts) for topic, counts in self._topics.items()])
        votes = [(topic, _key(*rest[:2]), *rest, change) for (topic, *rest), change in self._votes.items() if change]
        _write(_ADD_TO_VOTES, votes)
        _write(_SAVE_DISPUTE, [(*pair, *dispute) for pair, dispute in self._disputes.items() if dispute])
        _write(_END_DISPUTE, [pair for pair, dispute in self._disputes.items() if not dispute])


def tally_pooled(track_id: int, added: Mapping[int, int]) -> None:
    """These topics' pools have just grown by so many documents, which now wait for whoever has the topic."""
    _write(_ADD_TO_TOPIC, [(track_id, topic, count, count, 0) for topic, count in added.items()])
    lengthen_lists(added)
    same_pair = {"topic": OuterRef("topic"), "document": OuterRef("document")}
    by_people = Judgment.objects.filter(**same_pair).exclude(assessor__kind=_MODEL)
    for batch in batches(added):
        # Only where something outside the pool was judged can a new document have a judgment already.
        for tally in TopicTally.objects.filter(topic__in=batch, outside__gt=0):
            here = {"topic": tally.topic_id}
            outside = Judgment.objects.filter(~Exists(PoolItem.objects.filter(**same_pair)), **here)
            tally.outside = outside.values("document").distinct().count()
            tally.unjudged = PoolItem.objects.filter(~Exists(by_people), **here).count()
            tally.save()
            recount_lists(Assignment.objects.filter(**here))


def _key(votes: str, adjudicated: bool) -> int:
    return int.from_bytes(hashlib.sha256(f"{votes};{adjudicated}".encode()).digest()[:8], signed=True)


def _write(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            if len(rows) == 1:
                cursor.execute(statement, rows[0])
            else:
                cursor.executemany(statement, rows)
