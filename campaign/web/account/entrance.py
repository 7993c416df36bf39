"""Signing up, in and out. allauth checks passwords and counts attempts; the other pages call our actions."""

from allauth.account import views as allauth_views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import LoginForm
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from campaign.web.account.fields import NewAccountForm, email_field
from campaign.web.pages import next_page, refusals_on, sent
from tracks.actions.accounts import sign_up
from tracks.actions.passwords import request_reset


class Adapter(DefaultAccountAdapter):
    def add_message(self, *arguments: object, **options: object) -> None:
        """The masthead says who is signed in. A message would put the address in a cookie."""

    def is_safe_url(self, url: str) -> bool:
        """allauth would accept any of ALLOWED_HOSTS, and those include loopback."""
        return url_has_allowed_host_and_scheme(url, allowed_hosts=None)


class SignInForm(LoginForm):
    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options)
        self.fields["login"].label = _("Email address")
        self.fields["password"].help_text = ""
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)


def sign_up_page(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(next_page(request))
    form = NewAccountForm(sent(request))
    if form.is_valid():
        if not ratelimit.consume(request, action="signup"):
            return too_many(request)
        with refusals_on(form):
            login(request, sign_up(**form.cleaned_data))
            return redirect(next_page(request))
    return render(request, "account/signup.html", {"form": form})


class ResetRequestForm(forms.Form):
    email = email_field()


def forgotten_password(request: HttpRequest) -> HttpResponse:
    form, asked = ResetRequestForm(sent(request)), False
    if form.is_valid():
        if not ratelimit.consume(request, action="reset_password", key=form.cleaned_data["email"].lower()):
            return too_many(request)
        with refusals_on(form):
            request_reset(form.cleaned_data["email"])
            asked = True
    context = {"form": form, "asked": asked, "sends_mail": settings.SENDS_MAIL}
    return render(request, "account/forgotten_password.html", context)


def too_many(request: HttpRequest) -> HttpResponse:
    response = render(request, "429.html", status=429)
    response["Retry-After"] = 60
    return response


urlpatterns = [
    path("accounts/login/", allauth_views.login, name="account_login"),
    path("accounts/logout/", allauth_views.logout, name="account_logout"),
    path("accounts/signup/", sign_up_page, name="account_signup"),
    path("accounts/password/reset/", forgotten_password, name="account_reset_password"),
]
