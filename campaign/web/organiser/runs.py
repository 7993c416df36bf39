from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _

from campaign.web.pages import organiser_page
from campaign.web.uploads import runs_page
from tracks.access.runs import visible_runs
from tracks.access.standing import Standing
from tracks.models import Run


class FilterForm(forms.Form):
    state = forms.ChoiceField(label=_("State"), required=False, widget=forms.Select({"data-submit": ""}))
    team = forms.ChoiceField(label=_("Team"), required=False, widget=forms.Select({"data-submit": ""}))


@organiser_page
def manage_runs(request: HttpRequest, who: Standing) -> HttpResponse:
    teams = list(who.campaign.teams.filter(entries__track=who.track).order_by("name").values_list("name", flat=True))
    counts = dict(who.track.runs.values_list("state").annotate(Count("pk")))
    states = [(state, f"{label} ({counts[state]})") for state, label in Run.State.choices if state in counts]
    filters = FilterForm(request.GET, auto_id="filter_%s")
    for name, choices in (
        ("state", [("", _("Every state")), *states]),
        ("team", [("", _("Every team")), *zip(teams, teams, strict=True)]),
    ):
        field = filters.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices, field.widget.attrs["aria-label"] = choices, field.label
    filters.is_valid()
    wanted = {"state": filters.cleaned_data.get("state"), "team__name": filters.cleaned_data.get("team")}
    runs = visible_runs(who).filter(**{name: value for name, value in wanted.items() if value})
    return runs_page(
        request, who, "organiser/runs.html", runs, organising=True, filters=filters, teams=teams, any_runs=bool(counts)
    )


urlpatterns = [path("tracks/<slug:track>/manage/runs/", manage_runs, name="manage_runs")]
