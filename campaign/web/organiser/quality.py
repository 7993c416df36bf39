"""The pages on how the judging is going: progress, agreement and disagreements."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from campaign.frame_rows import FrameRows
from campaign.web.organiser.assessor_fields import assessors_field, threshold_field
from campaign.web.pages import organiser_page, paged, refusals_on, show
from tracks.access.standing import Standing
from tracks.actions.adjudications import appoint_adjudicators
from tracks.models import Assessor
from tracks.queries.disputes import Among, disputes
from tracks.queries.quality import Panel, Work
from tracks.queries.votes import picked_assessors

PAIRS_SHOWN = 200


@organiser_page
def progress_page(request: HttpRequest, who: Standing) -> HttpResponse:
    work = Work(who.track)
    chosen = next((each for each in work.assessors if each.name == request.GET.get("assessor")), None)
    topics = work.by_topic([chosen.name] if chosen else None)
    return show(
        request,
        who,
        "quality/progress.html",
        assessors=work.by_assessor(),
        chosen=chosen,
        page=paged(request, topics),
        totals={name: sum(row[name] for row in topics) for name in ("pooled", "unjudged", "waiting", "disagreements")},
    )


@organiser_page
def agreement_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    form = forms.Form(request.GET if "assessors" in request.GET or "threshold" in request.GET else None)
    people = [assessor.name for assessor in picked_assessors(track)]
    form.fields["assessors"] = assessors_field(track.assessors.order_by("name"), _("Assessors"), initial=people)
    form.fields["threshold"] = threshold_field(track, _("Lowest relevant grade"), required=False)
    panel = Panel.of(track, *(form.cleaned_data[name] for name in form.fields)) if form.is_valid() else Panel.of(track)
    page, pairs = paged(request, panel.topics()), panel.pairs()
    return show(
        request,
        who,
        "quality/agreement.html",
        form=form,
        overall=panel.overall(),
        pairs=sorted(pairs, key=lambda row: -row["shared"])[:PAIRS_SHOWN],
        pair_count=len(pairs),
        page=page,
        topics=panel.by_topic(list(page)),
    )


@organiser_page
def disagreements_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    people = track.assessors.filter(kind=Assessor.Kind.PERSON).order_by("name")
    form = forms.Form(request.POST if request.method == "POST" else None)
    form.fields["assessors"] = assessors_field(
        people,
        _("Assessors who adjudicate"),
        required=False,
        initial=list(people.filter(adjudicator__isnull=False).values_list("name", flat=True)),
        help_text=_("They see the disputed grades of every topic, without names. Appoint people who are done judging."),
    )
    if form.is_valid():
        with refusals_on(form):
            appoint_adjudicators(who, form.cleaned_data["assessors"])
            messages.success(request, _("The adjudicators are saved."))
            return redirect(request.path)
    among = Among(asked) if (asked := request.GET.get("among", "")) in Among.values else Among.OPEN
    found = disputes(who, among)
    if topic := request.GET.get("topic", ""):
        found = found.filter(topic=topic)
    page, names = paged(request, FrameRows(found)), dict(track.assessors.values_list("pk", "name"))
    return show(
        request,
        who,
        "quality/disagreements.html",
        form=form if people else None,
        among=among,
        filters=Among.choices,
        topic=topic,
        page=page,
        rows=[{**row, "given": zip(map(names.get, row["assessors"]), row["grades"], strict=True)} for row in page],
    )


urlpatterns = [
    path("tracks/<slug:track>/manage/judgments/", progress_page, name="manage_quality"),
    path("tracks/<slug:track>/manage/judgments/agreement/", agreement_page, name="agreement"),
    path("tracks/<slug:track>/manage/judgments/disagreements/", disagreements_page, name="disagreements"),
]
