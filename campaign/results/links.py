"""Where a published page's links lead. The archive has links of its own, so one set of templates serves both."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlencode

from django.conf import settings
from django.urls import reverse

from tracks.access.results import Reading
from tracks.models import Track


class Links(Protocol):
    """Each method gives "" for what cannot be reached from here."""

    @property
    def is_static(self) -> bool: ...

    @property
    def permanent(self) -> str: ...

    def page(self, name: str, **query: Any) -> str: ...

    def plot(self, kind: str, format: str, **query: Any) -> str: ...

    def file(self, name: str, **query: Any) -> str: ...


@dataclass(frozen=True)
class SiteLinks:
    base: str
    previewed_as: str = ""
    is_static = False

    @classmethod
    def of(cls, track: Track, reading: Reading) -> "SiteLinks":
        return cls(reverse("publication", args=[track.slug, reading.publication.number]), reading.previewed_as)

    @property
    def permanent(self) -> str:
        return f"{settings.SITE_URL}{self.base}"

    def page(self, name: str, **query: Any) -> str:
        return self._to("" if name == "table" else f"{name}/", query)

    def plot(self, kind: str, format: str, **query: Any) -> str:
        return self._to(f"plots/{kind}.{format}", query)

    def file(self, name: str, **query: Any) -> str:
        return self._to(f"files/{name}", query)

    def _to(self, path: str, query: Mapping[str, Any]) -> str:
        return with_query(self.base + path, {**query, "as": self.previewed_as})


def with_query(address: str, query: Mapping[str, Any]) -> str:
    given = {name: 1 if value is True else value for name, value in query.items() if value}
    return f"{address}?{urlencode(given, doseq=True)}" if given else address
