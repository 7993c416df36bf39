"""Judgments are appended here and nowhere else."""

import uuid
from dataclasses import dataclass
from datetime import timedelta

import polars as pl
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks.access.judging import judging_as, may_take_topics
from tracks.access.standing import Standing
from tracks.actions.adaptive import draw_next
from tracks.actions.assignments import take_topic
from tracks.actions.locks import lock_track
from tracks.actions.tallies import Changes, Said, read_pairs
from tracks.actions.worklists import lock_topics, recount_list, recount_lists, strike_off
from tracks.bulk import batches, insert_new
from tracks.models import AdaptivePlan, Assessor, Assignment, Judgment, Topic, Track
from tracks.prepared import prepared
from tracks.queries.waiting import list_served
from tracks.refusals import Conflict, Forbidden, Hidden, Refused

GRACE = timedelta(days=7)
"""How long after going off duty an assessor's browser may still deliver what it was holding."""
LATEST = "*"
"""As `supersedes`: whichever judgment stands now, if any."""
_PAIR_AND_GRADE = ("assessor_id", "topic_id", "document", "grade", "note", "seconds")
_COLUMNS = (*_PAIR_AND_GRADE, "topic_revision", "collection_version", "key", "supersedes_id", "number", "created_at")
_INSERT = f"""
    INSERT INTO tracks_judgment ("{'", "'.join(_COLUMNS)}") VALUES ({", ".join(["%s"] * len(_COLUMNS))})
    ON CONFLICT (assessor_id, "key") DO NOTHING RETURNING id
"""


@dataclass(frozen=True)
class Verdict:
    """What an assessor says of one pair."""

    topic: str
    document: str
    grade: int | None
    """None is "cannot be judged"."""
    key: str = ""
    supersedes: str | None = LATEST
    """The key of the judgment that this one replaces. None claims that there is none."""
    note: str = ""
    seconds: float | None = None
    topic_revision: int | None = None
    collection_version: int | None = None
    """What was on the screen. By default, what is current."""


def record_judgment(who: Standing, verdict: Verdict, model: str = "") -> Judgment:
    """Store it once, however often it is sent. An organiser who judges a free topic takes it."""
    assessor = judging_as(who, model)
    if verdict.grade is not None and verdict.grade not in who.track.grade_values:
        grades = ", ".join(map(str, who.track.grade_values))
        raise Refused(_("The grades of this track are %(grades)s.") % {"grades": grades}, "grade")
    with transaction.atomic():
        assignment = _locked_assignment(assessor, verdict.topic)
        if assignment and not assignment.ended_at and not assignment.sample_only:
            return _record(who.track, assignment, verdict)
    # A new transaction, because taking a topic locks the track, which must come before the topic.
    with transaction.atomic():
        return _record(who.track, _taken_or_former(who, assessor, verdict.topic), verdict)


@transaction.atomic
def postpone(who: Standing, topic: str, document: str) -> None:
    """Move a waiting document to the end of its topic."""
    assessor = judging_as(who)
    theirs = assessor and assessor.assignments.filter(topic__name=topic, waiting__gt=0).exists()
    assignment = (theirs and _locked_assignment(assessor, topic)) or _taken_or_former(who, assessor, topic)
    assignment.postponed = [*(other for other in assignment.postponed if other != document), document]
    recount_list(assignment)


@transaction.atomic
def append_judgments(assessor: Assessor, labels: pl.DataFrame) -> dict[str, int]:
    """Add a batch made elsewhere: `topic` (the track's name for it), `document` and `grade`, each pair once.

    The caller has checked the role, the topics and the grades. A pair need not be pooled. One that the assessor has
    graded otherwise is superseded, and one graded the same is passed over, so a batch can safely be sent again.
    """
    track = lock_track(assessor.track)
    topics: dict[str, Topic] = {}
    for names in batches(labels["topic"].unique()):
        topics |= {topic.name: topic for topic in track.topics.filter(name__in=names).only("name", "revision", "track")}
    lock_topics([topic.pk for topic in topics.values()])
    version = track.collection.version if track.collection else 0
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    batch = uuid.uuid4().hex  # Keys in order keep the writes to their index together.
    counts = {"added": 0, "changed": 0, "unchanged": 0}
    rows = labels.select("topic", "document", "grade").rows()
    pairs, changes = read_pairs([(topics[name].pk, document) for name, document, _grade in rows]), Changes(track.pk)
    new: list[tuple] = []
    for name, document, grade in rows:
        topic = topics[name]
        pair = pairs[topic.pk, document]
        last = pair.said.get(assessor.pk)
        change = "added" if last is None else "unchanged" if last.grade == grade else "changed"
        counts[change] += 1
        if change != "unchanged":
            number = last.number + 1 if last else 1
            said = (assessor.pk, topic.pk, document, grade, "", None)
            new.append((*said, topic.revision, version, f"{batch}-{len(new):09}", last and last.id, number, now))
            changes.judge(pair, assessor.pk, Said(None, number, grade, None, assessor.kind))
    insert_new(Judgment, _COLUMNS, new)
    changes.save()
    for some in batches(topic.pk for topic in topics.values()):
        theirs = assessor.assignments.filter(Q(pk=OuterRef("pk")) | Q(seat=OuterRef("seat")), topic=OuterRef("topic"))
        recount_lists(Assignment.objects.filter(Exists(theirs), topic__in=some, waiting__gt=0))
        draw_next(track, list(AdaptivePlan.objects.filter(topic__in=some).values_list("topic", flat=True)))
    return counts


@prepared
def _locked_topic(track: int, name: str) -> QuerySet[Topic]:
    return Topic.objects.select_for_update(no_key=True).filter(track=track, name=name)


@prepared
def _assignment(assessor: int, topic: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(assessor=assessor, topic=topic)


@prepared
def _of_pair(assessor: int, topic: int, document: str) -> QuerySet[Judgment]:
    return Judgment.objects.filter(assessor=assessor, topic=topic, document=document).order_by("number")


def _locked_assignment(assessor: Assessor | None, name: str) -> Assignment | None:
    """Ended or not. It is read after its topic's lock is won, and so stays true."""
    topic = _locked_topic.first(assessor.track_id, name) if assessor else None
    if assessor and topic and (assignment := _assignment.first(assessor.pk, topic.pk)):
        assignment.assessor, assignment.topic = assessor, topic
        return assignment
    return None


def _taken_or_former(who: Standing, assessor: Assessor | None, topic: str) -> Assignment:
    if may_take_topics(who, assessor):
        assessor = take_topic(who, assessor, topic)
    assignment = _locked_assignment(assessor, topic)
    if not (assessor and assignment):
        if not who.organises:
            raise Hidden
        if not who.track.topics.filter(name=topic, tally__pooled__gt=0).exists():
            raise Refused(_("Topic %(topic)s is not in the pool.") % {"topic": topic}, "topic")
        raise Forbidden(_("This topic is dropped or is with somebody else. To judge it too, assign it to yourself."))
    if not assessor.on_duty and assignment.ended_at and assignment.ended_at < timezone.now() - GRACE:
        raise Forbidden(_("You are no longer an assessor of this track."))
    return assignment


def _record(track: Track, assignment: Assignment, verdict: Verdict) -> Judgment:
    assessor, topic = assignment.assessor, assignment.topic
    (pair,) = read_pairs([(topic.pk, verdict.document)]).values()
    earlier = _of_pair(assessor.pk, topic.pk, verdict.document) if assessor.pk in pair.said else []
    for judgment in earlier:
        judgment.assessor, judgment.topic = assessor, topic
        if judgment.key == verdict.key:
            return judgment
    last = earlier[-1] if earlier else None
    if verdict.supersedes not in (LATEST, last and last.key):
        raise Conflict(_("Your judgment of this document has changed since you saw it."), "supersedes")
    revision = min(verdict.topic_revision or topic.revision, topic.revision)
    if (
        last
        and not verdict.key
        and (last.grade, last.note, last.topic_revision) == (verdict.grade, verdict.note, revision)
    ):
        return last
    if not pair.pooled or (assignment.sample_only and not pair.shared):
        raise Refused(_("This document is not among those that you were given for the topic."), "document")
    served = list_served(assignment, verdict.document, revision)
    version = track.collection.version if track.collection else 0
    judgment = Judgment(
        assessor=assessor,
        topic=topic,
        document=verdict.document,
        grade=verdict.grade,
        note=verdict.note,
        seconds=verdict.seconds,
        topic_revision=revision,
        collection_version=version if verdict.collection_version is None else min(verdict.collection_version, version),
        key=verdict.key or uuid.uuid4().hex,
        supersedes=last,
        number=last.number + 1 if last else 1,
    )
    _insert(judgment)
    changes = Changes(track.pk)
    changes.judge(pair, assessor.pk, Said(judgment.pk, judgment.number, verdict.grade, verdict.seconds, assessor.kind))
    changes.save()
    if served:
        strike_off(served, verdict.document)
    draw_next(track, [topic.pk])
    return judgment


def _insert(judgment: Judgment) -> None:
    """SQL, for the reason that `tracks.prepared` gives."""
    values = {**vars(judgment), "created_at": connection.ops.adapt_datetimefield_value(judgment.created_at)}
    with connection.cursor() as cursor:
        cursor.execute(_INSERT, [values[column] for column in _COLUMNS])
        if not (made := cursor.fetchall()):
            raise Conflict(_("This key belongs to a judgment of another document. Make a new key for each."), "key")
    judgment.pk, judgment._state.adding = made[0][0], False
