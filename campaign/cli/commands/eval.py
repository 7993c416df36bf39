"""`runpool eval`: score runs from plain files."""

import csv
import json
import sys
from collections.abc import Iterator, Mapping

import click

from campaign.cli.input_files import FILE, encoding_option, open_source, relevant_from_option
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
    evaluator = Evaluator(open_source(qrels, encoding), measures, relevant_from=relevant_from)
    result = evaluator.evaluate({run: open_source(run, encoding) for run in dict.fromkeys(runs)})
    report(result.warnings)
    scores = {click.format_filename(run): each for run, each in result.scores.items()}
    if layout == "tsv":
        _print_tsv(scores, by_topic)
    elif layout == "json":
        _print_json(scores, by_topic)
    else:
        _print_table(scores, by_topic, list(evaluator.scorer.measures.values()), relevant_from)


def _print_tsv(scores: Mapping[str, Scores], by_topic: bool) -> None:
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerow(["run", "measure", "topic", "value"])
    for run, each in scores.items():
        topics = each.by_topic["topic"].to_list() if by_topic else []
        for measure, mean in each.means.items():
            values = each.by_topic[measure].to_list() if by_topic else []
            writer.writerows((run, measure, *row) for row in zip(topics, values, strict=True))
            writer.writerow([run, measure, "all", mean])


def _print_json(scores: Mapping[str, Scores], by_topic: bool) -> None:
    runs = [
        {"run": run, "means": each.means}
        | ({"topics": each.by_topic.rows_by_key("topic", named=True, unique=True)} if by_topic else {})
        for run, each in scores.items()
    ]
    click.echo(json.dumps(runs, ensure_ascii=False))


def _print_table(scores: Mapping[str, Scores], by_topic: bool, measures: list[Measure], relevant_from: int) -> None:
    names = ["run", "topic"] if by_topic else ["run"]
    rows = [[*names, *(measure.label(relevant_from) for measure in measures)], *_table_rows(scores, by_topic, measures)]
    if not by_topic and len(measures) > max(len(scores), 8):
        rows = [list(column) for column in zip(*rows, strict=True)]
        rows[0][0] = "measure"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{'<' if place < len(names) else '>'}{width}}}" for place, width in enumerate(widths))
    click.echo("\n".join(line.format(*row) for row in rows))


def _table_rows(scores: Mapping[str, Scores], by_topic: bool, measures: list[Measure]) -> Iterator[list[str]]:
    layouts = [".0f" if measure.is_count else ".4f" for measure in measures]
    for run, each in scores.items():
        if by_topic:
            for topic, *values in each.by_topic.iter_rows():
                yield [run, topic, *map(format, values, layouts)]
        yield [run, *["all"] * by_topic, *map(format, each.means.values(), layouts)]
