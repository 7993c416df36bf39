"""Whole topics go to assessors: by hand, balanced by load, as a shared sample, or from one assessor to others."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from evaluation.pooling import sample_topics
from tracks.access.judging import free_topics
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.assessors import own_assessor
from tracks.actions.locks import lock_track
from tracks.actions.seats import end_assignments, start_assignments
from tracks.actions.worklists import lock_topics, recount_lists
from tracks.bulk import batches
from tracks.models import Assessor, Assignment, PoolItem, Track
from tracks.queries.pools import pooled_topics
from tracks.queries.progress import documents_to_come, progress_by_assessor
from tracks.refusals import Conflict, Refused

Order = Assignment.Order


@transaction.atomic
def assign_topics(
    who: Standing, assessor: Assessor, topics: Sequence[str] = (), *, order: str = Order.SHUFFLE, afresh: bool = False
) -> list[Assignment]:
    """Give these topics, or all, to one assessor, beside whoever has them. For one they have, it sets the order."""
    track = _locked(who)
    (assessor,) = _on_duty(track, [assessor])
    wanted = [Assignment(assessor=assessor, topic_id=topic, order=order) for topic in _topic_sizes(track, topics)]
    return _start(who, "assign_topics", wanted, afresh)


@transaction.atomic
def balance_topics(
    who: Standing,
    assessors: Sequence[Assessor] = (),
    topics: Sequence[str] = (),
    *,
    per_pair: int | None = None,
    order: str = Order.SHUFFLE,
) -> list[Assignment]:
    """Bring each topic up to `per_pair` people, so that all have about as much waiting. Nothing is taken away."""
    track = _locked(who)
    people = _people(track, assessors)
    per_pair = per_pair or track.assessors_per_pair
    holders, sizes = _holders(track), _topic_sizes(track, topics)
    needs = {topic: per_pair - len(holders[topic]) for topic in sizes}
    places = [(topic, sizes[topic], order) for topic, missing in needs.items() for _place in range(missing)]
    return _start(who, "balance_topics", _spread(track, places, people, holders))


@transaction.atomic
def reassign_topics(
    who: Standing,
    leaver: Assessor,
    assessors: Sequence[Assessor] = (),
    topics: Sequence[str] = (),
    *,
    afresh: bool = False,
) -> list[Assignment]:
    """Move these topics, or all the leaver's unfinished ones, to others. They are asked only what is left."""
    track = _locked(who)
    people = [person for person in _people(track, assessors) if person != leaver]
    theirs = leaver.assignments.filter(ended_at=None, seat__isnull=False, topic__dropped=False)
    to_come = documents_to_come(track)
    left = {topic: waiting + to_come.get(topic, 0) for topic, waiting in theirs.values_list("topic", "waiting")}
    moving = set(_topic_sizes(track, topics)) if topics else {topic for topic, size in left.items() if size}
    if moving - set(left):
        raise Refused(_("%(assessor)s does not have all of these topics.") % {"assessor": leaver}, "topics")
    places = [(topic, left[topic], order) for topic, order in theirs.values_list("topic", "order") if topic in moving]
    wanted = _spread(track, places, people, _holders(track))
    lock_topics(moving)
    seats = dict(theirs.values_list("topic", "seat"))
    for batch in batches(moving):
        end_assignments(leaver.assignments.filter(topic__in=batch))
    for assignment in wanted:
        assignment.seat = seats[assignment.topic_id]
    return _start(who, "reassign_topics", wanted, afresh, leaver=leaver.pk)


@transaction.atomic
def share_sample(
    who: Standing, topic_count: int, documents: int, assessors: Sequence[Assessor] = (), *, seed: int = 0
) -> list[Assignment]:
    """Have everyone judge the same few documents of a few topics, so that their agreement can be measured."""
    track = _locked(who)
    people = _people(track, assessors)
    pooled = dict(pooled_topics(track).values_list("name", "pk"))
    if not pooled:
        raise Conflict(_("Build the pool first."))
    topics = [pooled[name] for name in sample_topics(pooled, topic_count, seed)]
    lock_topics(topics)
    for topic in topics:
        items = PoolItem.objects.filter(topic=topic)
        # From the far end of the shuffle, or the sample would be the first documents that a topic's own assessor sees.
        items.filter(pk__in=items.order_by("-lot", "document").values("pk")[:documents]).update(shared=True)
    recount_lists(Assignment.objects.filter(topic__in=topics, sample_only=True))
    held = set(Assignment.objects.filter(assessor__track=track, ended_at=None).values_list("assessor", "topic"))
    wanted = [
        Assignment(assessor=person, topic_id=topic, sample_only=True)
        for person in people
        for topic in topics
        if (person.pk, topic) not in held
    ]
    return _start(who, "share_sample", wanted, documents=documents, seed=seed)


@transaction.atomic
def unassign_topic(who: Standing, assignment: Assignment) -> None:
    _locked(who)
    if end_assignments(Assignment.objects.filter(pk=assignment.pk, assessor__track=who.track)):
        audit.record(
            who.user, who.track, "unassign_topic", assessor=assignment.assessor_id, topic=assignment.topic.name
        )


@transaction.atomic
def take_topic(who: Standing, assessor: Assessor | None, name: str) -> Assessor | None:
    """An organiser takes a free topic, as an assessor of their own or for a model. Any other is left alone."""
    _locked(who)
    if topic := free_topics(who, assessor).filter(name=name).first():
        assessor = assessor or own_assessor(who)
        _start(who, "take_topic", [Assignment(assessor=assessor, topic=topic, taken=True)], topic=name)
    return assessor or who.track.assessors.filter(user=who.user).first()


def _locked(who: Standing) -> Track:
    who.require_organiser()
    return lock_track(who.track)


def _start(
    who: Standing, action: str, wanted: list[Assignment], afresh: bool = False, **details: object
) -> list[Assignment]:
    if any(assignment.order not in Order.values for assignment in wanted):
        raise Refused(_("The order is shuffle, id or likely."), "order")
    start_assignments(wanted, afresh=afresh)
    assessors = sorted({assignment.assessor_id for assignment in wanted})
    audit.record(who.user, who.track, action, assignments=len(wanted), assessors=assessors, **details)
    return wanted


def _on_duty(track: Track, assessors: Sequence[Assessor]) -> list[Assessor]:
    able = track.assessors.filter(on_duty=True).exclude(kind=Assessor.Kind.IMPORT).in_bulk()
    for assessor in assessors:
        if assessor.pk not in able:
            message = _("%(assessor)s is off duty or stands for imported judgments, and cannot be given topics.")
            raise Refused(message % {"assessor": assessor}, "assessors")
    return [able[pk] for pk in sorted({assessor.pk for assessor in assessors} or able)]


def _people(track: Track, assessors: Sequence[Assessor]) -> list[Assessor]:
    """Those named or, if none are, everyone on duty."""
    people = [assessor for assessor in _on_duty(track, assessors) if assessor.kind == Assessor.Kind.PERSON]
    if not people:
        raise Conflict(_("There is nobody to give topics to. Add an assessor first."))
    return people


def _topic_sizes(track: Track, names: Sequence[str]) -> dict[int, int]:
    """The eventual size of the pool of these topics, or of all pooled ones, by id."""
    to_come = documents_to_come(track)
    rows = pooled_topics(track).values_list("name", "pk", "tally__pooled")
    sizes = {name: (topic, size + to_come.get(topic, 0)) for name, topic, size in rows}
    if not sizes:
        raise Conflict(_("Build the pool first."))
    if unknown := [name for name in names if name not in sizes]:
        raise Refused(_("Topic %(topic)s is not in the pool.") % {"topic": unknown[0][:100]}, "topics")
    return dict(sizes[name] for name in names or sizes)


def _holders(track: Track) -> dict[int, set[int]]:
    holders = defaultdict(set)
    seated = Assignment.objects.filter(assessor__track=track, ended_at=None, seat__isnull=False)
    for topic, assessor in seated.values_list("topic", "assessor"):
        holders[topic].add(assessor)
    return holders


def _spread(
    track: Track, places: list[tuple[int, int, str]], people: list[Assessor], holders: dict[int, set[int]]
) -> list[Assignment]:
    """Places are (topic, size, order). The largest goes first, each to the person with the least waiting."""
    load = Counter({assessor: done.waiting for assessor, done in progress_by_assessor(track).items()})
    for topic, size in documents_to_come(track).items():
        load.update(dict.fromkeys(holders[topic], size))
    wanted = []
    for topic, size, order in sorted(places, key=lambda place: -place[1]):
        if not (free := [person for person in people if person.pk not in holders[topic]]):
            message = _("Topic %(topic)s needs an assessor who does not have it already. Add or choose more assessors.")
            raise Conflict(message % {"topic": track.topics.get(pk=topic).name})
        person = min(free, key=lambda person: load[person.pk])
        load[person.pk] += size
        holders[topic].add(person.pk)
        wanted.append(Assignment(assessor=person, topic_id=topic, order=order))
    return wanted
