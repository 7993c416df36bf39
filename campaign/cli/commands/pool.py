"""`runpool pool`: choose the documents to judge, from plain files."""

from collections.abc import Callable, Iterator, Sequence

import click
import polars as pl

from campaign.cli.comparing import seed_option
from campaign.cli.input_files import FILE, encoding_option, open_source
from campaign.cli.printing import print_text
from campaign.cli.progress import Progress, progress
from campaign.cli.reporting import report
from evaluation.coverage import some
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.formats.writing import write_frame
from evaluation.merging import PAIR
from evaluation.parallel import in_order
from evaluation.pooling import Stratum, budget_pool, depth_pool, pool_sizes, sample_topics, stratified_pool
from evaluation.pooling.sampling import lot
from evaluation.pooling.tops import without
from evaluation.problems import InputError, Problem
from evaluation.qrels import Qrels
from evaluation.rows import has_errors
from evaluation.runs import Run

COUNT = click.IntRange(1, 1_000_000)
ROWS_WITH_SOURCES = 5000
NOTHING_EXCLUDED = (
    "Nothing was left out, as the qrels of --exclude share no topic with the runs. "
    "They have %(judged)s, and the runs have %(answered)s."
)


def _strata(context: click.Context, parameter: click.Parameter, typed: str | None) -> list[Stratum] | None:
    if typed is None:
        return None
    try:
        parts = (part.split(":") for part in typed.split(","))
        return [Stratum(COUNT.convert(int(depth), parameter, context), float(rate)) for depth, rate in parts]
    except ValueError:
        raise click.BadParameter("Write each stratum as DEPTH:RATE, as in 10:1,100:0.2.") from None


@click.command("pool")
@click.argument("runs", metavar="RUN...", type=FILE, nargs=-1, required=True)
@click.option("--depth", type=COUNT, metavar="K", help="Pool each run's top K.")
@click.option("--budget", type=COUNT, metavar="N", help="Pool the N documents of each topic that runs weigh most.")
@click.option("--strata", callback=_strata, metavar="DEPTH:RATE,...", help="Sample by depth, as in 10:1,100:0.2.")
@click.option("--topic", "topics", multiple=True, metavar="ID", help="Pool only this topic. Repeat it as you like.")
@click.option("--sample-topics", "sample", type=COUNT, metavar="N", help="Pool only a seeded sample of N topics.")
@click.option("--exclude", type=FILE, metavar="QRELS", help="Leave out what these qrels have judged.")
@click.option("--order", type=click.Choice(["id", "shuffle", "rank"]), default="id", show_default=True)
@click.option("--preview", is_flag=True, help="Print the pool's size at each depth up to --depth, and no pool.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["pairs", "tsv"]),
    default="pairs",
    show_default=True,
    help="tsv adds each document's best rank and runs and, with --strata, the documents that were not sampled.",
)
@seed_option
@encoding_option
def command(
    runs: tuple[str, ...],
    depth: int | None,
    budget: int | None,
    strata: list[Stratum] | None,
    topics: tuple[str, ...],
    sample: int | None,
    exclude: str | None,
    order: str,
    preview: bool,
    layout: str,
    seed: int,
    encoding: str | None,
) -> None:
    """Print the documents to judge, as lines of "topic document".

    Choose one of --depth, --budget and --strata.
    """
    if [depth, budget, strata].count(None) != 2:
        raise click.UsageError("Choose one of --depth, --budget and --strata.")
    if preview and not depth:
        raise click.UsageError("--preview needs --depth.")
    if sample and "-" in runs:
        raise click.UsageError("--sample-topics reads each run twice, so it cannot take one from standard input.")
    with progress("Reading the runs") as bar:
        qrels, judged = None, None
        if exclude is not None:
            qrels = read_qrels(open_source(exclude, encoding))
            report(qrels.warnings)
            judged = qrels.frame.filter(pl.col("grade") >= 0)
        chosen = list(topics) or None
        if sample:
            answered = (topic for _, run in _read(runs, encoding, topics, bar, quietly=True) for topic in run.topics)
            chosen = sample_topics(chosen or answered, sample, seed)

        bar.start("Pooling")
        labelled = _read(runs, encoding, topics, bar, excluded=qrels)
        if layout == "pairs" and not preview:  # Nobody asks which runs brought a document, so it is not kept.
            labelled = (("", run) for _, run in labelled)
        if depth and preview:
            text = write_frame(pool_sizes(labelled, depth, chosen, pooled=judged)[["depth", "size"]], "tsv")
        else:
            if depth:
                pool = depth_pool(labelled, depth, chosen)
            elif budget:
                pool = budget_pool(labelled, budget, chosen, pooled=judged)
            else:
                pool = stratified_pool(labelled, strata or [], chosen, seed=seed)
            text = _as_text(_in_order(without(pool, judged), order, seed), layout)
    print_text(text)


def _read(
    files: Sequence[str],
    encoding: str | None,
    topics: Sequence[str],
    bar: Progress,
    quietly: bool = False,
    excluded: Qrels | None = None,
) -> Iterator[tuple[str, Run]]:
    """Each sound run. The faults of all are raised after the last, which is before any pool can be printed."""

    def read(part: tuple[str, Callable[[float], None]]) -> Run | InputError:
        try:
            return read_run(open_source(part[0], encoding, part[1]))
        except InputError as error:
            return error

    distinct = list(dict.fromkeys(files))
    problems: list[Problem] = []
    answered: set[str] = set()
    parts = zip(distinct, bar.parts(len(distinct)), strict=True)
    for file, run in zip(distinct, in_order(read, parts), strict=True):
        if isinstance(run, InputError):
            problems += run.problems
        else:
            problems += run.warnings
            answered.update(run.topics)
            yield click.format_filename(file), run
    if has_errors(problems):
        raise InputError(problems)
    if unanswered := set(topics) - answered:
        raise click.BadParameter(f"No run answers {', '.join(map(repr, sorted(unanswered)))}.", param_hint="--topic")
    if excluded is not None and answered.isdisjoint(excluded.topics):
        values = {"judged": some(excluded.topics), "answered": some(answered)}
        problems.append(Problem("no-shared-topic", NOTHING_EXCLUDED, values, "warning"))
    if not quietly:
        report(problems)


def _in_order(pool: pl.DataFrame, order: str, seed: int) -> pl.DataFrame:
    if order == "rank":
        return pool.sort("topic", "best_rank", "document")
    if order == "shuffle":
        # Not the sample's own lots, or a stratum sampled at a low rate would come first.
        lots = pl.Series([lot(seed, "order", *pair) for pair in pool.select(PAIR).iter_rows()], dtype=pl.Binary)
        return pool.sort("topic", lots)
    return pool


def _as_text(pool: pl.DataFrame, layout: str) -> Iterator[bytes]:
    if layout == "pairs":
        yield from write_frame((pool.filter("sampled") if "sampled" in pool else pool).select(PAIR), "trec")
        return
    for start in range(0, max(len(pool), 1), ROWS_WITH_SOURCES):
        part = pool.slice(start, ROWS_WITH_SOURCES).with_columns(pl.col("sources").list.join(","))
        yield part.write_csv(separator="\t", include_header=not start).encode()
