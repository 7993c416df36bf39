from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from campaign.web.pages import track_page
from campaign.web.uploads import runs_page
from tracks.access import phases
from tracks.access.runs import visible_runs
from tracks.access.standing import Standing
from tracks.access.topics import may_read_topics
from tracks.kinds import KINDS
from tracks.queries.allowances import allowances


@login_required
@track_page
def team_runs(request: HttpRequest, who: Standing) -> HttpResponse:
    if not (who.participates and who.team):
        return redirect("participate", who.track.slug)
    now = timezone.now()
    left = allowances(who.track, who.team, now)
    return runs_page(
        request,
        who,
        "participant/runs.html",
        visible_runs(who).filter(team=who.team),
        organising=False,
        allowances=left,
        used_up=not any(allowance.left for allowance in left),
        closed=phases.why_closed(who.track, who.entry, now),
        deadline=phases.deadline_for(who.track, who.entry),
        kind=KINDS[who.track.kind],
        has_topics=may_read_topics(who),
        track_address=request.build_absolute_uri(f"/tracks/{who.track.slug}/"),
    )


urlpatterns = [path("tracks/<slug:track>/participate/runs/", team_runs, name="team_runs")]
