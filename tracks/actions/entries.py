"""A team's way into a track: it registers, and the organisers approve it or give it more time."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks.access import phases
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.notices import Notice, members_of, notify, organisers_of
from tracks.actions.teams import create_team, store_team
from tracks.models import Entry, Team, Track
from tracks.refusals import Conflict, Hidden, Refused

LONGEST_EXTENSION = timedelta(days=366)


def admits_at_once(track: Track) -> bool:
    """Open registration ends with the runs. After that it would only let strangers read what participants may."""
    deadline = phases.deadline_for(track, None)
    if not track.registration_open or (deadline and deadline < timezone.now()):
        return False
    return track.leaderboard or not phases.results_released(track)


@transaction.atomic
def register(who: Standing, *, name: str = "", affiliation: str = "") -> Entry:
    """Enter the user's team, which is made first if they have none. A repeat changes nothing."""
    if who.team is None and not name:
        raise Refused(_("Name your team, or join one by its invitation link."), "name")
    team = (
        who.team if who.team and name in ("", who.team.name) else create_team(who, name=name, affiliation=affiliation)
    )
    state = Entry.State.APPROVED if admits_at_once(who.track) else Entry.State.PENDING
    entry, new = Entry.objects.get_or_create(track=who.track, team=team, defaults={"state": state})
    if new:
        audit.record(who.user, who.track, "register", team=team.name, state=state)
        if state == Entry.State.PENDING:
            notify(organisers_of(who.track), Notice.ENTRY_WAITING, track=who.track.slug, team=team.pk)
    who.entry = entry
    return entry


@transaction.atomic
def admit_team(who: Standing, *, name: str, affiliation: str = "") -> Entry:
    """An organiser enters a team by its name, made if new. It is the way into a track that is not shown to everyone."""
    who.require_organiser()
    team = who.campaign.teams.filter(name=" ".join(name.split())).first()
    if team is None:
        team = Team(campaign=who.campaign, name=name, affiliation=affiliation)
        store_team(team)
    entry = Entry.objects.get_or_create(track=who.track, team=team)[0]
    return decide_entry(who, entry, Entry.State.APPROVED)


@transaction.atomic
def decide_entry(who: Standing, entry: Entry, state: str) -> Entry:
    """Approve or decline, at any time. A declined team gets no data and sends no runs; those it has sent stay."""
    entry = _held(who, entry)
    if state not in (Entry.State.APPROVED, Entry.State.DECLINED):
        raise Refused(_("A team is either approved or declined."), "state")
    if entry.state != state:
        entry.state = state
        entry.save(update_fields=["state"])
        action = "approve_team" if state == Entry.State.APPROVED else "decline_team"
        audit.record(who.user, who.track, action, team=entry.team.name)
        notify(members_of(entry.team), Notice.ENTRY_DECIDED, track=who.track.slug)
    return entry


@transaction.atomic
def extend_deadline(who: Standing, entry: Entry, until: datetime | None) -> Entry:
    """Give one team more time or, with None, take the extension back."""
    entry = _held(who, entry)
    if until is not None:
        if (deadline := phases.deadline_for(who.track, None)) is None:
            raise Conflict(_("The track has no deadline to extend."))
        if not timedelta() < until - deadline <= LONGEST_EXTENSION:
            raise Refused(
                _("An extension ends after the track's deadline, and within a year of it."), "extended_deadline"
            )
    if entry.extended_deadline != until:
        entry.extended_deadline = until
        entry.save(update_fields=["extended_deadline"])
        audit.record(who.user, who.track, "extend_deadline", team=entry.team.name, until=until)
        notify(members_of(entry.team), Notice.DEADLINE_EXTENDED, track=who.track.slug)
    return entry


def _held(who: Standing, entry: Entry) -> Entry:
    who.require_organiser()
    if entry.track_id != who.track.pk:
        raise Hidden
    return Entry.objects.select_for_update(no_key=True).get(pk=entry.pk)
