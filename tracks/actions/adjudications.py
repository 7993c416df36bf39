"""Settling assessors' disagreements."""

from collections.abc import Collection, Mapping
from typing import Literal

from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.quality import require_adjudicator
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.tallies import Changes, read_pairs
from tracks.actions.worklists import lock_topics
from tracks.models import Adjudication, Adjudicator, Assessor, Topic, User
from tracks.queries.disputes import dispute_over
from tracks.queries.votes import picked_assessors
from tracks.refusals import Conflict, Refused


def adjudicate(
    who: Standing, *, topic: str, document: str, grade: int | None, replaces: int | Literal["own"] | None = "own"
) -> Adjudication:
    """Give a disputed pair the grade that stands, whatever the merge rule. None takes an adjudication back.

    `replaces` is the adjudicated grade that the user saw, so that nobody overrules a decision unawares.
    """
    require_adjudicator(who)
    found = who.track.topics.filter(name=topic, dropped=False).first()
    if found is None:
        raise Refused(_("The track has no topic %(topic)s.") % {"topic": topic[:100]}, "topic")
    if dispute_over(who, found, document) is None:
        raise Conflict(_("The assessors do not disagree on this document, so there is nothing to adjudicate."))
    with transaction.atomic():
        # The lock also makes the order of the ids that of the commits, so the last adjudication is the latest.
        track = lock_track(who.track)
        if grade is not None and grade not in track.grade_values:
            raise Refused(_("The grade must be on the track's scale."), "grade")
        last = found.adjudications.filter(document=document).order_by("pk").last()
        own = replaces == "own" and last and last.created_by_id == who.user.pk
        if last and last.grade not in (None, grade, replaces) and not own:
            message = _("Not saved: this document has meanwhile been adjudicated as grade %(grade)s. Look at it again.")
            raise Conflict(message % {"grade": last.grade}, "replaces")
        lock_topics([found.pk])
        audit.record(who.user, track, "adjudicate", topic=topic, document=document, grade=grade)
        return append_adjudications(who.user, found, {document: grade})[0]


def append_adjudications(user: User, topic: Topic, grades: Mapping[str, int | None]) -> list[Adjudication]:
    """`grades` are by document. The caller holds the track's lock and the topic's."""
    changes = Changes(topic.track_id)
    for pair in read_pairs([(topic.pk, document) for document in grades]).values():
        changes.adjudicate(pair, grades[pair.document])
    changes.save()
    return Adjudication.objects.bulk_create(
        Adjudication(topic=topic, document=document, grade=grade, topic_revision=topic.revision, created_by=user)
        for document, grade in grades.items()
    )


@transaction.atomic
def appoint_adjudicators(who: Standing, names: Collection[str]) -> None:
    """From now on these assessors, and no others, adjudicate beside the organisers."""
    who.require_organiser()
    track = lock_track(who.track)
    appointed = picked_assessors(track, names)
    for assessor in appointed:
        if assessor.kind != Assessor.Kind.PERSON:
            message = _("%(name)s cannot adjudicate: only a person who judges on this site can.")
            raise Refused(message % {"name": assessor.name}, "assessors")
    Adjudicator.objects.filter(assessor__track=track).delete()
    Adjudicator.objects.bulk_create(Adjudicator(assessor=assessor) for assessor in appointed)
    audit.record(who.user, track, "appoint_adjudicators", assessors=[assessor.pk for assessor in appointed])
