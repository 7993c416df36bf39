"""Where a single-use link leads. A GET only shows what it offers, since mail scanners open links too."""

from allauth.core import ratelimit
from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext

from campaign.links import offer
from campaign.web.account.entrance import SignInForm, too_many
from campaign.web.account.fields import NewAccountForm, new_password_field
from campaign.web.pages import refusals_on, sent
from tracks.access.people import OpenedLink, open_link
from tracks.access.standing import visible_tracks
from tracks.actions.accounts import verify_email
from tracks.actions.invitations import GRANTS, accept_as_newcomer, accept_invitation
from tracks.actions.links import use_sign_in_link
from tracks.actions.passwords import reset_password
from tracks.models import Invitation, User
from tracks.refusals import Hidden

Purpose = Invitation.Purpose


class ResetForm(forms.Form):
    password = new_password_field()


def link_page(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        link = open_link(secret)
        page = {Purpose.SIGN_IN: _sign_in, Purpose.RESET: _reset}.get(Purpose(link.invitation.purpose), _take_up)
        response = page(request, link)
    except Hidden:
        response = render(request, "account/dead_link.html", status=404)
    # No request from this page names its address. With "no-referrer", browsers would fail Django's check of origin.
    response["Referrer-Policy"] = "strict-origin"
    response["X-Robots-Tag"] = "noindex"
    return response


def _show(request: HttpRequest, link: OpenedLink, **context: object) -> HttpResponse:
    context |= {"link": link.invitation, "offer": offer(link.invitation), "on_link_page": True}
    return render(request, "account/link.html", context)


def _sign_in(request: HttpRequest, link: OpenedLink) -> HttpResponse:
    if request.method == "POST":
        login(request, use_sign_in_link(link))
        return redirect("home")
    return _show(request, link, form=forms.Form(), submit=gettext("Sign in"))


def _reset(request: HttpRequest, link: OpenedLink) -> HttpResponse:
    form = ResetForm(sent(request))
    if form.is_valid():
        with refusals_on(form):
            login(request, reset_password(link, form.cleaned_data["password"]))
            messages.success(request, gettext("Your password is set. Your other sessions and your tokens have ended."))
            return redirect("home")
    return _show(request, link, form=form, submit=gettext("Set password"))


def _take_up(request: HttpRequest, link: OpenedLink) -> HttpResponse:
    if not isinstance(request.user, User):
        return _take_up_as_stranger(request, link)
    form = forms.Form(sent(request))
    if form.is_valid():
        with refusals_on(form):
            (accept_invitation if link.invitation.purpose in GRANTS else verify_email)(link, request.user)
            return _onwards(request, link.invitation, request.user)
    submit = gettext("Accept") if link.invitation.purpose in GRANTS else gettext("Confirm")
    return _show(request, link, form=form, submit=submit, as_user=True)


def _take_up_as_stranger(request: HttpRequest, link: OpenedLink) -> HttpResponse:
    """Both ways in are on this page, so that the secret never travels in another page's address."""
    signing_in = sent(request, "sign_in")
    sign_in = SignInForm(signing_in, request=request, auto_id="sign_in_%s")
    newcomer = NewAccountForm(
        None if signing_in else sent(request), initial={"email": link.invitation.email if link.by_mail else ""}
    )
    if signing_in and not ratelimit.consume(request, action="login"):
        return too_many(request)
    if sign_in.is_valid():
        login(request, sign_in.user)
        return _take_up(request, link)
    if newcomer.is_valid():
        if not ratelimit.consume(request, action="signup"):
            return too_many(request)
        with refusals_on(newcomer):
            user = accept_as_newcomer(link, **newcomer.cleaned_data)
            login(request, user)
            return _onwards(request, link.invitation, user)
    return _show(
        request,
        link,
        newcomer=newcomer if link.invitation.purpose in GRANTS else None,
        sign_in=sign_in if link.invitation.purpose != Purpose.FIRST_ACCOUNT else None,
    )


def _onwards(request: HttpRequest, link: Invitation, user: User) -> HttpResponse:
    if link.purpose == Purpose.VERIFY:
        messages.success(request, gettext("Your address is confirmed."))
        return redirect("home")
    if link.track:
        return redirect("judge" if link.assessor else "manage", link.track.slug)
    if link.team:
        messages.success(request, gettext("You are now a member of %(team)s.") % {"team": link.team})
        entered = list(visible_tracks(user).filter(entries__team=link.team)[:2])
        if len(entered) == 1:
            return redirect("participate", entered[0].slug)
    return redirect(reverse("campaign", args=[link.campaign.slug]) if link.campaign else "new_campaign")


urlpatterns = [path("link/<slug:secret>/", link_page, name="link")]
