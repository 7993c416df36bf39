"""The pages on all the runs together: which pairs differ, and how far the ranking can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import islice
from math import comb
from typing import Any

from django.utils.translation import gettext as _

from campaign.results import markup
from campaign.results.markup import linked, p_value, percent, written
from campaign.results.pages.sheet import Sheet
from evaluation.significance import ALPHA
from tracks.queries.tables import Row
from tracks.refusals import Hidden

RUNS_IN_THE_MATRIX = 20
TEAMS_ON_A_PAGE = 20


def pairs(sheet: Sheet) -> dict[str, Any]:
    view, table, measure = sheet.view, sheet.view.table, sheet.view.measure
    if view.edition.only_team:
        raise Hidden
    rows = tested = _first_tested(view.chosen_rows)
    if len(tested) > RUNS_IN_THE_MATRIX and not view.choice.runs:
        rows = _first_tested(table.chosen(measure, **replace(view.choice, best=True).filters))
    rows = rows[:RUNS_IN_THE_MATRIX]
    return {
        "pairs": comb(len(table.analyses["tested"]), 2),
        "differing": table.differing_pairs(measure),
        "draws": table.analyses["method"]["draws"],
        "any": len(tested) > 1,
        "cut": len(tested) > len(rows),
        "plot": sheet.plot("pairs", **view.choice.filters, run=view.choice.runs),
        "file": sheet.file("pairs.csv"),
        "columns": [(str(number), row.run.label) for number, row in enumerate(rows[1:], 2)],
        "matrix": markup.rows(_matrix(sheet, rows)),
    }


def trust(sheet: Sheet) -> dict[str, Any]:
    view, table, measure = sheet.view, sheet.view.table, sheet.view.measure
    if view.edition.only_team:
        raise Hidden
    about, reusability = table.analyses["measures"][measure], table.analyses["reusability"]
    tested = [row for row in table.chosen(measure) if row.ranks]
    judged = sorted([row.scores[table.share_judged] for row in tested])
    page = sheet.paged(reusability["teams"] if reusability else [], "trust", TEAMS_ON_A_PAGE)
    return {
        "about": about,
        "best": tested[0].run,
        "first": percent(tested[0].ranks[measure][3]),
        "runs": len(tested),
        "as_good": sum([measure in row.top for row in tested[1:]]),
        "judged": [percent(judged[at]) for at in (0, len(judged) // 2, -1)],
        "stability": sheet.plot("stability"),
        "correlations": [(table.headings[name].label, *found) for name, found in about["other_measures"].items()]
        + [(_("the qrels “%(name)s”") % {"name": name}, *found) for name, found in about["other_qrels"].items()],
        "agreement": table.analyses["agreement"],
        "competing_assessors": table.analyses["competing_assessors"],
        "reusability": reusability,
        "reused_measure": reusability and table.headings[reusability["measure"]].label,
        "page": page,
        "teams": [{**team, "team": view.edition.teams[team["team"]]} for team in page["rows"]],
    }


def _first_tested(rows: Sequence[Row]) -> list[Row]:
    """Enough of them to tell whether they fit in the matrix."""
    return list(islice((row for row in rows if row.ranks), RUNS_IN_THE_MATRIX + 1))


def _matrix(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    table, measure = sheet.view.table, sheet.view.measure
    square = table.p_values_among([row.run.id for row in rows], measure).tolist()
    for at, (row, p_values) in enumerate(zip(rows, square, strict=True)):
        address = sheet.page("compare", run=row.run.id)
        cells = [
            f'<th scope="row"><span class="aside">{at + 1}</span> {escape(row.run.label)}</th>',
            f'<td class="number">{written(row.scores[measure], table.headings[measure])}</td>',
            '<td class="number"></td>' * at,
        ]
        for other, p in zip(rows[at + 1 :], p_values[at + 1 :], strict=True):
            link = linked(p_value(p), address and f"{address}&run={other.run.id}", ' rel="nofollow"')
            cells.append(f'<td class="number{" differs" * (p <= ALPHA)}">{link}</td>')
        yield "".join(cells)
