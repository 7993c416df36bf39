"""Read a run in any format, and write one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from evaluation.formats.source import Source, SourceLike, as_source
from evaluation.formats.trec_runs import read_trec_run
from evaluation.runs import Run


def read_run(source: SourceLike | Sequence[SourceLike], *, ranked: bool = True) -> Run:
    sources = [source] if isinstance(source, Source | str | Path) else source
    batches = (batch for each in sources for batch in read_trec_run(as_source(each), ranked=ranked))
    return Run.from_batches(batches, ranked=ranked)


def write_run(run: Run, format: str = "trec", tag: str | None = None) -> Iterator[bytes]:
    columns: list[str | pl.Expr] = ["topic", pl.lit("Q0").alias("iteration"), "document", "rank", "score"]
    for part in run.top(len(run)).select(*columns, tag=pl.lit(tag or run.tag or "run")).iter_slices(100_000):
        yield part.write_csv(separator=" ", include_header=False, quote_style="never").encode()
