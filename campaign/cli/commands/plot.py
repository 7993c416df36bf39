"""`runpool plot`: draw a track's plots from plain files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from campaign.cli.comparing import comparing_options, score_files
from campaign.cli.input_files import open_source, run_name
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.measures import split_measures
from evaluation.resampling import tukey_hsd
from evaluation.score_matrix import ScoreMatrix
from evaluation.scoring import Scorer
from evaluation.trust import intervals, stability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("11-point", "cutoffs", "curve", "means", "topics", "runs", "median", "wins", "pairs", "stability")
CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
_CURVES = {"11-point": [f"IPrec@{tenths / 10}" for tenths in range(11)], "cutoffs": [f"P@{k}" for k in CUTOFFS]}


@click.command("plot")
@click.argument("kind", metavar="KIND", type=click.Choice(KINDS))
@comparing_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="SVG, PDF or PNG.")
@click.option("-m", "--measure", default="AP", show_default=True, help="For all but the first three kinds.")
@click.option("--topic", metavar="ID", help="The topic of a curve.")
@click.option("--title", default="")
def command(
    kind: str,
    qrels: str,
    runs: tuple[str, ...],
    output: Path,
    measure: str,
    topic: str | None,
    title: str,
    relevant_from: int,
    alpha: float,
    draws: int,
    seed: int,
    encoding: str | None,
) -> None:
    """Draw a plot of one of these kinds.

    \b
    11-point   interpolated precision against recall
    cutoffs    precision at 5 to 1,000 documents
    curve      one run's precision-recall curve for one --topic
    means      scores with their confidence intervals
    topics     a box plot for each topic
    runs       a box plot for each run
    median     the first run against the median of all, by topic
    wins       two runs' wins and losses, by topic
    pairs      which runs differ, by randomised Tukey HSD
    stability  each run's range of ranks when topics are resampled
    """
    from evaluation import plots

    if (format := output.suffix.lower()[1:]) not in plots.FORMATS:
        raise click.BadParameter("End its name with .svg, .pdf or .png.", param_hint="--output")
    if kind == "wins" and len(runs) != 2:
        raise click.UsageError("A plot of wins takes two runs.")
    if len(split_measures(measure)) != 1:
        raise click.BadParameter("A plot shows one measure.", param_hint="--measure")
    if (kind == "curve") != (topic is not None) or (kind == "curve" and len(runs) != 1):
        raise click.UsageError("A curve takes one run and a --topic, which no other plot takes.")

    with progress("Scoring") as bar:
        if topic is not None:
            figure = _curve(qrels, runs[0], topic, relevant_from, encoding, title)
        else:
            matrices = score_files(qrels, runs, _CURVES.get(kind, [measure]), relevant_from, encoding, bar)
            bar.start("Drawing")
            names = _short(matrices[0].runs)
            curves = dict(zip(names, np.transpose([matrix.scores for matrix in matrices]).tolist(), strict=True))
            if kind == "11-point":
                figure = plots.eleven_point(curves, relevant_from=relevant_from, title=title)
            elif kind == "cutoffs":
                figure = plots.precision_at_cutoffs(curves, CUTOFFS, relevant_from=relevant_from, title=title)
            else:
                figure = _of_one_measure(kind, matrices[0], names, title, alpha, {"draws": draws, "seed": seed})
        drawn = plots.render(figure, format)
    try:
        output.write_bytes(drawn)
    except OSError as error:
        raise click.BadParameter(f"It cannot be written: {error.strerror}.", param_hint="--output") from error


def _curve(
    qrels_file: str, run_file: str, topic: str, relevant_from: int, encoding: str | None, title: str
) -> "Figure":
    from evaluation import plots

    qrels, run = read_qrels(open_source(qrels_file, encoding)), read_run(open_source(run_file, encoding))
    report([*qrels.warnings, *run.warnings])
    for holder, topics in (("the qrels", qrels.topics), ("the run", run.topics)):
        if topic not in topics:
            raise click.BadParameter(f"It is not in {holder}, whose first is {topics[0]!r}.", param_hint="--topic")
    curve = Scorer(qrels, [], relevant_from=relevant_from).curve(run, topic)
    title = title or f"{_short([run_file])[0]}, topic {topic}"
    return plots.precision_recall(curve, relevant_from=relevant_from, title=title)


def _of_one_measure(
    kind: str, matrix: ScoreMatrix, names: Sequence[str], title: str, alpha: float, sampling: Mapping[str, int]
) -> "Figure":
    from evaluation import plots

    values, topics, measure = matrix.values, matrix.topics, matrix.measure
    options: dict[str, Any] = {"higher_is_better": matrix.higher_is_better, "title": title}
    match kind:
        case "means":
            _, scores, low, high = intervals(matrix, confidence=1 - alpha, **sampling)
            return plots.means_with_intervals(names, scores, low, high, measure, confidence=1 - alpha, **options)
        case "topics":
            return plots.box_plots(dict(zip(topics, values.T, strict=True)), measure, **options)
        case "runs":
            return plots.box_plots(dict(zip(names, values, strict=True)), measure, by="run", **options)
        case "median":
            options["title"] = title or names[0]
            return plots.difference_from_median(topics, values[0], np.median(values, axis=0), measure, **options)
        case "wins":
            return plots.wins_and_losses(topics, values[0], values[1], names[0], names[1], measure, **options)
        case "pairs":
            options["title"] = title or measure
            p = tukey_hsd(matrix.additive, **sampling)
            return plots.all_pairs(names, matrix.scores, p, alpha=alpha, **options)
    _, rank, best, worst, _ = stability(matrix, confidence=1 - alpha, **sampling).by_run
    return plots.rank_stability(names, rank, best, worst, confidence=1 - alpha, title=title or measure)


def _short(files: Sequence[str]) -> list[str]:
    """File names without their folders and usual endings, unless that makes two alike."""
    names = [run_name(Path(file)) for file in files]
    return names if len(set(names)) == len(files) else list(files)
