"""`runpool compare`: test whether runs differ, from plain files."""

import os
from collections.abc import Iterator, Sequence

import click
import polars as pl

from campaign.cli.comparing import comparing_options, score_files
from campaign.cli.input_files import FILE, open_source
from campaign.cli.reporting import report
from evaluation.significance import TESTS, Comparison, Test, compare_runs
from evaluation.tables import SYMBOLS, Column, ResultTable, marks_note

_FIRST_COLUMNS = ["run_a", "run_b", "difference", "p", "p_adjusted", "measure"]


@click.command("compare")
@comparing_options
@click.option(
    "-m", "--measure", "measures", multiple=True, default=["AP"], show_default=True, help="Each is tested on its own."
)
@click.option("--test", type=click.Choice(list(TESTS)), default="t", show_default=True)
@click.option("--baseline", type=FILE, metavar="RUN", help="Test each run against this one only.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "tsv", "json", "csv", "latex"]),
    default="table",
    show_default=True,
    help="tsv gives the pairs; csv and latex give the scores with marks; table and json give both.",
)
def command(
    qrels: str,
    runs: tuple[str, ...],
    measures: tuple[str, ...],
    test: Test,
    baseline: str | None,
    layout: str,
    relevant_from: int,
    alpha: float,
    draws: int,
    seed: int,
    encoding: str | None,
) -> None:
    """Test whether runs differ, topic by topic.

    The t and randomisation tests get Holm's correction for the number of pairs; Tukey's needs none. A difference is
    the first run's score minus the second's.
    """
    if baseline is not None:
        # Under a second spelling of its path it would be tested against itself, and weaken Holm's correction.
        file = os.path.realpath(baseline)
        baseline = next((run for run in runs if os.path.realpath(run) == file), baseline)
        runs = runs if baseline in runs else (*runs, baseline)
        baseline = click.format_filename(open_source(baseline, encoding).name)
    if len(runs) < 2:
        raise click.UsageError("Give at least two runs after the qrels.")
    matrices = score_files(qrels, runs, measures, relevant_from, encoding)
    tested = [compare_runs(each, test, baseline=baseline, alpha=alpha, draws=draws, seed=seed) for each in matrices]
    report(tested[0].warnings)

    order = matrices[0].best_first
    table = ResultTable({"run": order}, [Column.tested(each, order) for each in tested], note=marks_note(tested[0]))
    pairs = pl.concat(each.pairs.with_columns(measure=pl.lit(each.matrix.measure)) for each in tested)
    pairs = pairs.select(*_FIRST_COLUMNS, pl.exclude(_FIRST_COLUMNS))
    if layout == "tsv":
        text = pairs.write_csv(separator="\t")
    elif layout == "json":
        text = table.to_json(test=test, alpha=alpha, baseline=baseline, draws=draws, seed=seed, pairs=pairs.to_dicts())
    elif layout == "table":
        text = "\n".join([*_score_lines(table), *(line for each in tested for line in _pair_lines(each)), ""])
    else:
        text = table.to_csv() if layout == "csv" else table.to_latex()
    # As bytes, or Windows would double the carriage returns of CSV.
    click.echo(text.encode(), nl=False)


def _score_lines(table: ResultTable) -> Iterator[str]:
    columns = [["run", *table.labels["run"]]]
    for column in table.columns:
        cells = zip(column.scores, column.marks or (), strict=True)
        columns.append([f"{column.name} ", *(f"{score:.4f}{SYMBOLS[mark]:1}" for score, mark in cells)])
    yield from _aligned(list(zip(*columns, strict=True)), names=1)
    yield table.note


def _pair_lines(comparison: Comparison) -> Iterator[str]:
    interval = f"{100 * (1 - comparison.alpha):g}% interval"
    rows = [["run A", "run B", "A - B", interval, "effect", "won", "lost", "tied", "p", "adjusted", ""]]
    for pair in comparison.pairs.iter_rows(named=True):
        rows.append(
            [
                pair["run_a"],
                pair["run_b"],
                f"{pair['difference']:+.4f}",
                "" if pair["low"] is None else f"{pair['low']:+.4f} to {pair['high']:+.4f}",
                "" if pair["effect_size"] is None else f"{pair['effect_size']:+.2f}",
                *(str(pair[count]) for count in ("wins", "losses", "ties")),
                *("<0.0001" if pair[p] < 0.00005 else f"{pair[p]:.4f}" for p in ("p", "p_adjusted")),
                "*" if pair["p_adjusted"] <= comparison.alpha else "",
            ]
        )
    topics = len(comparison.matrix.topics)
    yield f"\n{comparison.matrix.measure} (topics: {topics}; * marks a significant difference)"
    yield from _aligned(rows, names=2)


def _aligned(rows: Sequence[Sequence[str]], names: int) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(widths[at]) if at < names else cell.rjust(widths[at]) for at, cell in enumerate(row))
        yield "  ".join(cells).rstrip()
