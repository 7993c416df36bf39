"""A table of results, published or live, made ready for `results/grid.html`."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from campaign.results.choices import Choice
from evaluation.significance import ALPHA, TESTS
from evaluation.tables import SYMBOLS, TOP_NOTE
from tracks.queries.tables import Heading, Row, Table

ROWS_ON_A_PAGE = 100
Link = Callable[..., str]


def grid(table: Table, choice: Choice, link: Link, run_link: Link | None = None, size: int = ROWS_ON_A_PAGE) -> dict:
    """`link(**query)` leads to this table under another choice."""
    measure = choice.measure_in(table)
    state = {**choice.filters, "measure": choice.measure, "run": choice.runs}
    page = paged(choice.rows_in(table), choice, size, link, **state, sort=choice.sort, reverse=choice.reverse)
    every = table.rows.values()

    def sorter(label: str, sort: str = "", by: Heading | None = None) -> dict[str, Any]:
        current = choice.sort == sort and (by is None or by.name == measure)
        falling = bool(by and by.higher_is_better) != choice.reverse
        again = {"sort": sort, "reverse": current and not choice.reverse}
        return {
            "label": label,
            "order": current and ("descending" if falling else "ascending"),
            "link": link(**{**state, "measure": by.name if by else choice.measure}, **again),
            "chosen": by and by.name == measure,
        }

    tasks, types = table.tasks, table.types
    shown: dict[str, Any] = {
        "table": table,
        "page": page,
        "tasks": tasks if len(tasks) > 1 else {},
        "types": types if len(types) > 1 else [],
        "ranked": any(row.ranks for row in every),
        "intervals": any(row.intervals for row in every),
        "pooled": any(row.run.pooled is not None for row in every),
        "marks_note": marks_note() if any(row.top for row in every) else "",
        "judged": "" if table.share_judged in table.headings else table.share_judged,
        "names": [sorter(_("Run"), "run"), sorter(_("Team"), "team")],
        "measures": [sorter(heading.label, by=heading) for heading in table.headings.values()],
    }
    words = {True: _("yes"), False: _("no"), None: ""}
    shown["groups"] = [
        {
            "late": late,
            "rows": [
                {
                    "run": row.run,
                    "link": run_link and run_link(row.run.id),
                    "ticked": row.run.id in choice.runs,
                    "rank": str(row.ranks[measure][0]) if row.ranks else "",
                    "cells": _cells(row, table, measure, shown["judged"]),
                    "pooled": words[row.run.pooled],
                }
                for row in rows
            ],
        }
        for late, rows in groupby(page["rows"], lambda row: row.run.late)
    ]
    return shown


def paged(rows: Sequence[Any] | Any, choice: Choice, size: int, link: Link, /, **query: Any) -> dict[str, Any]:
    """One page of rows, for `results/pager.html`."""
    page = Paginator(range(len(rows)), size).get_page(choice.page)
    return {
        "rows": rows[max(page.start_index() - 1, 0) : page.end_index()],
        "first": page.start_index(),
        "last": page.end_index(),
        "total": len(rows),
        "several": page.has_other_pages(),
        "previous": page.has_previous() and link(**query, page=page.number - 1),
        "next": page.has_next() and link(**query, page=page.number + 1),
    }


def marks_note() -> str:
    return _(TOP_NOTE) % {"test": _(TESTS["tukey"]), "alpha": f"{ALPHA:g}"}


def written(value: float, heading: Heading) -> str:
    return f"{value:.0f}" if heading.is_count else f"{value:.4f}"


def percent(share: float) -> str:
    """Only the whole is 100%."""
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _cells(row: Row, table: Table, measure: str, judged: str) -> SafeString:
    """Only numbers go in, so nothing needs escaping. The template engine would spend most of a page's time here."""
    cells = []
    for name, heading in table.headings.items():
        score = written(row.scores[name], heading)
        if row.ranks and row.ranks[name][0] == 1:
            score = f"<b>{score}</b>"
        mark = f"<sup>{SYMBOLS['top']}</sup>" if name in row.top else ""
        cells.append(f'<td class="score{" chosen" * (name == measure)}">{score}{mark}</td>')
        if name == measure and row.intervals:
            low, high = (f"{end:.{0 if heading.is_count else 3}f}" for end in row.intervals[name])
            cells.append(f'<td class="interval">{low}–{high}</td>')
    if judged:
        cells.append(f'<td class="number">{percent(row.scores[judged])}</td>')
    return mark_safe("".join(cells))
