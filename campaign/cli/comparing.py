"""What `compare` and `plot` share: their options, and scoring files for them."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from campaign.cli.input_files import FILE, encoding_option, open_sources, relevant_from_option
from campaign.cli.progress import Progress
from campaign.cli.reporting import report
from evaluation.evaluating import Evaluator
from evaluation.resampling import DRAWS
from evaluation.score_matrix import ScoreMatrix

MOST_DRAWS = 1_000_000


def _level(context: click.Context, parameter: click.Parameter, alpha: float) -> float:
    if not 0 < alpha < 1:  # click's own range lets NaN through
        raise click.BadParameter("It must be between 0 and 1, such as 0.05.")
    return alpha


seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="Another seed draws another sample.")
_OPTIONS = [
    click.argument("qrels", type=FILE),
    click.argument("runs", metavar="RUN...", type=FILE, nargs=-1, required=True),
    relevant_from_option,
    click.option(
        "--alpha",
        callback=_level,
        default=0.05,
        show_default=True,
        help="The significance level. Intervals have a confidence of 1 - alpha.",
    ),
    click.option("--draws", type=click.IntRange(1, MOST_DRAWS), default=DRAWS, show_default=True, help="Random draws."),
    seed_option,
    encoding_option,
]


def comparing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def score_files(
    qrels: str, runs: Sequence[str], measures: Sequence[str], relevant_from: int, encoding: str | None, bar: Progress
) -> list[ScoreMatrix]:
    """A matrix for each measure. Runs are named as typed, and a file given twice is compared with itself."""
    judgments, *sources = open_sources([qrels, *runs], encoding, bar)
    evaluator = Evaluator(judgments, measures, relevant_from=relevant_from)
    result = evaluator.evaluate(sources)
    report(result.warnings)
    scores = {click.format_filename(run): each for run, each in result.scores.items()}
    return [ScoreMatrix.of(scores, name, relevant_from=relevant_from) for name in evaluator.scorer.measures]
