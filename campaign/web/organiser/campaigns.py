"""A campaign as its organisers run it: its settings, its organisers and all its teams."""

from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.web.account.fields import InvitationForm, signed_in
from campaign.web.forms import ShortNameField
from campaign.web.pages import View, campaign_page, paged, refusals_as_messages, refusals_on, sent, show
from tracks.access import people
from tracks.access.standing import CampaignStanding
from tracks.actions.campaigns import create_campaign, update_campaign
from tracks.actions.invitations import invite_organiser
from tracks.actions.organisers import remove_organiser
from tracks.models import Campaign, Invitation


def campaign_organiser_page(view: View) -> View:
    @wraps(view)
    def page(request: HttpRequest, who: CampaignStanding, **arguments: Any) -> HttpResponseBase:
        who.require_campaign_organiser()
        return view(request, who, **arguments)

    return login_required(campaign_page(page))


class NewCampaignForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    slug = ShortNameField(
        label=_("Short name"), help_text=_("Used in addresses, so with no spaces: adhoc-2027. It cannot be changed.")
    )


class SettingsForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    description = forms.CharField(
        label=_("Description"), required=False, widget=forms.Textarea({"rows": 6}), help_text=_("In Markdown.")
    )
    agreement = forms.CharField(
        label=_("Agreement"),
        required=False,
        widget=forms.Textarea({"rows": 10}),
        help_text=_("In Markdown. Each team signs it before it gets topics or sends runs. Leave it empty for none."),
    )
    sign_again = forms.BooleanField(
        label=_("Every team must sign again"),
        required=False,
        help_text=_("Until it does, a team gets no topics and sends no runs. Otherwise its signature stands."),
    )


class OrganiserForm(InvitationForm):
    field_order = ["track"]

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data)
        choices = [("", _("The whole campaign")), *campaign.tracks.order_by("pk").values_list("slug", "title")]
        self.fields["track"] = forms.ChoiceField(label=_("To organise"), choices=choices, required=False)
        self.order_fields(self.field_order)


@login_required
def new_campaign(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), NewCampaignForm(sent(request))
    if not user.may_organise:
        raise PermissionDenied
    if form.is_valid():
        with refusals_on(form):
            return redirect("campaign", create_campaign(user, **form.cleaned_data).slug)
    return render(request, "organiser/new_campaign.html", {"form": form})


@campaign_organiser_page
def settings_page(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    current = {field: getattr(who.campaign, field) for field in ("title", "description", "agreement")}
    form = SettingsForm(sent(request), initial=current)
    if not who.campaign.agreement:
        del form.fields["sign_again"]
    if form.is_valid():
        with refusals_on(form):
            update_campaign(who, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("campaign_settings", who.campaign.slug)
    return show(request, who, "campaigns/settings.html", form=form)


@campaign_organiser_page
def organisers(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    form, secret = OrganiserForm(who.campaign, sent(request)), ""
    if form.is_valid():
        with refusals_on(form):
            secret, form = invite_organiser(who, **form.cleaned_data), OrganiserForm(who.campaign)
    unused = people.visible_invitations(who.user).filter(campaign=who.campaign, purpose=Invitation.Purpose.ORGANISER)
    context = {"page": paged(request, people.visible_organisers(who)), "invitations": unused}
    return show(request, who, "campaigns/organisers.html", form=form, secret=secret, **context)


@campaign_organiser_page
@require_POST
def remove(request: HttpRequest, who: CampaignStanding, organiser_id: int) -> HttpResponse:
    role = people.visible_organiser(who, organiser_id)
    with refusals_as_messages(request):
        remove_organiser(who, role)
        if role.user == who.user:
            return redirect("home")
    return redirect("campaign_organisers", who.campaign.slug)


@campaign_organiser_page
def teams(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    rows = people.visible_teams(who).prefetch_related("entries__track")
    return show(request, who, "campaigns/teams.html", page=paged(request, rows))


urlpatterns = [
    path("new-campaign/", new_campaign, name="new_campaign"),
    path("campaigns/<slug:campaign>/settings/", settings_page, name="campaign_settings"),
    path("campaigns/<slug:campaign>/organisers/", organisers, name="campaign_organisers"),
    path("campaigns/<slug:campaign>/organisers/<int:organiser_id>/remove/", remove, name="remove_organiser"),
    path("campaigns/<slug:campaign>/teams/", teams, name="campaign_teams"),
]
