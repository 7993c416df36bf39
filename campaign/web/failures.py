"""The answer to a request that the server could not finish. Nothing here may need the database."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from tracks.outages import StorageAway, is_outage

SECONDS_TO_WAIT = 5


def server_error(request: HttpRequest) -> HttpResponse:
    """503 while a service is away, which tells a client to send the request again. Anything else is a 500."""
    error = sys.exception()
    away = is_outage(error)
    if not away:
        detail = _("The server could not finish this request. Try it again in a moment.")
    elif isinstance(error, StorageAway | OSError):
        detail = _("The site cannot use its file storage just now. Send your request again in a moment.")
    else:
        detail = _("The site cannot reach its database just now. Send your request again in a moment.")
    if request.path.startswith("/api/"):
        response: HttpResponse = JsonResponse({"detail": detail})
    else:
        response = HttpResponse(render_to_string("503.html" if away else "500.html", {"detail": detail}))
    response.status_code = 503 if away else 500
    if away:
        response["Retry-After"] = SECONDS_TO_WAIT
    return response
