"""What is a person's to do, across all campaigns."""

from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Q, QuerySet
from django.utils import timezone

from tracks.access import phases
from tracks.models import Assessor, Campaign, Entry, Organiser, Run, Team, Track, User
from tracks.prepared import prepared
from tracks.queries.progress import count_of, waiting_for_assessor


@dataclass(frozen=True)
class Duties:
    signatures: list[Team]
    """Their teams that have yet to sign the agreement."""
    entries: list[Any]
    """Their teams' entries that wait for approval or are open for runs, as `entry`, `due` and `accepted` runs."""
    judging: list[Any]
    """Their places as an assessor where documents are waiting: `waiting_count`."""
    organising: list[Any]
    """Their tracks with no results out, or with teams waiting for approval: `waiting_count`."""
    empty_campaigns: list[Campaign]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def duties_of(user: User) -> Duties:
    """Most people hold one kind of role, and nothing is asked about the others."""
    teams, roles = _teams(user.pk), _roles(user.pk)
    campaigns, tracks = [campaign for campaign, track in roles if not track], [track for _, track in roles if track]
    return Duties(
        signatures=[team for team in teams if team.campaign.agreement and not team.signed_at],
        entries=_entries(teams) if teams else [],
        judging=_judging(user) if _on_duty(user.pk) else [],
        organising=_organising(Q(campaign__in=campaigns) | Q(pk__in=tracks)) if roles else [],
        empty_campaigns=list(Campaign.objects.filter(pk__in=campaigns, tracks=None)) if campaigns else [],
    )


@prepared
def _teams(member: int) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=member).select_related("campaign")


@prepared
def _roles(organiser: int) -> QuerySet[Organiser, tuple[int, int | None]]:
    return Organiser.objects.filter(user=organiser).values_list("campaign", "track")


@prepared
def _on_duty(user: int) -> QuerySet[Assessor, int]:
    return Assessor.objects.filter(user=user, on_duty=True).values_list("pk", flat=True)


def _entries(teams: list[Team]) -> list[Any]:
    now = timezone.now()
    accepted = Run.objects.filter(track=OuterRef("track"), team=OuterRef("team"), state=Run.State.ACCEPTED)
    entries = Entry.objects.filter(team__in=teams).exclude(state=Entry.State.DECLINED)
    current = []
    for entry in entries.select_related("team", "track__campaign").annotate(accepted=count_of(accepted)):
        if entry.state == Entry.State.PENDING or not phases.why_closed(entry.track, entry, now):
            due = phases.deadline_for(entry.track, entry)
            current.append({"entry": entry, "accepted": entry.accepted, "due": due})
    return sorted(current, key=lambda row: (row["due"] is None, row["due"]))


def _judging(user: User) -> list[Any]:
    places = Assessor.objects.filter(user=user, on_duty=True).annotate(waiting_count=waiting_for_assessor())
    return list(places.filter(waiting_count__gt=0).select_related("track").order_by("track"))


def _organising(theirs: Q) -> list[Any]:
    pending = Entry.objects.filter(track=OuterRef("pk"), state=Entry.State.PENDING)
    tracks = phases.with_stage(Track.objects.filter(theirs)).annotate(waiting_count=count_of(pending))
    return [
        track
        for track in tracks.order_by("-waiting_count", "-pk")
        if track.waiting_count or phases.stage(track) != phases.Stage.PUBLISHED
    ]
