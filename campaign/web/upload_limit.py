"""Refusing an oversized request from its headers, before any of its body is stored."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from campaign.web.middleware import Respond


def too_large_message() -> str:
    return _(
        "An upload may have at most %(limit)s. Compress the file with gzip, or ask the site's operator to raise "
        "RUNPOOL_LIMIT_UPLOAD_BYTES or to load it on the server with “runpool import”."
    ) % {"limit": filesizeformat(settings.UPLOAD_BYTES)}


def refuse_large_uploads(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if not str(length).isdecimal() or float(length) <= settings.UPLOAD_BYTES:
            return respond(request)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": too_large_message()}, status=413)
        return render(request, "413.html", {"reason": too_large_message()}, status=413)

    return middleware
