"""The bodies of a publication's pages. They depend on no request, so the site caches them and the archive copies them.

Each function gives the context of the template `results/NAME.html`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import polars as pl
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from campaign.results import citing
from campaign.results.choices import View
from campaign.results.grid import ROWS_ON_A_PAGE, grid, paged, percent, written
from campaign.results.links import Links, SiteLinks
from evaluation.measures import parse_measure
from evaluation.significance import ALPHA
from tracks.queries.tables import Row
from tracks.refusals import Hidden

ROWS_IN_AN_ARCHIVE = 1000
RUNS_IN_THE_MATRIX = 20


@dataclass(frozen=True)
class Sheet:
    """A view with its links, which keep to the same qrels and measure unless told otherwise."""

    view: View
    links: Links

    @property
    def kept(self) -> dict[str, str]:
        return {"qrels": self.view.choice.qrels, "measure": self.view.choice.measure}

    @property
    def page_size(self) -> int:
        return ROWS_IN_AN_ARCHIVE if self.links.is_static else ROWS_ON_A_PAGE

    def page(self, name: str, **query: Any) -> str:
        return self.links.page(name, **self.kept | query)

    def file(self, name: str, **query: Any) -> str:
        return self.links.file(name, **self.kept | query)

    def plot(self, kind: str, **query: Any) -> dict[str, str]:
        return {format: self.links.plot(kind, format, **self.kept | query) for format in ("svg", "pdf")}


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
    return mark_safe(render_to_string(f"results/{name}.html", context | CONTEXTS[name](sheet)))


def cached_body(name: str, view: View, links: SiteLinks) -> SafeString:
    """An edition is made anew whenever a switch moves, so what is kept here cannot go stale."""
    return _cached_body(name, view, links, get_language())


@lru_cache(maxsize=256)
def _cached_body(name: str, view: View, links: SiteLinks, language: str) -> SafeString:
    return body(name, view, links)


def _table(sheet: Sheet) -> dict[str, Any]:
    view = sheet.view
    size = len(view.table.rows) if sheet.links.is_static else ROWS_ON_A_PAGE
    shown = grid(view.table, view.choice, partial(sheet.page, "table"), lambda run: sheet.page("run", run=run), size)
    order = {**view.choice.filters, "sort": view.choice.sort, "reverse": view.choice.reverse}
    return {
        "grid": shown,
        "ticked_elsewhere": sorted(set(view.choice.runs) - {row.run.id for row in shown["page"]["rows"]}),
        "downloads": {
            label: sheet.file(f"table.{ending}", **order)
            for label, ending in (("CSV", "csv"), ("JSON", "json"), ("LaTeX", "tex"))
        },
        "eleven_point": sheet.plot("11-point"),
    }


def _plots(sheet: Sheet) -> dict[str, Any]:
    view = sheet.view
    chosen = {**view.choice.filters, "run": view.choice.runs}
    return {
        "any": bool(view.chosen_rows),
        "eleven_point": sheet.plot("11-point", **chosen),
        "cutoffs": sheet.plot("cutoffs", **chosen),
        "means": sheet.plot("means", **chosen),
        "topics": sheet.plot("topics"),
    }


def _run(sheet: Sheet) -> dict[str, Any]:
    view, table, choice = sheet.view, sheet.view.table, sheet.view.choice
    (row,) = view.picked(1)
    run, heading, by_topic = row.run.id, table.headings[view.measure], table.by_topic(row.run.id)
    others = [each for each in table.headings.values() if each != heading]
    field = table.against_the_field(run, view.measure).with_row_index("position")
    sort = choice.sort if choice.sort in ("score", "difference") else ""
    field = field.sort(sort, descending=True, maintain_order=True) if sort else _in_topic_order(field)
    link = partial(sheet.page, "run", run=run)
    page = paged(
        field.reverse() if choice.reverse else field, choice, sheet.page_size, link, sort=sort, reverse=choice.reverse
    )
    other_scores = by_topic[page["rows"]["position"]]
    topics = [
        {
            **_topic_link(sheet, run, each["topic"]),
            "own": written(each["score"], heading),
            "field": [written(each[name], heading) for name in ("best", "median", "worst")],
            "difference": each["difference"],
            "others": [written(scores[other.name], other) for other in others],
        }
        for each, scores in zip(page["rows"].iter_rows(named=True), other_scores.iter_rows(named=True), strict=True)
    ]
    return {
        "run": row.run,
        "summary": [_summary(row, each) for each in table.headings.values()],
        "judged": percent(row.scores[table.share_judged]),
        "marked": bool(row.top),
        "others": others,
        "topics": topics,
        "page": page,
        "sorted": {by: link(sort=by, reverse=by == sort and not choice.reverse) for by in ("score", "difference")}
        | {"topic": link(reverse=not sort and not choice.reverse)},
        "median": sheet.plot("median", run=run),
        "eleven_point": sheet.plot("11-point", run=run, among=True),
        "cutoffs": sheet.plot("cutoffs", run=run, among=True),
        "scores_file": sheet.file("scores.txt", run=run),
        "run_file": view.edition.shows_run_files and sheet.file("run.txt", run=run),
    }


def _summary(row: Row, heading: Any) -> dict[str, Any]:
    return {
        "label": heading.label,
        "description": _(parse_measure(heading.name).description),
        "score": written(row.scores[heading.name], heading),
        "interval": "–".join(written(end, heading) for end in row.intervals[heading.name]),
        "rank": row.ranks[heading.name][0] if row.ranks else None,
        "top": heading.name in row.top,
    }


def _topic(sheet: Sheet) -> dict[str, Any]:
    view, table, topic = sheet.view, sheet.view.table, sheet.view.choice.topic
    (row,) = view.picked(1)
    run, by_topic = row.run.id, _in_topic_order(table.by_topic(row.run.id))
    if (position := by_topic["topic"].index_of(topic)) is None:
        raise Hidden
    scores = by_topic.row(position, named=True)
    context = {
        "run": row.run,
        "topic": topic,
        "text": view.edition.topics.get(topic),
        "scores": [(each.label, written(scores[each.name], each)) for each in table.headings.values()],
        "curve": sheet.plot("curve", run=run, topic=topic),
        "previous": position > 0 and sheet.page("topic", run=run, topic=by_topic["topic"][position - 1]),
        "next": position + 1 < len(by_topic) and sheet.page("topic", run=run, topic=by_topic["topic"][position + 1]),
    }
    if view.edition.shows_run_files:
        page = paged(
            table.ranking(run, topic), view.choice, sheet.page_size, partial(sheet.page, "topic"), run=run, topic=topic
        )
        context["page"] = page
        context["ranking"] = [
            {
                **each,
                "score": repr(each["score"]),
                "label": table.grades.get(each.get("grade"), ""),
                "relevant": each.get("grade") is not None and each["grade"] >= table.relevant_from,
            }
            for each in page["rows"].iter_rows(named=True)
        ]
    return context


def _compare(sheet: Sheet) -> dict[str, Any]:
    view, table, measure = sheet.view, sheet.view.table, sheet.view.measure
    every = table.chosen(measure)
    picked = [table.row(run) for run in view.choice.runs[:2]]
    picked += [row for row in every[:3] if row not in picked][: 2 - len(picked)]
    if len(picked) < 2:
        return {}
    a, b = runs = [row.run.id for row in picked]
    test, matrix = table.paired_test(a, b, measure), table.matrix(runs, measure)
    template, values = test.verdict()
    topics = pl.DataFrame({"topic": matrix.topics, "a": matrix.values[0], "b": matrix.values[1]})
    topics = topics.with_columns(difference=pl.col("a") - pl.col("b"))
    topics = topics.sort("difference", descending=matrix.higher_is_better, maintain_order=True)
    page = paged(topics, view.choice, sheet.page_size, partial(sheet.page, "compare"), run=runs)
    return {
        "options": [row.run for row in every],
        "picked": [row.run for row in picked],
        "means": [written(row.scores[measure], table.headings[measure]) for row in picked],
        "too_many": len(view.choice.runs) > 2,
        "test": test,
        "verdict": _(template) % values,
        "tukey": (tukey := table.tukey_p(a, b, measure)),
        "only_on_its_own": test.significant and tukey is not None and tukey > ALPHA,
        "wins": sheet.plot("wins", run=runs),
        "page": page,
        "topics": [{**each, **_topic_link(sheet, a, each["topic"])} for each in page["rows"].iter_rows(named=True)],
    }


def _pairs(sheet: Sheet) -> dict[str, Any]:
    view, measure = sheet.view, sheet.view.measure
    runs, square = view.table.p_values(measure)
    positions = {run: position for position, run in enumerate(runs)}
    tested = [row for row in view.chosen_rows if row.ranks]
    rows = tested
    if len(tested) > RUNS_IN_THE_MATRIX and not view.choice.runs:
        best = view.table.chosen(measure, task=view.choice.task, type=view.choice.type, best=True)
        rows = [row for row in best if row.ranks]
    rows = rows[:RUNS_IN_THE_MATRIX]
    return {
        "runs": len(runs),
        "pairs": len(runs) * (len(runs) - 1) // 2,
        "differing": int((square <= ALPHA).sum()) // 2,
        "draws": view.table.analyses["method"]["draws"],
        "any": len(tested) > 1,
        "cut": len(tested) > len(rows),
        "plot": sheet.plot("pairs", **view.choice.filters, run=view.choice.runs),
        "file": sheet.file("pairs.csv"),
        "matrix": [
            {
                "run": row.run,
                "score": written(row.scores[measure], view.table.headings[measure]),
                "cells": [
                    column > at
                    and {
                        "p": (p := float(square[positions[row.run.id], positions[other.run.id]])),
                        "differs": p <= ALPHA,
                        "link": sheet.page("compare", run=[row.run.id, other.run.id]),
                    }
                    for column, other in enumerate(rows[1:], 1)
                ],
            }
            for at, row in enumerate(rows)
        ],
    }


def _trust(sheet: Sheet) -> dict[str, Any]:
    view, table, measure = sheet.view, sheet.view.table, sheet.view.measure
    if view.edition.only_team:
        raise Hidden
    about, reusability = table.analyses["measures"][measure], table.analyses["reusability"]
    tested = [row for row in table.chosen(measure) if row.ranks]
    judged = sorted(row.scores[table.share_judged] for row in tested)
    return {
        "about": about,
        "best": tested[0].run,
        "first": percent(tested[0].ranks[measure][3]),
        "runs": len(tested),
        "as_good": sum(measure in row.top for row in tested) - 1,
        "judged": [percent(judged[at]) for at in (0, len(judged) // 2, -1)],
        "stability": sheet.plot("stability"),
        "correlations": [(table.headings[name].label, *found) for name, found in about["other_measures"].items()]
        + [(_("the qrels “%(name)s”") % {"name": name}, *found) for name, found in about["other_qrels"].items()],
        "agreement": table.analyses["agreement"],
        "competing_assessors": table.analyses["competing_assessors"],
        "reusability": reusability,
        "reused_measure": reusability and table.headings[reusability["measure"]].label,
        "teams": reusability and [{**team, "team": view.edition.teams[team["team"]]} for team in reusability["teams"]],
    }


def _about(sheet: Sheet) -> dict[str, Any]:
    edition = sheet.view.edition
    publication, topics = edition.publication, (("TREC", "txt"), ("TSV", "tsv"), ("JSON Lines", "jsonl"))
    return {
        "permanent": sheet.links.permanent,
        "citation": citing.citation(publication, sheet.links.permanent),
        "bibtex": citing.bibtex(publication, sheet.links.permanent),
        "changes": citing.changes(edition),
        "topic_files": {label: sheet.links.file(f"topics.{ending}") for label, ending in topics},
        "qrels": [(table, sheet.links.file("qrels.txt", qrels=name)) for name, table in edition.tables.items()],
        "measures": [
            (each.label, _(parse_measure(name).description)) for name, each in sheet.view.table.headings.items()
        ],
    }


def _topic_link(sheet: Sheet, run: str, topic: str) -> dict[str, str]:
    text = sheet.view.edition.topics.get(topic)
    return {"topic": topic, "title": text.title if text else "", "link": sheet.page("topic", run=run, topic=topic)}


def _in_topic_order(frame: pl.DataFrame) -> pl.DataFrame:
    """Topic 9 before topic 10, where ids are numbers."""
    return frame.sort(pl.col("topic").cast(pl.Int64, strict=False), "topic", nulls_last=True)


CONTEXTS: dict[str, Callable[[Sheet], dict[str, Any]]] = {
    "overview": _table,
    "table": _table,
    "plots": _plots,
    "run": _run,
    "topic": _topic,
    "compare": _compare,
    "pairs": _pairs,
    "trust": _trust,
    "about": _about,
}
