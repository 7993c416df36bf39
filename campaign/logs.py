"""Log lines, as text or JSON, with no secret in them. Links that invite or reset carry theirs in the path."""

import json
import logging
import os
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from tracks.outages import is_outage

logger = logging.getLogger("campaign.requests")
HIDDEN = "[hidden]"
SLASH = "(?:/|%2F|%252F)"
LEADS_TO_A_SECRET = re.compile(
    rf"((?:{SLASH}(?:link|key|confirm-email){SLASH})|\bBearer\s+)[\w:%.=~-]+|(://[^/\s:@]*:)[^/\s]+(?=@)", re.IGNORECASE
)
SHORTEST_PASSWORD = 8  # A shorter one is likely to be a common word too.


class Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(self, record)
        start = "{} {} {}: {}".format(*(entry.pop(key) for key in ("time", "level", "logger", "message")))
        traceback = entry.pop("exception", "")
        return "\n".join(filter(None, [" ".join([start, *(f"{key}={entry[key]}" for key in entry)]), traceback]))


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps({**_entry(self, record), "process": record.process}, default=str)


def log_requests(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """A line for each request. It names the route and never the address, the headers or the body."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.monotonic()
        response = respond(request)
        if logger.isEnabledFor(logging.INFO) and (request.path != "/healthz" or response.status_code != 200):
            match = request.resolver_match
            # Asking a lazy user who it is would cost a query, and the database may be away.
            user = vars(request).get("user")
            facts = {
                "method": request.method,
                "route": match and match.route,
                "track": match and match.kwargs.get("track"),
                "status": response.status_code,
                "user": getattr(vars(user).get("_wrapped", user), "pk", None) if user is not None else None,
                "seconds": round(time.monotonic() - started, 3),
            }
            logger.info("request", extra={"facts": facts})
        return response

    return middleware


def without_secrets(text: str) -> str:
    passwords = [urlsplit(os.environ.get(name, "")).password for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL")]
    for secret in filter(None, [settings.SECRET_KEY, os.environ.get("RUNPOOL_S3_SECRET_KEY"), *passwords]):
        if len(secret) >= SHORTEST_PASSWORD:
            text = text.replace(secret, HIDDEN).replace(unquote(secret), HIDDEN)
    return LEADS_TO_A_SECRET.sub(lambda found: (found[1] or found[2]) + HIDDEN, text)


def _entry(formatter: logging.Formatter, record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": without_secrets(record.getMessage()),
        **getattr(record, "facts", {}),
    }
    if record.exc_info and is_outage(record.exc_info[1]):
        entry["exception"] = without_secrets(repr(record.exc_info[1]))  # Every request meets it, and none is at fault.
    elif record.exc_info:
        entry["exception"] = without_secrets(formatter.formatException(record.exc_info))
    return entry
