"""The adjudicator's screen: one disputed document at a time, with its grades but not their authors."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _

from campaign.reading import for_reading
from campaign.web.pages import refusals_as_messages, show, track_page
from tracks.access.quality import require_adjudicator
from tracks.access.standing import Standing
from tracks.actions.adjudications import adjudicate
from tracks.models import Topic
from tracks.queries.disputes import Among, Disputes, dispute_over
from tracks.queries.documents import current_document
from tracks.refusals import Hidden


class PlaceForm(forms.Form):
    topic = forms.CharField(required=False, strip=False)
    document = forms.CharField(required=False, strip=False)
    among = forms.ChoiceField(choices=Among.choices, required=False)


class GradeForm(forms.Form):
    grade = forms.IntegerField(required=False)
    replaces = forms.IntegerField(required=False)


@login_required
@track_page
def adjudicate_page(request: HttpRequest, who: Standing) -> HttpResponse:
    require_adjudicator(who)
    track, place = who.track, PlaceForm(request.GET)
    if not place.is_valid():
        raise Hidden
    among, document = place.cleaned_data["among"] or Among.OPEN, place.cleaned_data["document"]
    topic = track.topics.filter(name=place.cleaned_data["topic"]).first()
    if topic is None or "skip" in request.GET:
        return _go_on(request, who, among, topic, document)

    if request.method == "POST" and "grade" in request.POST and (form := GradeForm(request.POST)).is_valid():
        with refusals_as_messages(request):
            grade = adjudicate(who, topic=topic.name, document=document, **form.cleaned_data).grade
            if grade is not None and among != Among.ADJUDICATED:
                messages.success(
                    request, _("Saved: %(document)s has grade %(grade)s.") % {"document": document, "grade": grade}
                )
                return _go_on(request, who, among, topic, document)
        return redirect(request.get_full_path())

    dispute = dispute_over(who, topic, document)
    if dispute is None:
        messages.info(request, _("The assessors do not disagree on this document, so there is nothing to adjudicate."))
        return _go_on(request, who, among, None, "")
    text = for_reading(
        track.collection,
        document,
        current_document(track.collection, document),
        "whole" in request.GET,
    )
    return show(request, who, "quality/adjudicate.html", topic=topic, dispute=dispute, text=text)


def _go_on(request: HttpRequest, who: Standing, among: str, topic: Topic | None, document: str) -> HttpResponse:
    if pair := Disputes(who, among).following(topic, document):
        query = {"topic": pair[0], "document": pair[1], "among": among}
        return redirect(reverse("adjudicate", args=[who.track.slug], query=query))
    if request.method == "POST":
        return redirect(reverse("adjudicate", args=[who.track.slug], query={"among": among}))
    return show(request, who, "quality/adjudicate.html")


urlpatterns = [path("tracks/<slug:track>/adjudicate/", adjudicate_page, name="adjudicate")]
