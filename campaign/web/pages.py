"""What every page of a track or campaign starts from: the visitor's standing in place of the slug."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from campaign.problems import describe
from campaign.vocabulary import worded_for
from evaluation.problems import InputError
from tracks.access.standing import CampaignStanding, Standing, as_organiser, in_campaign, in_track
from tracks.models import Job
from tracks.refusals import Refused

View = Callable[..., HttpResponseBase]
ROWS_ON_A_PAGE = 50


def track_page(view: View) -> View:
    """For anyone who may know of the track. The view gets `(request, who, ...)`."""

    @wraps(view)
    def page(request: HttpRequest, track: str, **arguments: Any) -> HttpResponseBase:
        who = in_track(request.user, track)
        with worded_for(who.track.kind):
            return view(request, who, **arguments)

    return page


def organiser_page(view: View) -> View:
    @wraps(view)
    def page(request: HttpRequest, track: str, **arguments: Any) -> HttpResponseBase:
        who = as_organiser(request.user, track)
        with worded_for(who.track.kind):
            return view(request, who, **arguments)

    return login_required(page)


def campaign_page(view: View) -> View:
    @wraps(view)
    def page(request: HttpRequest, campaign: str, **arguments: Any) -> HttpResponseBase:
        return view(request, in_campaign(request.user, campaign), **arguments)

    return page


def show(request: HttpRequest, who: CampaignStanding, template: str, **context: Any) -> HttpResponse:
    track = who.track if isinstance(who, Standing) else None
    with worded_for(track.kind) if track else nullcontext():
        return render(request, template, {"who": who, "campaign": who.campaign, "track": track, **context})


def paged(request: HttpRequest, rows: Any, size: int = ROWS_ON_A_PAGE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def sent(request: HttpRequest, form: str | None = None) -> QueryDict | None:
    """What to bind a form to. Where a page has several, each one's button says which it is."""
    return request.POST if request.method == "POST" and form in (None, request.POST.get("do")) else None


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show on the form what an action refuses. Return from inside the block; after it, show the form again."""
    try:
        yield
    except Refused as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, str(refusal))
    except InputError as error:
        form.add_error(None, [describe(problem) for problem in error.problems])


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """For a button, which has no form to show a refusal on."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


def next_page(request: HttpRequest, otherwise: str = "/") -> str:
    """Where the visitor was going, if that is on this site."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_ours = address.startswith("/") and address.isprintable() and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else otherwise


def follow(job: Job, then: str) -> HttpResponse:
    """Show the job's progress, and go on to the address `then` when it is done."""
    return redirect(reverse("job", args=[job.pk], query={"next": then}))
