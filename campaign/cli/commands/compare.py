"""`runpool compare`: test whether runs differ, from plain files."""

import os
from collections.abc import Iterator, Sequence

import click
import polars as pl

from campaign.cli.comparing import comparing_options, score_files
from campaign.cli.input_files import FILE, open_source
from campaign.cli.printing import aligned, print_text
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.formats.writing import write_frame
from evaluation.significance import TESTS, Comparison, Test, compare_runs
from evaluation.tables import SYMBOLS, Column, ResultTable, marks_note

_P_VALUES = ["p", "p_adjusted"]
_FIRST_COLUMNS = ["run_a", "run_b", "difference", *_P_VALUES, "measure"]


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
    with progress("Scoring") as bar:
        matrices = score_files(qrels, runs, measures, relevant_from, encoding, bar)
        bar.start("Testing")
        tested = [compare_runs(each, test, baseline=baseline, alpha=alpha, draws=draws, seed=seed) for each in matrices]
    report(tested[0].warnings)

    def pieces() -> Iterator[str | bytes]:
        order = matrices[0].best_first
        table = ResultTable({"run": order}, [Column.tested(each, order) for each in tested], note=marks_note(tested[0]))
        pairs = pl.concat(each.pairs.with_columns(measure=pl.lit(each.matrix.measure)) for each in tested)
        pairs = pairs.select(*_FIRST_COLUMNS, pl.exclude(_FIRST_COLUMNS))
        if layout == "tsv":
            yield from write_frame(pairs, "tsv")
        elif layout == "json":
            yield table.to_json(
                test=test, alpha=alpha, baseline=baseline, draws=draws, seed=seed, pairs=pairs.to_dicts()
            )
        elif layout == "table":
            yield from _score_lines(table)
            for each in tested:
                topics = len(each.matrix.topics)
                yield f"\n{each.matrix.measure} (topics: {topics}; * marks a significant difference)\n"
                yield from aligned(_pair_rows(each), names=2)
        else:
            yield table.to_csv() if layout == "csv" else table.to_latex()

    print_text(pieces())


def _score_lines(table: ResultTable) -> Iterator[str]:
    columns = [["run", *table.labels["run"]]]
    for column in table.columns:
        cells = zip(column.scores, column.marks or (), strict=True)
        columns.append([f"{column.name} ", *(f"{score:.4f}{SYMBOLS[mark]:1}" for score, mark in cells)])
    yield from aligned(zip(*columns, strict=True), names=1)
    yield f"{table.note}\n"


def _pair_rows(comparison: Comparison) -> Iterator[Sequence[str]]:
    interval = f"{100 * (1 - comparison.alpha):g}% interval"
    yield "run A", "run B", "A - B", interval, "effect", "won", "lost", "tied", "p", "adjusted", ""
    counts = pl.col("wins", "losses", "ties").cast(pl.String)
    pairs = comparison.pairs.select("run_a", "run_b", "difference", "low", "high", "effect_size", counts, *_P_VALUES)
    for a, b, difference, low, high, effect, won, lost, tied, p, adjusted in pairs.iter_rows():
        yield (
            a,
            b,
            f"{difference:+.4f}",
            "" if low is None else f"{low:+.4f} to {high:+.4f}",
            "" if effect is None else f"{effect:+.2f}",
            won,
            lost,
            tied,
            _p_value(p),
            _p_value(adjusted),
            "*" if adjusted <= comparison.alpha else "",
        )


def _p_value(p: float) -> str:
    return "<0.0001" if p < 0.00005 else f"{p:.4f}"
