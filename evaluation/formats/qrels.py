"""Read qrels in any format, and write them."""

from collections.abc import Collection, Iterator

import polars as pl

from evaluation.formats.source import SourceLike, as_source
from evaluation.formats.trec_qrels import read_trec_qrels
from evaluation.qrels import Qrels


def read_qrels(
    source: SourceLike, *, subtopics: bool = False, grades: Collection[int] | None = None, skip_bad: bool = False
) -> Qrels:
    batches = read_trec_qrels(as_source(source), subtopics=subtopics)
    return Qrels.from_batches(batches, grades=grades, skip_bad=skip_bad)


def write_qrels(qrels: Qrels, format: str = "trec") -> Iterator[bytes]:
    frame = qrels.frame
    second = pl.col("subtopic") if "subtopic" in frame else pl.lit("0")
    stratum = ["stratum"] if "stratum" in frame else []
    for part in frame.select("topic", second, "document", *stratum, "grade").iter_slices(100_000):
        yield part.write_csv(separator=" ", include_header=False, quote_style="never").encode()
