"""Wording for assessors, grades and qrels, wherever a page shows them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from campaign.templatetags.runpool import intcomma
from evaluation.merging import RULES

register = template.Library()


@register.filter
def marked(assessor: Any) -> str:
    """An assessor's name, or that of a row about one, with the mark that a model's always carries."""
    name, kind = (assessor["name"], assessor["kind"]) if isinstance(assessor, dict) else (assessor.name, assessor.kind)
    return format_html('{} <span class="tag warning">{}</span>', name, _("model")) if kind == "model" else str(name)


@register.filter
def share(value: float | None) -> str:
    return "–" if value is None else f"{value:.0%}"


@register.filter
def spread_cells(row: Mapping[str, Any]) -> SafeString:
    """The cells under quality/spread_head.html. They are many, and hold only numbers."""
    seconds = "–" if row["median_seconds"] is None else str(int(row["median_seconds"] + 0.5))
    cells = [*map(intcomma, [*row["grades"].values(), row["cannot_judge"]]), share(row["relevant_share"]), seconds]
    return mark_safe("".join(f'<td class="number">{cell}</td>' for cell in cells))


@register.filter
def coefficient(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


@register.filter
def grade_label(value: int | None, scale: Iterable[Mapping[str, Any]]) -> str:
    if value is None:
        return "–"
    return " ".join([str(value), *(grade["label"] for grade in scale if grade["value"] == value)])


@register.filter
def rule_label(rule: str) -> str:
    return _(RULES[rule]) if rule else _("None: the assessors must agree")


@register.inclusion_tag("quality/confusion.html")
def confusion_table(grades: Sequence[int], counts: Any, rows: str, columns: str) -> dict[str, Any]:
    """`rows` and `columns` say whose grades those are."""
    lines = [(grade, [int(count) for count in line]) for grade, line in zip(grades, counts, strict=True)]
    return {"grades": grades, "lines": lines, "rows": rows, "columns": columns}
