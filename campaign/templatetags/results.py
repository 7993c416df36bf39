"""Tags and filters of the results pages."""

from typing import Any

from django import template

from campaign.results.choices import Choice, View
from campaign.results.links import SiteLinks
from campaign.results.live import live_context
from campaign.results.markup import p_value, percent, signed
from campaign.results.pages import cached_body
from campaign.web.run_forms import type_label
from tracks.access.results import readable_publications, reading_among
from tracks.access.standing import Standing
from tracks.models import Publication
from tracks.queries.editions import edition_for

register = template.Library()
for each in (type_label, signed, p_value, percent):
    register.filter(each)


@register.inclusion_tag("results/on_track_page.html", takes_context=True)
def results_overview(context: template.Context) -> dict[str, Any]:
    """The latest released table that the reader may see and the live one, or nothing."""
    who: Standing = context["who"]
    shown: dict[str, Any] = {"live": live_context(who)}
    if released := _released(who):
        reading = reading_among(who, released, None)
        shown["published"] = cached_body(
            "overview", View(edition_for(reading), Choice()), SiteLinks.of(who.track, reading)
        )
    return shown


@register.simple_tag(takes_context=True)
def to(context: template.Context, name: str, **query: Any) -> str:
    """The address of another page of the same publication."""
    return str(context["sheet"].page(name, **query))


@register.filter
def ratio(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def _released(who: Standing) -> list[Publication]:
    return [each for each in readable_publications(who) if not each.is_draft and not each.taken_down]
