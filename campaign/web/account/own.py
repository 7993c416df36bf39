"""A person's own account: name, language, address, password, tokens, and erasing it."""

from typing import Any

from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import get_language, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.web.account.entrance import too_many
from campaign.web.account.fields import email_field, new_password_field, signed_in
from campaign.web.pages import refusals_as_messages, refusals_on, sent
from tracks.actions import accounts, tokens
from tracks.actions.erasure import erase_own_account
from tracks.actions.passwords import change_password


class ProfileForm(forms.Form):
    name = forms.CharField(label=pgettext_lazy("of a person", "Name"), max_length=200, required=False)
    language = forms.ChoiceField(label=_("Language of pages and mail"), choices=settings.LANGUAGES)


class GuardedForm(forms.Form):
    current_password = forms.CharField(
        label=_("Current password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest, name: str, **options: Any) -> None:
        super().__init__(sent(request, name), auto_id=f"{name}_%s", **options)
        if not signed_in(request).has_usable_password():
            del self.fields["current_password"]


class PasswordForm(GuardedForm):
    password = new_password_field()


class AddressForm(GuardedForm):
    email = email_field()
    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What the token is for"), max_length=100)


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    profile = ProfileForm(sent(request, "profile"), initial={"name": user.name, "language": get_language()})
    password = PasswordForm(request, "password")
    address = AddressForm(request, "address", initial={"email": user.email})
    erase = GuardedForm(request, "erase")
    if any(form.is_valid() for form in (password, address, erase)) and not ratelimit.consume(
        request, action="change_password"
    ):
        return too_many(request)

    if profile.is_valid():
        with refusals_on(profile):
            accounts.update_account(user, **profile.cleaned_data)
            return _saved(request, _("Saved."))
    if password.is_valid():
        with refusals_on(password):
            change_password(user, **password.cleaned_data)
            update_session_auth_hash(request, user)
            return _saved(request, _("Your password is changed, and your other sessions have ended."))
    if address.is_valid():
        with refusals_on(address):
            accounts.change_email(user, **address.cleaned_data)
            return _saved(request, _("Your address is saved."))
    if erase.is_valid():
        with refusals_on(erase):
            erase_own_account(user, **erase.cleaned_data)
            logout(request)
            messages.success(request, _("Your account is erased."))
            return redirect("home")
    shown = {"profile": profile, "password": password, "address": address, "erase": erase}
    return render(request, "account/account.html", {**shown, "sends_mail": settings.SENDS_MAIL})


def _saved(request: HttpRequest, message: Any) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")


@login_required
@require_POST
def resend_verification(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not ratelimit.consume(request, action="confirm_email", key=user.email):
        return too_many(request)
    with refusals_as_messages(request):
        accounts.resend_verification(user)
        messages.success(request, _("A link is on its way to your address."))
    return redirect("account")


@login_required
def tokens_page(request: HttpRequest) -> HttpResponse:
    user, form, secret = signed_in(request), TokenForm(sent(request)), ""
    if form.is_valid():
        with refusals_on(form):
            secret, form = tokens.create_token(user, **form.cleaned_data)[1], TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-pk"), "site_url": settings.SITE_URL}
    return render(request, "account/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(signed_in(request), token_id)
    messages.success(request, _("The token is revoked."))
    return redirect("account_tokens")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/verification/", resend_verification, name="resend_verification"),
    path("account/tokens/", tokens_page, name="account_tokens"),
    path("account/tokens/<int:token_id>/revoke/", revoke_token, name="revoke_token"),
]
