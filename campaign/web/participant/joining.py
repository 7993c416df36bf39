"""The way into a track: a team, its registration, the organisers' approval and the campaign's agreement."""

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from campaign.web.pages import refusals_on, sent, show, track_page
from campaign.web.participant.teams import SignatureForm, TeamForm
from tracks.access.standing import Standing
from tracks.actions.entries import admits_at_once, register
from tracks.actions.teams import sign_agreement


@track_page
def participate(request: HttpRequest, who: Standing) -> HttpResponse:
    if who.participates:
        return redirect("team_runs", who.track.slug)
    if request.method == "POST" and not who.signed_in:
        return redirect_to_login(request.path)
    form = (forms.Form if who.team else TeamForm)(sent(request, "register"))
    signature = SignatureForm(request, who.campaign)
    if form.is_valid():
        with refusals_on(form):
            register(who, **form.cleaned_data)
            return redirect("participate", who.track.slug)
    if who.team and signature.is_valid():
        with refusals_on(signature):
            sign_agreement(who, who.team, version=signature.cleaned_data["version"])
            return redirect("participate", who.track.slug)
    context = {"form": form, "signature": signature.on_current_text(), "at_once": admits_at_once(who.track)}
    return show(request, who, "participant/joining.html", **context)


urlpatterns = [path("tracks/<slug:track>/participate/", participate, name="participate")]
