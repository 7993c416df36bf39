"""The operator's view of the site's accounts. It opens no campaign."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from campaign.web.account.fields import InvitationForm
from campaign.web.pages import paged, refusals_as_messages, refusals_on, sent
from tracks.access import people
from tracks.actions.accounts import stop_creating_campaigns
from tracks.actions.erasure import erase_account
from tracks.actions.invitations import invite_to_create_campaigns
from tracks.actions.passwords import issue_reset_link


@login_required
def accounts(request: HttpRequest) -> HttpResponse:
    operator, form, secret = people.require_operator(request.user), InvitationForm(sent(request)), ""
    if form.is_valid():
        with refusals_on(form):
            secret, form = invite_to_create_campaigns(operator, **form.cleaned_data), InvitationForm()
    context = {
        "page": paged(request, people.visible_accounts(operator, request.GET.get("search", "")), 50),
        "invitations": people.visible_invitations(operator).filter(campaign=None),
    }
    return render(request, "account/site_people.html", {"form": form, "secret": secret, **context})


@login_required
def one_account(request: HttpRequest, account_id: int) -> HttpResponse:
    operator, secret = people.require_operator(request.user), ""
    account = people.visible_account(operator, account_id)
    with refusals_as_messages(request):
        if sent(request, "reset"):
            secret = issue_reset_link(operator, account)
        elif sent(request, "stop"):
            stop_creating_campaigns(operator, account)
            return redirect("site_account", account.pk)
        elif sent(request, "erase"):
            erase_account(operator, account)
            messages.success(request, _("The account is erased."))
            return redirect("site_people")
    return render(request, "account/site_account.html", {"account": account, "secret": secret})


urlpatterns = [
    path("site/people/", accounts, name="site_people"),
    path("site/people/<int:account_id>/", one_account, name="site_account"),
]
