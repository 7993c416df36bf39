"""The bodies of a publication's pages. They depend on no request, so the site caches them and the archive copies them.

Each function gives the context of the template `results/NAME.html`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from campaign.results.choices import View
from campaign.results.kept import Kept
from campaign.results.links import Links, SiteLinks
from campaign.results.pages import analyses, runs, tables
from campaign.results.pages.sheet import Sheet
from campaign.vocabulary import worded_for

CONTEXTS: dict[str, Callable[[Sheet], dict[str, Any]]] = {
    "overview": tables.table,
    "table": partial(tables.table, ticks=True),
    "plots": tables.plots,
    "run": runs.run,
    "topic": runs.topic,
    "compare": runs.compare,
    "pairs": analyses.pairs,
    "trust": analyses.trust,
    "about": tables.about,
}
_bodies = Kept[SafeString](256)


def body(name: str, view: View, links: Links) -> SafeString:
    sheet, table = Sheet(view, links), view.table
    context = {
        "name": name,
        "sheet": sheet,
        "edition": view.edition,
        "publication": view.edition.publication,
        "table": table,
        "choice": view.choice,
        "measure": table.headings[view.measure],
        "is_static": links.is_static,
    }
    with worded_for(view.edition.publication.track.kind):
        return mark_safe(render_to_string(f"results/{name}.html", context | CONTEXTS[name](sheet)))


def cached_body(name: str, view: View, links: SiteLinks) -> SafeString:
    return _bodies.get(view, (name, links), lambda: body(name, view, links))
