"""Creating a track and changing its settings."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from evaluation.measures import parse_measure
from evaluation.problems import InputError
from tracks.access.standing import CampaignStanding, Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.scores import score_missing
from tracks.kinds import KINDS
from tracks.models import Task, Track
from tracks.problems import translated
from tracks.refusals import Refused, unique, validate


@transaction.atomic
def create_track(who: CampaignStanding, *, slug: str, title: str, **settings: Any) -> Track:
    who.require_campaign_organiser()
    track = Track(campaign=who.campaign, slug=slug, title=title, **settings)
    if track.kind not in KINDS:
        raise Refused(_("The kind must be one of: %(kinds)s.") % {"kinds": ", ".join(KINDS)}, "kind")
    track.measures = track.measures or list(KINDS[track.kind].default_measures)
    _check_settings(track)
    with unique(_("Another track on this site has this short name. Choose a different one."), "slug"):
        track.save()
    Task.objects.create(track=track, slug="main", title=_("Main task"))
    audit.record(who.user, track, "create_track", title=title)
    return track


@transaction.atomic
def change_track(who: Standing, **settings: Any) -> Track:
    who.require_organiser()
    track = lock_track(who.track)
    changes = {name: value for name, value in settings.items() if getattr(track, name) != value}
    for name, value in changes.items():
        setattr(track, name, value)
    if changes:
        _check_settings(track)
        track.save(update_fields=list(changes))
        audit.record(who.user, track, "change_track", **changes)
    if changes.keys() & {"measures", "grades", "relevant_from"}:
        score_missing(track)
    who.track = track
    return track


def _check_settings(track: Track) -> None:
    validate(track)
    if track.relevant_from not in track.grade_values:
        raise Refused(_("The lowest relevant grade must be a grade of the scale."), "relevant_from")
    for name in track.measures:
        try:
            parse_measure(name)
        except InputError as error:
            raise Refused(translated(error.problems[0]), "measures") from error
