"""The pages of one run, of one of its topics, and of two runs side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote_plus

import numpy as np
import polars as pl
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from campaign.results import markup
from campaign.results.markup import cell, linked, percent, signed, written
from campaign.results.pages.sheet import Sheet
from evaluation.measures import parse_measure
from evaluation.significance import ALPHA
from tracks.queries.tables import Heading, Row

LONGEST_TITLE = 60
RUNS_TO_CHOOSE_FROM = 100


def run(sheet: Sheet) -> dict[str, Any]:
    view, table, choice = sheet.view, sheet.view.table, sheet.view.choice
    (row,) = view.picked(1)
    run, heading = row.run.id, table.headings[view.measure]
    others = [each for each in table.headings.values() if each != heading]
    field, scores = table.against_the_field(run, view.measure), table.scores_by_topic(run)
    sort = choice.sort if choice.sort in ("score", "difference") else ""
    order = np.argsort(-field[sort], kind="stable") if sort else table.spread.reading_order
    order = order[_matching(sheet)[order]] if choice.find.strip() else order
    state = {"run": run, "find": choice.find}
    page = sheet.paged(order[::-1] if choice.reverse else order, "run", **state, sort=sort, reverse=choice.reverse)
    places, link = page["rows"], partial(sheet.page, "run", **state)
    columns = [
        _topic_cells(sheet, run, places),
        _figures(field["score"][places], heading, "number chosen"),
        *(_figures(field[name][places], heading, "interval") for name in ("best", "median", "worst")),
        _differences(field["difference"][places]),
        *(_figures(scores[each.name][places], each, "number" + " ruled" * (not at)) for at, each in enumerate(others)),
    ]
    return {
        "run": row.run,
        "summary": [_summary(row, each) for each in table.headings.values()],
        "judged": percent(row.scores[table.share_judged]),
        "marked": bool(row.top),
        "others": others,
        "findable": choice.find or page["several"],
        "topics": markup.rows(map("".join, zip(*columns, strict=True))),
        "page": page,
        "sorted": {by: link(sort=by, reverse=by == sort and not choice.reverse) for by in ("score", "difference")}
        | {"topic": link(reverse=not sort and not choice.reverse)},
        "median": sheet.plot("median", run=run),
        "eleven_point": sheet.plot("11-point", run=run, among=True),
        "cutoffs": sheet.plot("cutoffs", run=run, among=True),
        "scores_file": sheet.file("scores.txt", run=run),
        "run_file": view.edition.shows_run_files and sheet.file("run.txt", run=run),
    }


def topic(sheet: Sheet) -> dict[str, Any]:
    view, table, topic = sheet.view, sheet.view.table, sheet.view.choice.topic
    (row,) = view.picked(1)
    run, place, order = row.run.id, table.place_of(topic), table.spread.reading_order
    scores, turn = table.scores_by_topic(run), int((order == place).argmax())
    context = {
        "run": row.run,
        "topic": topic,
        "text": view.edition.topics.get(topic),
        "scores": [(each.label, written(scores[each.name][place], each)) for each in table.headings.values()],
        "curve": sheet.plot("curve", run=run, topic=topic),
    }
    for name, other in (("previous", turn - 1), ("next", turn + 1)):
        if 0 <= other < len(order):
            context[name] = sheet.page("topic", run=run, topic=table.spread.topics[int(order[other])])
    if view.edition.shows_run_files:
        page = sheet.paged(table.ranking(run, topic), "topic", run=run, topic=topic)
        context.update(page=page, ranking=mark_safe("".join(_documents(sheet, page["rows"]))))
    return context


def compare(sheet: Sheet) -> dict[str, Any]:
    view, table, measure = sheet.view, sheet.view.table, sheet.view.measure
    every, heading = table.chosen(measure), table.headings[measure]
    picked = [table.row(run) for run in view.choice.runs[:2]]
    picked += [row for row in every[:3] if row not in picked][: 2 - len(picked)]
    if len(picked) < 2:
        return {}
    a, b = runs = [row.run.id for row in picked]
    test, (first, second) = table.paired_test(a, b, measure), (table.scores_by_topic(run)[measure] for run in runs)
    template, values = test.verdict()
    leads = first - second
    page = sheet.paged(np.argsort(-leads if heading.higher_is_better else leads, kind="stable"), "compare", run=runs)
    places, offered = page["rows"], _offered(every, picked)
    columns = [
        _topic_cells(sheet, a, places),
        *(_figures(scores[places], heading, "number") for scores in (first, second)),
        _differences(leads[places]),
    ]
    return {
        "options": [_options(offered, row) for row in picked],
        "more_runs": len(offered) < len(every),
        "picked": [row.run for row in picked],
        "means": [written(row.scores[measure], heading) for row in picked],
        "too_many": len(view.choice.runs) > 2,
        "test": test,
        "verdict": _(template) % values,
        "tukey": (tukey := table.tukey_p(a, b, measure)),
        "only_on_its_own": test.significant and tukey is not None and tukey > ALPHA,
        "wins": sheet.plot("wins", run=runs),
        "page": page,
        "topics": markup.rows(map("".join, zip(*columns, strict=True))),
    }


def _matching(sheet: Sheet) -> np.ndarray:
    """For each topic, whether it has the id that is sought or, if none has, holds the text in its released title."""
    topics, texts, sought = sheet.view.table.spread.topics, sheet.view.edition.topics, sheet.view.choice.find.strip()
    if (named := (topics == sought).to_numpy()).any():
        return named
    sought = sought.casefold()
    return np.array([topic in texts and sought in texts[topic]["title"].casefold() for topic in topics.to_list()])


def _summary(row: Row, heading: Heading) -> dict[str, Any]:
    return {
        "label": heading.label,
        "description": _(parse_measure(heading.name).description),
        "score": written(row.scores[heading.name], heading),
        "interval": "–".join(written(end, heading) for end in row.intervals[heading.name]),
        "rank": str(row.ranks[heading.name][0]) if row.ranks else None,
        "top": heading.name in row.top,
    }


def _offered(every: Sequence[Row], picked: Sequence[Row]) -> list[Row]:
    """The best runs and, from further down, the baselines and the runs of the two teams."""
    teams = {row.run.team_id for row in picked}
    rest = [row for row in every[RUNS_TO_CHOOSE_FROM:] if row.run.baseline or row.run.team_id in teams]
    offered = [*every[:RUNS_TO_CHOOSE_FROM], *rest[:RUNS_TO_CHOOSE_FROM]]
    return offered + [row for row in picked if not any(row is each for each in offered)]


def _options(offered: Sequence[Row], chosen: Row) -> SafeString:
    return mark_safe(
        "".join(
            f'<option value="{escape(row.run.id)}"{" selected" * (row is chosen)}>{escape(row.run.label)}</option>'
            for row in offered
        )
    )


def _topic_cells(sheet: Sheet, run: str, places: np.ndarray) -> Iterator[str]:
    texts, address = sheet.view.edition.topics, sheet.page("topic", run=run)
    for topic in sheet.view.table.spread.topics[places]:
        title = texts[topic]["title"] if topic in texts else ""
        title = title if len(title) <= LONGEST_TITLE else Truncator(title).chars(LONGEST_TITLE, "…")
        aside = title and f' <span class="aside">{escape(title)}</span>'
        link = linked(topic, address and f"{address}&topic={quote_plus(topic)}")
        yield f'<th scope="row" class="topic">{link}{aside}</th>'


def _figures(values: np.ndarray, heading: Heading, classes: str) -> list[str]:
    return [f'<td class="{classes}">{written(value, heading)}</td>' for value in values.tolist()]


def _differences(values: np.ndarray) -> list[str]:
    return [f'<td class="number">{signed(value)}</td>' for value in values.tolist()]


def _documents(sheet: Sheet, ranking: pl.DataFrame) -> Iterator[str]:
    table, unjudged = sheet.view.table, f'<td><span class="aside">{escape(_("not judged"))}</span></td>'
    for rank, document, score, *graded in ranking.iter_rows():
        cells, classes = cell(document, "document"), ""
        if sheet.view.edition.publication.ranked:
            cells = f'<td class="number">{rank}</td>{cells}<td class="number">{score!r}</td>'
        for grade in graded:
            cells += unjudged if grade is None else cell(f"{grade} {table.grades.get(grade, '')}")
            classes = ' class="relevant"' * (grade is not None and grade >= table.relevant_from)
        yield f"<tr{classes}>{cells}</tr>\n"
