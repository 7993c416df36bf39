"""When a request had arrived in whole. That decides a deadline, and on deadline night it may then wait for a thread."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

KEY = "runpool.arrived_at"  # Headers reach the environment as HTTP_*, so no client can set this.


def arrived_at(request: HttpRequest) -> datetime | None:
    """None under another web server than ours."""
    return request.META.get(KEY)


class TimedParser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        self.last_byte_at = timezone.now()
        taken: int = super().received(data)
        return taken


class TimedTask(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environment: dict[str, Any] = super().get_environment()
        environment[KEY] = self.request.last_byte_at
        return environment
