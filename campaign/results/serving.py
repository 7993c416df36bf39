"""Plots and files as HTTP answers, for pages and API alike, and the terms on which a cache may keep an answer."""

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response, set_response_etag

from campaign.downloads import download
from campaign.results.archive import ARCHIVE
from campaign.results.choices import Choice, View
from campaign.results.exports import export
from campaign.results.plots import MEDIA_TYPES, cached_plot
from tracks import files
from tracks.access.results import Reading
from tracks.models import Track
from tracks.queries.editions import edition_for
from tracks.refusals import Hidden


def view_of(request: HttpRequest, reading: Reading) -> View:
    return View(edition_for(reading), Choice.of(request.GET))


def cacheable(request: HttpRequest, reading: Reading, response: HttpResponse) -> HttpResponseBase:
    """Let caches keep what any visitor would get, but only if they ask again each time: it may be taken down."""
    if not reading.is_shared or request.user.is_authenticated or request.META.get("CSRF_COOKIE_NEEDS_UPDATE"):
        return response
    response["Cache-Control"] = "public, no-cache"
    set_response_etag(response)
    return get_conditional_response(request, etag=response["ETag"], response=response) or response


def plot_answer(request: HttpRequest, reading: Reading, kind: str, format: str) -> HttpResponseBase:
    drawn = cached_plot(view_of(request, reading), kind, format)
    return cacheable(request, reading, HttpResponse(drawn, content_type=MEDIA_TYPES[format]))


def file_answer(request: HttpRequest, track: Track, reading: Reading, name: str) -> HttpResponseBase:
    publication = reading.publication
    prefix = f"{track.slug}-{publication.number}"
    if name == ARCHIVE:
        reading.require_tables()
        if not publication.has_archive:
            raise Hidden
        return FileResponse(files.open_kept(publication.archive), as_attachment=True, filename=f"{prefix}.zip")
    found = export(view_of(request, reading), name)
    return download(found.chunks, f"{prefix}-{found.name}", found.media_type)
