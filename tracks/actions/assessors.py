"""Adding assessors, and taking them off duty. What they judged always stays."""

from itertools import count
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.seats import end_assignments
from tracks.models import Assessor, Import
from tracks.refusals import unique, validate


@transaction.atomic
def add_assessor(who: Standing, name: str, kind: str = Assessor.Kind.PERSON) -> Assessor:
    """Topics can be assigned at once. The person joins later, by a link."""
    who.require_organiser()
    assessor = Assessor(track=who.track, kind=kind)
    _save_named(assessor, name)
    audit.record(who.user, who.track, "add_assessor", assessor=assessor.pk, kind=kind)
    return assessor


@transaction.atomic
def change_assessor(who: Standing, assessor: Assessor, *, name: str | None = None, on_duty: bool | None = None) -> None:
    """Off duty, an assessor sees no topic any more, and each of theirs waits for a successor."""
    who.require_organiser()
    lock_track(who.track)
    assessor.refresh_from_db()
    if on_duty is not None:
        assessor.on_duty = on_duty
    if not assessor.on_duty:
        end_assignments(assessor.assignments.all())
    rename(assessor, assessor.name if name is None else name)
    audit.record(who.user, who.track, "change_assessor", assessor=assessor.pk, on_duty=assessor.on_duty)


def take_off_duty(assessor: Assessor) -> None:
    """For one whose account or role has ended. Call it in that action's transaction."""
    lock_track(assessor.track)
    assessor.on_duty = False
    assessor.save(update_fields=["on_duty"])
    end_assignments(assessor.assignments.all())


@transaction.atomic
def own_assessor(who: Standing) -> Assessor:
    """The organiser's own row as an assessor, made if new, under a name that need never be erased."""
    who.require_organiser()
    lock_track(who.track)
    assessor = who.track.assessors.filter(user=who.user).first()
    if assessor is None:
        used = set(who.track.assessors.values_list("name", flat=True))
        names = (_("Organiser %(number)s") % {"number": number} for number in count(1))
        name = next(name for name in names if name not in used)
        assessor = who.track.assessors.create(user=who.user, name=name, organiser=True)
        audit.record(who.user, who.track, "add_assessor", assessor=assessor.pk, organiser=True)
    who.assessor = assessor
    return assessor


def rename(assessor: Assessor, name: str) -> None:
    """Files name their assessors, so the records of imports do too. They follow, and keep no earlier name."""
    before, track = assessor.name, assessor.track
    _save_named(assessor, name)
    if assessor.name == before:
        return
    for records, fields in (
        (track.imports.filter(kind=Import.Kind.JUDGMENTS), ["options", "summary"]),
        (track.jobs.filter(kind=f"import_{Import.Kind.JUDGMENTS}"), ["result", "problems"]),
    ):
        for record in records.select_for_update(no_key=True):
            for field in fields:
                setattr(record, field, _renamed(getattr(record, field), before, assessor.name))
            record.save(update_fields=fields)


def _renamed(value: Any, before: str, after: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _renamed(each, before, after, inner) for inner, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, before, after) for each in value]
    is_the_name = key in ("assessor", "name") and isinstance(value, str) and " ".join(value.split()) == before
    return after if is_the_name else value


def _save_named(assessor: Assessor, name: str) -> None:
    assessor.name = " ".join(name.split())
    validate(assessor)
    with unique(_("The track already has an assessor of this name."), "name"):
        assessor.save()
