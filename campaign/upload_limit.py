"""The words for an oversized upload. waitress refuses it from its headers, so Django never hears of it."""

import json

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge


def too_large_message() -> str:
    return _(
        "An upload must be smaller than %(limit)s. Compress the file with gzip, or ask the site's operator to raise "
        "RUNPOOL_LIMIT_UPLOAD_BYTES or to load it on the server with “runpool import”."
    ) % {"limit": filesizeformat(settings.UPLOAD_BYTES)}


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": self.body}, ensure_ascii=False).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Explaining(ErrorTask):
    def execute(self) -> None:
        if isinstance(self.request.error, RequestEntityTooLarge):
            self.request.error = _TooLarge(too_large_message())
        super().execute()


class ExplainingChannel(HTTPChannel):
    error_task_class = _Explaining
