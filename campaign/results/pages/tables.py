"""The table of results, the plots below it, and how to cite and download it."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from campaign.results import citing
from campaign.results.grid import ROWS_ON_A_PAGE, grid
from campaign.results.pages.sheet import Sheet
from evaluation.measures import parse_measure


def table(sheet: Sheet, ticks: bool = False) -> dict[str, Any]:
    view = sheet.view
    size = len(view.table.rows) if sheet.links.is_static else ROWS_ON_A_PAGE
    link, ticks = partial(sheet.page, "table"), ticks and not sheet.links.is_static
    shown = grid(view.table, view.choice, link, lambda run: sheet.page("run", run=run), size, ticks)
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


def plots(sheet: Sheet) -> dict[str, Any]:
    view = sheet.view
    chosen = {**view.choice.filters, "run": view.choice.runs}
    return {
        "any": bool(view.chosen_rows),
        "eleven_point": sheet.plot("11-point", **chosen),
        "cutoffs": sheet.plot("cutoffs", **chosen),
        "means": sheet.plot("means", **chosen),
        "topics": sheet.plot("topics"),
    }


def about(sheet: Sheet) -> dict[str, Any]:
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
