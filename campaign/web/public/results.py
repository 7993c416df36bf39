"""A track's results. The bodies come from `campaign.results`; what depends on the reader is added here."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from campaign.results.archive import ARCHIVE
from campaign.results.choices import Choice
from campaign.results.links import SiteLinks
from campaign.results.live import live_context
from campaign.results.pages import cached_body
from campaign.results.serving import cacheable, file_answer, plot_answer, view_of
from campaign.web.pages import refusals_as_messages, show, track_page
from tracks.access.results import Reading, own_team, readable_publications, reading, reading_among
from tracks.access.standing import Standing
from tracks.actions.publications import reveal_team
from tracks.queries.publishing import archiving
from tracks.refusals import Hidden

PAGES = ("run", "topic", "compare", "pairs", "trust", "about")


@require_safe
@track_page
def published_page(
    request: HttpRequest, who: Standing, number: int | None = None, name: str = "table"
) -> HttpResponseBase:
    readable = readable_publications(who)
    if number is None and not readable:
        return show(request, who, "results/unpublished.html", live=live_context(who, Choice.of(request.GET)))
    read = reading_among(who, readable, number, request.GET.get("as", ""))
    view, links = view_of(request, read), SiteLinks.of(who.track, read)
    released = [each for each in readable if not each.is_draft and not each.taken_down]
    latest = released[0] if released else None
    context = {
        "name": name,
        "reading": read,
        "publication": read.publication,
        "newer": latest if latest and latest.number > read.publication.number else None,
        "body": cached_body(name, view, links),
        "about": links.page("about"),
    }
    if name == "table":
        context["plots"] = cached_body("plots", view, links)
        context["live"] = live_context(who) if read.publication == latest and not read.previewed_as else None
        if read.publication.anonymous and not read.previewed_as and (team := own_team(who, read.publication)):
            context.update(own_team=team, own_runs=team.runs.order_by("alias"))
    elif name == "about":
        context.update(
            versions=released, archive=not read.only_team and links.file(ARCHIVE), archiving=archiving(read.publication)
        )
    return cacheable(request, read, show(request, who, "results/page.html", **context))


@require_safe
@track_page
def leaderboard(request: HttpRequest, who: Standing) -> HttpResponse:
    if (live := live_context(who, Choice.of(request.GET))) is None:
        raise Hidden
    return show(request, who, "results/unpublished.html", live=live)


@require_safe
@track_page
def plot(request: HttpRequest, who: Standing, number: int, kind: str, format: str) -> HttpResponseBase:
    return plot_answer(request, _reading(request, who, number), kind, format)


@require_safe
@track_page
def file(request: HttpRequest, who: Standing, number: int, name: str) -> HttpResponseBase:
    return file_answer(request, who.track, _reading(request, who, number), name)


@login_required
@require_POST
@track_page
def reveal(request: HttpRequest, who: Standing, number: int) -> HttpResponse:
    alias = request.POST.get("team", "")
    with refusals_as_messages(request):
        reveal_team(who, number, alias)
        messages.success(request, _("The team and its runs now appear under their names."))
    return redirect("manage_publication" if alias and who.organises else "publication", who.track.slug, number)


def _reading(request: HttpRequest, who: Standing, number: int) -> Reading:
    return reading(who, number, request.GET.get("as", ""))


_ONE = "tracks/<slug:track>/results/<int:number>/"
urlpatterns = [
    path("tracks/<slug:track>/results/", published_page, name="results"),
    path("tracks/<slug:track>/results/live/", leaderboard, name="leaderboard"),
    path(_ONE, published_page, name="publication"),
    *(path(f"{_ONE}{name}/", published_page, {"name": name}, name=f"publication_{name}") for name in PAGES),
    path(f"{_ONE}plots/<slug:kind>.<slug:format>", plot, name="publication_plot"),
    path(f"{_ONE}files/<str:name>", file, name="publication_file"),
    path(f"{_ONE}reveal/", reveal, name="reveal_team"),
]
