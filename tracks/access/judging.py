"""An assessor sees the assigned topics and their pooled documents, and no judgment but their own."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from tracks.access.standing import Standing
from tracks.models import Assessor, Assignment, PoolItem, Topic
from tracks.refusals import Hidden, Refused


def judging_as(who: Standing, model: str = "") -> Assessor | None:
    """The user's own row, or the model that an organiser speaks for. None is an organiser who has not judged yet."""
    if model:
        who.require_organiser()
        if found := who.track.assessors.filter(name=model, kind=Assessor.Kind.MODEL).first():
            return found
        raise Refused(_("The track has no model of this name among its assessors."), "assessor")
    if who.assessor is None:
        who.require_organiser()
    return who.assessor


def may_take_topics(who: Standing, assessor: Assessor | None) -> bool:
    """An organiser needs no assignment, and neither does a model that one speaks for."""
    return (assessor is None or assessor.on_duty) and who.organises


def free_topics(who: Standing, assessor: Assessor | None) -> QuerySet[Topic]:
    """The pooled topics that this assessor may take: for a person those that nobody has, for a model any."""
    if not may_take_topics(who, assessor):
        return Topic.objects.none()
    held = Assignment.objects.filter(topic=OuterRef("pk"), ended_at=None)
    if assessor and assessor.kind == Assessor.Kind.MODEL:
        if assessor.assignments.filter(ended_at=None, taken=False).exists():
            return Topic.objects.none()
        held = held.filter(assessor=assessor)
    else:
        held = held.filter(seat__isnull=False)
    return Topic.objects.filter(~Exists(held), tally__track=who.track, tally__pooled__gt=0, dropped=False)


def open_assignments(assessor: Assessor | None) -> QuerySet[Assignment]:
    if assessor is None:
        return Assignment.objects.filter(pk=0)
    return assessor.assignments.filter(ended_at=None, topic__dropped=False)


def topic_to_judge(who: Standing, assessor: Assessor | None, name: str) -> tuple[Topic, Assignment | None]:
    """With no assignment, it is a free topic, which the first judgment will take."""
    assignment = open_assignments(assessor).filter(topic__name=name).select_related("topic").first()
    if (assignment is None or assignment.sample_only) and (
        free := free_topics(who, assessor).filter(name=name).first()
    ):
        return free, None
    if assignment is None:
        raise Hidden
    return assignment.topic, assignment


def visible_items(topic: Topic, assignment: Assignment | None) -> QuerySet[PoolItem]:
    return topic.pool.filter(Q(shared=True) if assignment and assignment.sample_only else Q())


def readable_assessors(who: Standing) -> QuerySet[Assessor]:
    """Those whose judgments the user may read."""
    if who.organises:
        return who.track.assessors.all()
    if who.assessor is None or not who.assessor.on_duty:
        raise Hidden
    return who.track.assessors.filter(pk=who.assessor.pk)


def visible_assignments(who: Standing) -> QuerySet[Assignment]:
    if who.organises:
        return Assignment.objects.filter(assessor__track=who.track, ended_at=None)
    return open_assignments(judging_as(who))


def visible_assessor(who: Standing, assessor_id: int) -> Assessor:
    who.require_organiser()
    if assessor := who.track.assessors.filter(pk=assessor_id).first():
        return assessor
    raise Hidden


def visible_assignment(who: Standing, assignment_id: int) -> Assignment:
    if assignment := visible_assignments(who).filter(pk=assignment_id).first():
        return assignment
    raise Hidden
