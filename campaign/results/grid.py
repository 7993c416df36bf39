"""A table of results, published or live, made ready for `results/grid.html`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.utils.translation import gettext as _

from campaign.results import markup
from campaign.results.choices import Choice
from campaign.results.markup import cell, linked, percent, written
from campaign.web.run_forms import type_label
from evaluation.significance import ALPHA, TESTS
from evaluation.tables import SYMBOLS, TOP_NOTE
from tracks.queries.tables import Heading, Row, Table

ROWS_ON_A_PAGE = 100
ROWS_SEEN_AT_ONCE = 25
Link = Callable[..., str]


def grid(
    table: Table,
    choice: Choice,
    link: Link,
    run_link: Link | None = None,
    size: int = ROWS_ON_A_PAGE,
    ticks: bool = False,
) -> dict:
    """`link(**query)` leads to this table under another choice."""
    measure = choice.measure_in(table)
    state = {**choice.filters, "measure": choice.measure, "run": choice.runs}
    page = paged(choice.rows_in(table), choice, size, link, **state, sort=choice.sort, reverse=choice.reverse)
    # Runs sent in time come first, and have ranks and marks if any run has.
    leader = next(iter(table.chosen(measure)), None)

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
        "ticks": ticks,
        "findable": choice.find or len(table.rows) > ROWS_SEEN_AT_ONCE,
        "ranked": bool(leader and leader.ranks),
        "intervals": bool(leader and leader.intervals),
        "pooled": table.knows_pool,
        "marks_note": marks_note() if leader and leader.top else "",
        "judged": "" if table.share_judged in table.headings else table.share_judged,
        "names": [sorter(_("Run"), "run"), sorter(_("Team"), "team")],
        "measures": [sorter(heading.label, by=heading) for heading in table.headings.values()],
    }
    shown["groups"] = [
        {"late": late, "rows": markup.rows(_lines(rows, shown, choice, run_link))}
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


def _lines(rows: Iterable[Row], shown: dict[str, Any], choice: Choice, run_link: Link | None) -> Iterator[str]:
    table: Table = shown["table"]
    measure, ticked = choice.measure_in(table), set(choice.runs)
    baseline = f' <span class="tag quiet">{escape(_("baseline"))}</span>'
    types = {name: cell(type_label(name)) for name in ["", *shown["types"]]}
    pooled = {True: cell(_("yes")), False: cell(_("no")), None: cell("")}
    for row in rows:
        run, cells = row.run, []
        if shown["ticks"]:
            tick = f'value="{escape(run.id)}" aria-label="{escape(run.label)}"{" checked" * (run.id in ticked)}'
            cells.append(f'<td><input type="checkbox" name="run" {tick}></td>')
        if shown["ranked"]:
            cells.append(f'<td class="number">{row.ranks[measure][0] if row.ranks else ""}</td>')
        name = linked(run.name, run_link(run.id) if run_link else "")
        cells += f'<th scope="row">{name}{baseline * run.baseline}</th>', cell(run.team, "wraps")
        if shown["tasks"]:
            cells.append(cell(run.task_title, "wraps"))
        if shown["types"]:
            cells.append(types[run.type])
        cells += _scores(row, table, measure)
        if shown["judged"]:
            cells.append(cell(percent(row.scores[shown["judged"]]), "number"))
        if shown["pooled"]:
            cells.append(pooled[run.pooled])
        yield "".join(cells)


def _scores(row: Row, table: Table, measure: str) -> Iterator[str]:
    for name, heading in table.headings.items():
        score = written(row.scores[name], heading)
        if row.ranks and row.ranks[name][0] == 1:
            score = f"<b>{score}</b>"
        if name in row.top:
            score += f"<sup>{SYMBOLS['top']}</sup>"
        yield f'<td class="score chosen">{score}</td>' if name == measure else f'<td class="score">{score}</td>'
        if name == measure and row.intervals:
            (low, high), decimals = row.intervals[name], 0 if heading.is_count else 3
            yield f'<td class="interval">{low:.{decimals}f}–{high:.{decimals}f}</td>'
