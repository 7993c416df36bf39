"""Starting and ending assignments. The caller holds the track's lock."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from django.db.models import QuerySet
from django.utils import timezone

from tracks.actions.worklists import lock_topics, recount_lists
from tracks.bulk import batches
from tracks.models import Assessor, Assignment


def start_assignments(wanted: Sequence[Assignment], *, afresh: bool = False) -> None:
    """Save these. A person takes over a vacant seat and what is left of its work, unless starting `afresh`."""
    lock_topics({assignment.topic_id for assignment in wanted})
    for batch in batches(wanted, 500):
        _start(batch, afresh)


def _start(wanted: list[Assignment], afresh: bool) -> None:
    of_topic = defaultdict(list)
    for other in Assignment.objects.filter(topic__in={each.topic_id for each in wanted}).defer("upcoming", "postponed"):
        of_topic[other.topic_id].append(other)
    changed, unseated = [*wanted], []
    for assignment in wanted:
        others = of_topic[assignment.topic_id]
        former = next((other for other in others if other.assessor_id == assignment.assessor_id), None)
        if not assignment.sample_only and assignment.assessor.kind != Assessor.Kind.MODEL:
            assignment.seat = assignment.seat or _seat(others, former)
            if afresh:
                unseated += [other.pk for other in others if other.seat == assignment.seat]
        if former:
            assignment.pk = former.pk
            others.remove(former)
            if former.seat not in (None, assignment.seat):
                # Their judgments go with them to the new seat, and no longer spare their successor in the old.
                changed += [other for other in others if other.seat == former.seat]
        others.append(assignment)
    Assignment.objects.filter(pk__in=unseated).update(seat=None)
    for assignment in wanted:
        if assignment.pk:
            assignment.save()
    Assignment.objects.bulk_create([assignment for assignment in wanted if not assignment.pk])
    recount_lists(Assignment.objects.filter(pk__in=[assignment.pk for assignment in changed]))


def end_assignments(assignments: QuerySet[Assignment]) -> int:
    assignments = assignments.filter(ended_at=None)
    lock_topics(set(assignments.values_list("topic", flat=True)))
    return assignments.update(ended_at=timezone.now(), waiting=0, upcoming=[], postponed=[])


def _seat(assignments: list[Assignment], former: Assignment | None) -> int:
    held = {other.seat for other in assignments if other.ended_at is None and other is not former}
    if former and former.seat and former.seat not in held:
        return former.seat
    return next(seat for seat in count(1) if seat not in held)
