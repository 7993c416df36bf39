"""Starting and ending assignments. The caller holds the track's lock."""

from collections.abc import Sequence
from itertools import count

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from tracks.actions.worklists import fill_worklists, lock_topics
from tracks.models import Assessor, Assignment, WaitingItem


def start_assignments(wanted: Sequence[Assignment], *, afresh: bool = False) -> None:
    """Save these. A person takes over a vacant seat and what is left of its work, unless starting `afresh`."""
    topics = {assignment.topic_id for assignment in wanted}
    lock_topics(topics)
    for assignment in wanted:
        others = list(Assignment.objects.filter(topic=assignment.topic_id))
        former = next((other for other in others if other.assessor_id == assignment.assessor_id), None)
        if not assignment.sample_only and assignment.assessor.kind != Assessor.Kind.MODEL:
            assignment.seat = assignment.seat or _seat(others, former)
            if afresh:
                Assignment.objects.filter(topic=assignment.topic_id, seat=assignment.seat).update(seat=None)
        if former:
            assignment.pk = former.pk
            WaitingItem.objects.filter(topic=former.topic_id, assessor=former.assessor_id).delete()
        assignment.save()
    fill_worklists(topics)


def end_assignments(assignments: QuerySet[Assignment]) -> int:
    assignments = assignments.filter(ended_at=None)
    topics = assignments.values_list("topic", flat=True)
    lock_topics(set(topics))
    theirs = assignments.filter(assessor=OuterRef("assessor"), topic=OuterRef("topic"))
    WaitingItem.objects.filter(Exists(theirs), topic__in=topics).delete()
    return assignments.update(ended_at=timezone.now())


def _seat(assignments: list[Assignment], former: Assignment | None) -> int:
    held = {other.seat for other in assignments if other.ended_at is None and other is not former}
    if former and former.seat and former.seat not in held:
        return former.seat
    return next(seat for seat in count(1) if seat not in held)
