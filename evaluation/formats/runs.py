"""Read a run in any format that holds one, and write one."""

from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike

import polars as pl

from evaluation.formats.archives import files_in
from evaluation.formats.batches import rewritten, within_limit
from evaluation.formats.fields import RUN
from evaluation.formats.recognition import is_plain_columns, recognise
from evaluation.formats.source import Source, SourceLike, as_source
from evaluation.formats.trec_runs import read_trec_run
from evaluation.formats.writing import write_frame
from evaluation.ids import IdRewrite
from evaluation.rows import Batch
from evaluation.runs import Run

MOST_FILES = 10_000


def read_run(
    source: SourceLike | Sequence[SourceLike],
    *,
    ranked: bool = True,
    rewrite_topics: IdRewrite | None = None,
    rewrite_documents: IdRewrite | None = None,
) -> Run:
    """Several sources, or the files of a folder or archive, are parts of one run."""
    batches = rewritten(run_batches(source, ranked), topic=rewrite_topics, document=rewrite_documents)
    return Run.from_batches(batches, ranked=ranked)


def run_batches(source: SourceLike | Sequence[SourceLike], ranked: bool) -> Iterator[Batch]:
    """A run's rows as they stand in its files, unchecked."""
    sources = [as_source(each) for each in ([source] if isinstance(source, Source | str | PathLike) else source)]
    parts = (each.limited(archive_files=min(each.limits.archive_files, MOST_FILES)) for each in sources)
    batches = (batch for part in parts for file in files_in(part) for batch in _batches(file, ranked))
    return within_limit(batches, sources[0]) if sources else batches


def write_run(run: Run, format: str = "trec", tag: str | None = None) -> Iterator[bytes]:
    """As `trec`, `tsv` (with a header), `jsonl` or `msmarco`, with ranks from 1 that follow the scores."""
    frame = run.top(len(run)).with_columns(
        iteration=pl.lit("Q0"), tag=pl.lit("_".join((tag or run.tag).split()) or "run")
    )
    if format == "trec":
        return write_frame(frame[["topic", "iteration", "document", "rank", "score", "tag"]], format)
    if format == "msmarco":
        return write_frame(frame[["topic", "document", "rank"]], "trec", separator="\t")
    return write_frame(frame[["topic", "document", "rank", "score", "tag"]], format)


def _batches(source: Source, ranked: bool) -> Iterator[Batch]:
    # The rarer formats are imported only when met, so that they cost a TREC run nothing.
    family, head = recognise(source)
    needs = ("score", "rank") if ranked else ()
    if family == "text" and is_plain_columns(head):
        return read_trec_run(source, ranked=ranked)
    if family == "markup":
        from evaluation.formats.romip import read_romip_run

        return read_romip_run(source, head)
    if family == "json":
        from evaluation.formats.pair_json import read_pair_json

        return read_pair_json(source, head, RUN, "score", needs)
    from evaluation.formats.pair_tables import read_pair_table

    return read_pair_table(
        source, None if family == "xlsx" else head, RUN, needs, partial(read_trec_run, ranked=ranked)
    )
