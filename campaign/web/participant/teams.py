"""A team's own page: its name, members, invitations and signature."""

from typing import Self

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.web.account.fields import InvitationForm
from campaign.web.pages import campaign_page, refusals_as_messages, refusals_on, sent, show
from tracks.access.people import manages_team, may_invite_to, visible_invitations, visible_team
from tracks.access.standing import CampaignStanding
from tracks.actions import teams
from tracks.actions.invitations import invite_to_team
from tracks.models import Campaign


class TeamForm(forms.Form):
    name = forms.CharField(label=_("Team name"), max_length=100)
    affiliation = forms.CharField(label=_("Affiliation"), max_length=200, required=False)


class SignatureForm(forms.Form):
    accepted = forms.BooleanField(label=_("I have read the agreement, and accept it on behalf of my team"))
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, campaign: Campaign) -> None:
        super().__init__(sent(request, "sign"), initial={"version": teams.agreement_version(campaign)})

    def on_current_text(self) -> Self:
        """A refused form is shown again under today's text, so it must carry today's version, and no tick."""
        self.data = QueryDict(f"version={self.initial['version']}")
        return self


@login_required
@campaign_page
def own_team(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    form = TeamForm(sent(request))
    if form.is_valid():
        with refusals_on(form):
            teams.create_team(who, **form.cleaned_data)
    return redirect("team", who.team.pk) if who.team else show(request, who, "participant/new_team.html", form=form)


@login_required
def team_page(request: HttpRequest, team_id: int) -> HttpResponse:
    who, team = visible_team(request.user, team_id)
    details = TeamForm(sent(request, "details"), initial={"name": team.name, "affiliation": team.affiliation})
    invitation, secret = InvitationForm(sent(request, "invite")), ""
    signature = SignatureForm(request, who.campaign)
    if details.is_valid():
        with refusals_on(details):
            teams.update_team(who, team, **details.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("team", team.pk)
    if signature.is_valid():
        with refusals_on(signature):
            teams.sign_agreement(who, team, version=signature.cleaned_data["version"])
            return redirect("team", team.pk)
    if invitation.is_valid():
        with refusals_on(invitation):
            secret, invitation = invite_to_team(who, team, **invitation.cleaned_data), InvitationForm()
    manages = manages_team(who, team)
    return show(
        request,
        who,
        "participant/team.html",
        team=team,
        manages=manages,
        details=details,
        signature=signature.on_current_text(),
        invitation=invitation if may_invite_to(who, team) else None,
        invitations=visible_invitations(who.user).filter(team=team),
        entries=team.entries.select_related("track").order_by("track") if manages else None,
        secret=secret,
    )


@login_required
@require_POST
def remove_member(request: HttpRequest, team_id: int, account_id: int) -> HttpResponse:
    who, team = visible_team(request.user, team_id)
    with refusals_as_messages(request):
        teams.remove_member(who, team, account_id)
        if account_id == who.user.pk:
            messages.success(request, _("You have left %(team)s.") % {"team": team})
            return redirect("home")
    return redirect("team", team.pk)


urlpatterns = [
    path("campaigns/<slug:campaign>/team/", own_team, name="own_team"),
    path("teams/<int:team_id>/", team_page, name="team"),
    path("teams/<int:team_id>/members/<int:account_id>/remove/", remove_member, name="remove_member"),
]
