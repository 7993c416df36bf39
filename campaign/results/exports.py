"""A publication's files: its tables, each run's scores, and whatever the organisers have released."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, groupby, islice

from django.utils.translation import gettext as _

from campaign.results.choices import View
from campaign.results.grid import marks_note
from campaign.results.kept import Kept
from evaluation.formats.qrels import write_qrels
from evaluation.formats.runs import write_run
from evaluation.formats.topics import write_topics
from evaluation.score_files import trec_eval_layout
from evaluation.tables import Column, ResultTable, spreadsheet_csv
from tracks.queries.tables import Row
from tracks.refusals import Hidden

BYTE_ORDER_MARK = "\ufeff"
"""Without it Excel reads CSV in the machine's own code page."""
ROWS_IN_A_CHUNK = 100


@dataclass(frozen=True)
class Export:
    chunks: Iterable[bytes] | Iterable[str]
    name: str
    media_type: str = ""


_tables = Kept[Export](16)


def export(view: View, name: str) -> Export:
    """What may not be had is refused here and now, before anything is streamed."""
    if name not in FILES:
        raise Hidden
    return FILES[name](view)


def _once(write: Callable[[View], Export], view: View) -> Export:
    """A table is written whole, since its layout depends on all its rows."""
    return _tables.get(view, write, lambda: write(view))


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
    table, measure = view.table, view.measure
    if view.edition.only_team:
        raise Hidden
    rows = [table.rows[run] for run in table.analyses["tested"]]

    def lines() -> Iterator[str]:
        labels = (row.run.label for row in rows)
        yield BYTE_ORDER_MARK + spreadsheet_csv([["run", table.headings[measure].label, *labels]])
        written = cache(repr)  # There are no more distinct p-values than draws.
        for first in range(0, len(rows), ROWS_IN_A_CHUNK):
            some = rows[first : first + ROWS_IN_A_CHUNK]
            starts = (spreadsheet_csv([[row.run.label, row.scores[measure]]]).removesuffix("\r\n") for row in some)
            square = table.p_values(measure, range(first, first + len(some))).tolist()
            yield "".join(f"{start},{','.join(map(written, p))}\r\n" for start, p in zip(starts, square, strict=True))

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
    topics = view.edition.released_topics()

    def chunks() -> Iterator[str]:
        texts = iter(write_topics(topics, format))
        while some := list(islice(texts, ROWS_IN_A_CHUNK)):
            yield "".join(some)

    return Export(chunks(), f"topics.{ending}")


FILES: dict[str, Callable[[View], Export]] = {
    "table.csv": partial(_once, _csv),
    "table.json": partial(_once, _json),
    "table.tex": partial(_once, _latex),
    "pairs.csv": _pairs,
    "scores.txt": _run_scores,
    "run.txt": _run,
    "qrels.txt": _qrels,
    "topics.txt": partial(_topics, "trec", "txt"),
    "topics.tsv": partial(_topics, "tsv", "tsv"),
    "topics.jsonl": partial(_topics, "jsonl", "jsonl"),
}
