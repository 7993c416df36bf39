from django.http import HttpRequest, HttpResponse
from django.urls import path

from campaign.web.pages import organiser_page
from campaign.web.uploads import runs_page
from tracks.access.runs import visible_runs
from tracks.access.standing import Standing
from tracks.models import Run
from tracks.queries.runs import runs_by_state


@organiser_page
def manage_runs(request: HttpRequest, who: Standing) -> HttpResponse:
    teams = list(who.campaign.teams.filter(entries__track=who.track).order_by("name").values_list("name", flat=True))
    counts = dict(runs_by_state(who.track.pk))
    states = [(state, label, counts[state]) for state, label in Run.State.choices if state in counts]
    runs, state, team = visible_runs(who), request.GET.get("state"), request.GET.get("team")
    if state in counts:
        runs = runs.filter(state=state)
    if team in teams:
        runs = runs.filter(team__name=team)
    filters = {"states": states, "chosen_state": state, "teams": teams, "chosen_team": team}
    return runs_page(request, who, "organiser/runs.html", runs, organising=True, **filters)


urlpatterns = [path("tracks/<slug:track>/manage/runs/", manage_runs, name="manage_runs")]
