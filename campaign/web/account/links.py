from django import forms
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from campaign.web.pages import refusals_on
from tracks.actions.links import create_first_account, open_link
from tracks.models import Invitation
from tracks.refusals import Hidden


class FirstAccountForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    email = forms.EmailField(label=_("Email address"))
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


def link_page(request: HttpRequest, secret: str) -> HttpResponse:
    link = open_link(secret)
    if link.purpose != Invitation.Purpose.FIRST_ACCOUNT:
        raise Hidden
    form = FirstAccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            login(request, create_first_account(link, **form.cleaned_data))
            return redirect("new_campaign")
    return render(request, "account_pages/first_account.html", {"form": form})


urlpatterns = [
    path("link/<slug:secret>/", link_page, name="link"),
    path("accounts/", include("allauth.urls")),
    path("language/", include("django.conf.urls.i18n")),
]
