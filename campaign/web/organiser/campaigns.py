from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from campaign.web.pages import refusals_on
from tracks.actions.campaigns import create_campaign
from tracks.models import User


class NewCampaignForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    slug = forms.SlugField(label=_("Short name"), help_text=_("Used in addresses. It cannot be changed."))


@login_required
def new_campaign(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form = NewCampaignForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("campaign", create_campaign(request.user, **form.cleaned_data).slug)
    return render(request, "organiser/new_campaign.html", {"form": form})


urlpatterns = [path("new-campaign/", new_campaign, name="new_campaign")]
