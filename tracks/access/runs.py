"""A run is seen by its team and the track's organisers. Everyone else meets it only in a publication."""

from django.db.models import QuerySet

from tracks.access.standing import Standing, Visitor
from tracks.models import Run
from tracks.refusals import Hidden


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
