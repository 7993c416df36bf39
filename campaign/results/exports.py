"""A publication's files: its tables, each run's scores, and whatever the organisers have released."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, groupby

from django.utils.translation import gettext as _

from campaign.results.choices import View
from campaign.results.grid import marks_note
from evaluation.formats.qrels import write_qrels
from evaluation.formats.runs import write_run
from evaluation.formats.topics import write_topics
from evaluation.score_files import trec_eval_layout
from evaluation.tables import Column, ResultTable, spreadsheet_csv
from tracks.queries.tables import Row
from tracks.refusals import Hidden

BYTE_ORDER_MARK = "\ufeff"
"""Without it Excel reads CSV in the machine's own code page."""


@dataclass(frozen=True)
class Export:
    chunks: Iterable[bytes] | Iterable[str]
    name: str
    media_type: str = ""


def export(view: View, name: str) -> Export:
    """What may not be had is refused here and now, before anything is streamed."""
    if name not in FILES:
        raise Hidden
    return FILES[name](view)


def _caption(view: View) -> str:
    table, publication = view.table, view.edition.publication
    values = {"track": publication.title, "number": publication.number, "topics": table.topic_count}
    template = _("%(track)s: results, version %(number)s. Qrels: %(qrels)s, version %(version)s. Topics: %(topics)s.")
    caption = template % {**values, "qrels": table.qrels, "version": table.version}
    return f"{caption} {_('The qrels are model-labelled.')}" if table.models else caption


def _scores(view: View, rows: Sequence[Row]) -> list[Column]:
    tested = any(row.ranks for row in rows)
    return [
        Column(
            heading.label,
            [row.scores[name] for row in rows],
            heading.higher_is_better,
            ["top" if name in row.top else "" for row in rows] if tested else None,
        )
        for name, heading in view.table.headings.items()
    ]


def _whole_table(view: View, more: Sequence[Column] = ()) -> ResultTable:
    rows, table = view.rows, view.table
    words = {True: "yes", False: "no", None: ""}
    labels = {"run": [row.run.name for row in rows]}
    labels |= {name: [getattr(row.run, name) for row in rows] for name in ("team", "id", "task", "type")}
    labels |= {name: [words[getattr(row.run, name)] for row in rows] for name in ("baseline", "late", "pooled")}
    columns = _scores(view, rows)
    if table.share_judged not in table.headings:
        columns.append(Column(table.share_judged, [row.scores[table.share_judged] for row in rows]))
    return ResultTable(
        labels, [*columns, *more], _caption(view), marks_note() if any(row.top for row in table.rows.values()) else ""
    )


def _csv(view: View) -> Export:
    rows = view.rows
    intervals = [
        Column(f"{heading.label} {end}", [row.intervals[name][at] for row in rows])
        for name, heading in view.table.headings.items()
        for at, end in enumerate(("low", "high"))
    ]
    text = BYTE_ORDER_MARK + _whole_table(view, intervals).to_csv()
    return Export([text], f"{view.table.qrels}.csv", "text/csv; charset=utf-8")


def _json(view: View) -> Export:
    headings = view.table.headings
    intervals = {row.run.id: {headings[name].label: ends for name, ends in row.intervals.items()} for row in view.rows}
    return Export([_whole_table(view).to_json(intervals=intervals)], f"{view.table.qrels}.json", "application/json")


def _latex(view: View) -> Export:
    tables = []
    for late, group in groupby(view.rows, lambda row: row.run.late):
        rows = list(group)
        labels = {_("Run"): [row.run.name for row in rows], _("Team"): [row.run.team for row in rows]}
        caption = f"{_caption(view)} {_('Late runs.')}" if late else _caption(view)
        note = marks_note() if any(row.top for row in rows) else ""
        tables.append(ResultTable(labels, _scores(view, rows), caption, note).to_latex())
    return Export(["\n".join(tables)], f"{view.table.qrels}.tex")


def _pairs(view: View) -> Export:
    measure = view.measure
    square = view.table.p_values(measure)
    rows = [view.table.rows[run] for run in view.table.analyses["tested"]]

    def lines() -> Iterator[str]:
        yield BYTE_ORDER_MARK + spreadsheet_csv(
            [["run", view.table.headings[measure].label, *(row.run.label for row in rows)]]
        )
        written = cache(repr)  # There are no more distinct p-values than draws.
        for row, p_values in zip(rows, square, strict=True):
            start = spreadsheet_csv([[row.run.label, row.scores[measure]]]).removesuffix("\r\n")
            yield f"{start},{','.join(map(written, p_values.tolist()))}\r\n"

    return Export(lines(), f"{view.table.qrels}-pairs.csv", "text/csv; charset=utf-8")


def _run_scores(view: View) -> Export:
    (row,) = view.picked(1)
    means = {name: row.scores[name] for name in chain(view.table.headings, view.table.settings.measures)}
    return Export(trec_eval_layout(row.run.name, means, view.table.by_topic(row.run.id)), f"{row.run.name}-scores.txt")


def _run(view: View) -> Export:
    (row,) = view.picked(1)
    return Export(chain.from_iterable(map(write_run, view.edition.released_run(row.run.id))), f"{row.run.name}.txt")


def _qrels(view: View) -> Export:
    return Export(chain.from_iterable(map(write_qrels, view.table.released_qrels())), f"qrels-{view.table.qrels}.txt")


def _topics(format: str, ending: str, view: View) -> Export:
    return Export(write_topics(view.edition.released_topics(), format), f"topics.{ending}")


FILES: dict[str, Callable[[View], Export]] = {
    "table.csv": _csv,
    "table.json": _json,
    "table.tex": _latex,
    "pairs.csv": _pairs,
    "scores.txt": _run_scores,
    "run.txt": _run,
    "qrels.txt": _qrels,
    "topics.txt": partial(_topics, "trec", "txt"),
    "topics.tsv": partial(_topics, "tsv", "tsv"),
    "topics.jsonl": partial(_topics, "jsonl", "jsonl"),
}
