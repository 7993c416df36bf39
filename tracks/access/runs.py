"""A run is seen by its team and the track's organisers. Everyone else meets it only in a publication."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks.access.phases import why_closed
from tracks.access.standing import Standing, Visitor
from tracks.models import Entry, Run, Track
from tracks.refusals import Forbidden, Hidden


def visible_runs(who: Standing) -> QuerySet[Run]:
    runs = who.track.runs.select_related("team", "task")
    if who.organises:
        return runs
    return runs.filter(team=who.team) if who.team else runs.none()


def visible_run(visitor: Visitor, run_id: int) -> tuple[Standing, Run]:
    if run := Run.objects.select_related("track__campaign", "team", "task").filter(pk=run_id).first():
        who = Standing(visitor, run.track.campaign, run.track)
        if run.team == who.team or who.organises:
            return who, run
    raise Hidden


def require_participant(who: Standing) -> None:
    if not who.participates:
        raise Forbidden(_("Only a team that is admitted to the track and has signed the agreement can submit."))


def require_open(track: Track, entry: Entry | None, now: datetime, changing: Run | None = None) -> None:
    if reason := why_closed(track, entry, now):
        raise Forbidden(reason)
    if changing and is_official(track, changing):
        raise Forbidden(_("This run is part of the track's official results, so it can no longer be changed."))


def is_official(track: Track, run: Run) -> bool:
    """Reopening a track does not reopen the runs that it was published with."""
    return track.reopened_at is not None and not run.late


def may_send_runs(who: Standing) -> bool:
    return who.participates and not why_closed(who.track, who.entry, timezone.now())


def sees_score_on_arrival(who: Standing, run: Run) -> bool:
    """Outside a leaderboard, a team meets its scores only in a publication."""
    if not who.track.leaderboard or run.state != Run.State.ACCEPTED or is_official(who.track, run):
        return False
    return who.organises or (who.participates and run.team == who.team)
