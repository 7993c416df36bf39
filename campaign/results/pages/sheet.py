from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from campaign.results.choices import View
from campaign.results.grid import ROWS_ON_A_PAGE, paged
from campaign.results.links import Links

ROWS_IN_AN_ARCHIVE = 1000


@dataclass(frozen=True)
class Sheet:
    """A view with its links, which keep to the same qrels and measure unless told otherwise."""

    view: View
    links: Links

    @property
    def kept(self) -> dict[str, str]:
        return {"qrels": self.view.choice.qrels, "measure": self.view.choice.measure}

    def page(self, name: str, **query: Any) -> str:
        return self.links.page(name, **self.kept | query)

    def file(self, name: str, **query: Any) -> str:
        return self.links.file(name, **self.kept | query)

    def plot(self, kind: str, **query: Any) -> dict[str, str]:
        return {format: self.links.plot(kind, format, **self.kept | query) for format in ("svg", "pdf")}

    def paged(
        self, rows: Sequence[Any] | Any, name: str, size: int = ROWS_ON_A_PAGE, /, **query: Any
    ) -> dict[str, Any]:
        """The chosen page of rows, whose neighbours are the page `name` under that `query`."""
        size = ROWS_IN_AN_ARCHIVE if self.links.is_static else size
        return paged(rows, self.view.choice, size, lambda **more: self.page(name, **more), **query)
