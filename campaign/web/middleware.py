from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

Respond = Callable[[HttpRequest], HttpResponseBase]
known_zones = cache(available_timezones)


def readers_time_zone(respond: Respond) -> Respond:
    """Show and read times in the zone that the browser has put in a cookie. The API always uses UTC."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        zone = unquote(request.COOKIES.get("time_zone", ""))
        known = zone and not request.path.startswith("/api/") and zone in known_zones()
        with timezone.override(zone if known else None):
            return respond(request)

    return middleware


def private_by_default(respond: Respond) -> Respond:
    """No cache may keep an answer unless its view says so."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware
