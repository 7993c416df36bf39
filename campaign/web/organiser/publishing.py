"""The organiser's Publish pages: the scores as they stand, a new snapshot, and the switches of each publication."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from campaign.results.choices import Choice
from campaign.results.live import unpublished_grid
from campaign.web.pages import follow, organiser_page, paged, refusals_as_messages, refusals_on, sent, show
from tracks.access.results import readable_publications, reading
from tracks.access.standing import Standing
from tracks.actions import publications
from tracks.actions.scores import rescore
from tracks.models import Membership, Publication, PublicLeaderboard, PublishedRun
from tracks.queries.live import current_table
from tracks.queries.publishing import archiving, obstacles
from tracks.queries.qrels import versions_in_force

TEAMS_ON_A_PAGE = 20


class SwitchesForm(forms.Form):
    audience = forms.ChoiceField(label=_("Who sees it"), choices=Publication.Audience.choices, widget=forms.RadioSelect)
    anonymous = forms.BooleanField(
        label=_("Show teams and runs under aliases"),
        required=False,
        help_text=_("Each team learns its own alias, and may reveal itself."),
    )
    release_topics = forms.BooleanField(label=_("Release the topics"), required=False)
    release_qrels = forms.BooleanField(label=_("Release the qrels"), required=False)
    release_runs = forms.BooleanField(
        label=_("Release the run files"),
        required=False,
        help_text=_("Files go to whoever sees the results. With qrels and runs, they can recompute every score."),
    )


class PublishForm(SwitchesForm):
    qrels = forms.MultipleChoiceField(label=_("Qrels"), widget=forms.CheckboxSelectMultiple)
    note = forms.CharField(
        label=_("What changed, and why"),
        required=False,
        max_length=publications.LONGEST_NOTE,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Every reader sees this, beside a list of the runs, qrels and scores that changed."),
    )

    def __init__(self, data: Any, names: list[str], correcting: bool, initial: dict[str, Any]) -> None:
        super().__init__(data, initial={**initial, "qrels": names})
        self.fields["qrels"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if len(names) < 2:
            del self.fields["qrels"]
        if not correcting:
            del self.fields["note"]


@organiser_page
def publish_page(request: HttpRequest, who: Standing) -> HttpResponse:
    here, step = reverse("manage_results", args=[who.track.slug]), request.POST.get("step")
    if step == "rescore":
        return follow(rescore(who), here)
    if step == "leaderboard":
        publications.open_leaderboard(who, "public" in request.POST)
        return redirect(here)

    versions, earlier = versions_in_force(who.track.pk), readable_publications(who)
    released = [each for each in earlier if not each.is_draft]
    initial = {name: getattr(earlier[0], name) for name in publications.FILE_SWITCHES} if earlier else {}
    initial |= {"audience": Publication.Audience.ORGANISERS, "anonymous": publications.anonymous_by_default(who)}
    names = [version.qrels.name for version in versions]
    form = PublishForm(sent(request), names, bool(released), initial)
    if form.is_valid():
        with refusals_on(form):
            return follow(publications.publish(who, **form.cleaned_data), here)
    choice = Choice.of(request.GET)
    return show(
        request,
        who,
        "results/manage.html",
        form=form,
        publications=earlier,
        released=released,
        obstacles=obstacles(who.track, versions),
        qrels_names=names,
        current=unpublished_grid(current_table(who, choice.qrels), choice, here),
        public_leaderboard=PublicLeaderboard.objects.filter(track=who.track).exists(),
    )


@organiser_page
def publication_page(request: HttpRequest, who: Standing, number: int) -> HttpResponse:
    publication, step = reading(who, number).publication, request.POST.get("step")
    here = reverse("manage_publication", args=[who.track.slug, number])
    if step == "archive":
        return follow(publications.make_archive(who, number), here)
    if step in ("take_down", "restore"):
        with refusals_as_messages(request):
            publications.change_publication(who, number, taken_down=step == "take_down")
        return redirect(here)

    initial = {name: getattr(publication, name) for name in SwitchesForm.base_fields}
    form = SwitchesForm(sent(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            publications.change_publication(who, number, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(here)
    teams = publication.teams.annotate(has_members=Exists(Membership.objects.filter(team=OuterRef("team"))))
    page = paged(
        request, teams.order_by("name").values("pk", "name", "alias", "revealed", "has_members"), TEAMS_ON_A_PAGE
    )
    runs = PublishedRun.objects.filter(team__in=[team["pk"] for team in page]).values_list("team", "alias", "name")
    by_team = {team: list(rows) for team, rows in groupby(sorted(runs), itemgetter(0))}
    for team in page:
        team["runs"] = format_html_join(", ", '{2} <span class="aside text-nowrap">{1}</span>', by_team[team["pk"]])
    return show(
        request,
        who,
        "results/manage_one.html",
        publication=publication,
        form=form,
        page=page,
        archiving=archiving(publication),
    )


urlpatterns = [
    path("tracks/<slug:track>/manage/publish/", publish_page, name="manage_results"),
    path("tracks/<slug:track>/manage/publish/<int:number>/", publication_page, name="manage_publication"),
]
