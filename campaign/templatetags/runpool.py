"""Tags and filters that every template has."""

import html
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

import nh3
from django import template
from django.contrib.humanize.templatetags import humanize
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.dates import MONTHS_ALT
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from campaign.problems import describe
from evaluation.problems import Problem
from tracks.access.phases import awaits_runs, stage

register = template.Library()
register.filter("stage", stage)
register.filter("awaits_runs", awaits_runs)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_parser().render(text)))


@register.filter
def moment(when: datetime | None, clock: str = "%H:%M") -> str:
    """A time in the reader's zone, which it names."""
    if when is None:
        return "–"
    local = timezone.localtime(when)
    zone = local.tzname() or ""
    # Django's date formats take most of the time of a long list. Nothing here is anybody's text.
    shown = f"{local.day} {MONTHS_ALT[local.month]} {local.year:04}, {local:{clock}}"
    return mark_safe(f'<time datetime="{when.isoformat()}">{shown} {zone if zone.isalpha() else f"UTC{zone}"}</time>')


@register.filter
def options(names: Iterable[str], chosen: str | None = None) -> SafeString:
    """For a list of hundreds, where a loop in the template would take most of the page's time."""
    escaped = ((html.escape(name), " selected" if name == chosen else "") for name in names)
    return mark_safe("".join(f'<option value="{name}"{selected}>{name}</option>' for name, selected in escaped))


@register.filter(is_safe=True)
def intcomma(value: Any) -> str:
    """As Django's, which takes most of the time of a table of counts."""
    if type(value) is not int:
        return humanize.intcomma(value)
    return str(value) if abs(value) < 1000 else f"{value:,}".replace(",", formats.get_format("THOUSAND_SEPARATOR"))


@register.filter
def figure(value: float | None) -> str:
    """A score to four decimals, with a point in every language, as papers print it."""
    return "–" if value is None else f"{value:.4f}"


@register.inclusion_tag("parts/problems.html")
def problem_list(problems: Iterable[Problem | Mapping[str, Any]]) -> dict[str, Any]:
    """Problems, or their stored JSON, each with its count and first lines."""
    found = [problem if isinstance(problem, Problem) else Problem.from_json(problem) for problem in problems]
    return {"problems": [(problem, describe(problem)) for problem in found]}


@register.simple_tag(takes_context=True)
def tab(context: template.Context, name: str, slug: str, label: str, exact: bool = False) -> str:
    """A link in a row of tabs. It is the current one on its own page and, unless `exact`, on those below it."""
    address, here = reverse(name, args=[slug]), context["request"].path
    current = here == address if exact else here.startswith(address)
    return format_html('<a href="{}"{}>{}</a>', address, mark_safe(' aria-current="page"' if current else ""), label)
