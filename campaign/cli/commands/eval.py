"""`runpool eval`: score runs from plain files."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from itertools import chain

import click

from campaign.cli.input_files import FILE, encoding_option, open_sources, relevant_from_option
from campaign.cli.printing import aligned, print_text
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.evaluating import DEFAULT_MEASURES, Evaluator
from evaluation.measures import Measure
from evaluation.scoring import Scores


@click.command("eval")
@click.argument("qrels", type=FILE)
@click.argument("runs", metavar="RUN...", type=FILE, nargs=-1, required=True)
@click.option(
    "-m",
    "--measure",
    "measures",
    multiple=True,
    default=DEFAULT_MEASURES,
    show_default=True,
    help="A measure, or a list of them. Repeat it as you like. `runpool measures` gives the names.",
)
@click.option("-q", "--by-topic", is_flag=True, help="Give each topic's scores too.")
@relevant_from_option
@click.option("--format", "layout", type=click.Choice(["table", "tsv", "json"]), default="table", show_default=True)
@encoding_option
def command(
    qrels: str,
    runs: tuple[str, ...],
    measures: tuple[str, ...],
    by_topic: bool,
    relevant_from: int,
    layout: str,
    encoding: str | None,
) -> None:
    """Score runs against qrels.

    Means are over all the judged topics; one that a run lacks scores 0. A file named - is standard input.
    """
    runs = tuple(dict.fromkeys(runs))
    with progress("Scoring") as bar:
        judgments, *sources = open_sources([qrels, *runs], encoding, bar)
        evaluator = Evaluator(judgments, measures, relevant_from=relevant_from)
        result = evaluator.evaluate(dict(zip(runs, sources, strict=True)), by_topic=by_topic)
    report(result.warnings)
    scores = {click.format_filename(run): each for run, each in result.scores.items()}
    if layout == "tsv":
        print_text(_as_tsv(scores))
    elif layout == "json":
        print_text(_as_json(scores, by_topic))
    else:
        print_text(_as_table(scores, by_topic, list(evaluator.scorer.measures.values()), relevant_from))


def _as_tsv(scores: Mapping[str, Scores]) -> Iterator[str]:
    yield "run\tmeasure\ttopic\tvalue\n"
    for run, each in scores.items():
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        topics = each.by_topic["topic"].to_list()
        for measure, mean in each.means.items():
            writer.writerows((run, measure, *row) for row in zip(topics, each.by_topic[measure].to_list(), strict=True))
            writer.writerow([run, measure, "all", mean])
        yield text.getvalue()


def _as_json(scores: Mapping[str, Scores], by_topic: bool) -> Iterator[str]:
    for place, (run, each) in enumerate(scores.items()):
        topics = {"topics": each.by_topic.rows_by_key("topic", named=True, unique=True)} if by_topic else {}
        yield (", " if place else "[") + json.dumps({"run": run, "means": each.means, **topics}, ensure_ascii=False)
    yield "]\n"


def _as_table(scores: Mapping[str, Scores], by_topic: bool, measures: list[Measure], level: int) -> Iterator[str]:
    names = ["run", "topic"] if by_topic else ["run"]
    labels, rows = [measure.label(level) for measure in measures], _table_rows(scores, by_topic, measures)
    if not by_topic and len(measures) > max(len(scores), 8):
        return aligned(zip(["measure", *labels], *rows, strict=True), names=1)
    return aligned(chain([[*names, *labels]], rows), len(names))


def _table_rows(scores: Mapping[str, Scores], by_topic: bool, measures: list[Measure]) -> Iterator[list[str]]:
    layouts = [".0f" if measure.is_count else ".4f" for measure in measures]
    for run, each in scores.items():
        for topic, *values in each.by_topic.iter_rows():
            yield [run, topic, *map(format, values, layouts)]
        yield [run, *["all"] * by_topic, *map(format, each.means.values(), layouts)]
