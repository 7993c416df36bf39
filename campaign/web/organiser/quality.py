"""The pages on how the judging is going: progress, agreement and disagreements."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from campaign.web.organiser.assessor_fields import assessors_field, threshold_field
from campaign.web.pages import organiser_page, paged, refusals_on, sent, show
from tracks.access.standing import Standing
from tracks.actions.adjudications import appoint_adjudicators
from tracks.models import Assessor
from tracks.queries.agreement import Panel
from tracks.queries.disputes import Among, Disputes
from tracks.queries.progress import pool_progress
from tracks.queries.quality import TopicWork, work_by_assessor, working_assessors
from tracks.queries.votes import picked_assessors

PAIRS_SHOWN = 50
TOPICS_SHOWN = 50
"""Their table is a page's second."""


@organiser_page
def progress_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    assessors = list(working_assessors(track))
    chosen = next((each for each in assessors if each["name"] == request.GET.get("assessor")), None)
    work = TopicWork(track, [chosen["name"]] if chosen else None)
    page = paged(request, work.topics(), TOPICS_SHOWN)
    return show(
        request,
        who,
        "quality/progress.html",
        assessors=work_by_assessor(track, assessors),
        chosen=chosen,
        page=page,
        topics=work.rows(list(page)),
        totals=pool_progress(track),
        disagreements=len(Disputes(who)),
    )


@organiser_page
def agreement_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    form = forms.Form(request.GET if "assessors" in request.GET or "threshold" in request.GET else None)
    people = [assessor.name for assessor in picked_assessors(track)]
    form.fields["assessors"] = assessors_field(track.assessors.order_by("name"), _("Assessors"), initial=people)
    form.fields["threshold"] = threshold_field(track, _("Lowest relevant grade"), required=False)
    panel = Panel(track, *(form.cleaned_data[name] for name in form.fields)) if form.is_valid() else Panel(track)
    page, pairs = paged(request, panel.topics(), TOPICS_SHOWN), panel.pairs
    return show(
        request,
        who,
        "quality/agreement.html",
        form=form,
        overall=panel.overall(),
        pairs=panel.by_pair(sorted(pairs, key=lambda pair: -pairs[pair])[:PAIRS_SHOWN]),
        pair_count=len(pairs),
        page=page,
        topics=panel.by_topic(list(page)),
    )


@organiser_page
def disagreements_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    people = track.assessors.filter(kind=Assessor.Kind.PERSON).order_by("name")
    form = forms.Form(sent(request))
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
    topic = request.GET.get("topic", "").replace("\0", " ")
    page, names = paged(request, Disputes(who, among, topic or None)), dict(track.assessors.values_list("pk", "name"))
    return show(
        request,
        who,
        "quality/disagreements.html",
        form=form if people else None,
        among=among,
        filters=Among.choices,
        topic=topic,
        page=page,
        rows=[
            row
            | {"given": zip(map(names.get, row["assessors"]), map(str, row["grades"]), strict=True)}
            | {"query": urlencode({"topic": row["topic"], "document": row["document"], "among": among.value})}
            for row in page
        ],
    )


urlpatterns = [
    path("tracks/<slug:track>/manage/judgments/", progress_page, name="manage_quality"),
    path("tracks/<slug:track>/manage/judgments/agreement/", agreement_page, name="agreement"),
    path("tracks/<slug:track>/manage/judgments/disagreements/", disagreements_page, name="disagreements"),
]
