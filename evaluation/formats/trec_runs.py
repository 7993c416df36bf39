"""Runs in columns: TREC's six, MS MARCO's three, and two for tracks that do not rank."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from evaluation.formats.columns import Layout, first_lines, read_columns, usual_width
from evaluation.formats.source import Source
from evaluation.problems import gettext_noop
from evaluation.rows import Batch, fault

TREC = Layout(
    ("topic", "iteration", "document", "rank", "score", "tag"),
    gettext_noop("The line has %(found)s of the six columns of a run: topic Q0 document rank score tag."),
    open_ended=True,
)
MS_MARCO = Layout(
    ("topic", "document", "rank"),
    gettext_noop("The number of columns is %(found)s, where the other lines have three: topic document rank."),
)
UNRANKED = Layout(
    ("topic", "document"),
    gettext_noop("The number of columns is %(found)s, where the other lines have two: topic document."),
)

NO_ORDER = gettext_noop(
    "The file has two columns, which give no order, and a ranked run is needed. "
    "Write six columns: topic Q0 document rank score tag."
)
LIKE_QRELS = gettext_noop(
    "The file has four columns, as qrels do. A run has six: topic Q0 document rank score tag. "
    "Check that the files are not swapped."
)
EXTRA_COLUMNS = gettext_noop("The line has a seventh column. Columns after the sixth are ignored.")
SHIFTED = gettext_noop(
    "The line has more than six columns and “%(rank)s” where its rank should be, so the columns have shifted. "
    "An id may not hold a space."
)


def read_trec_run(source: Source, *, ranked: bool = True) -> Iterator[Batch]:
    """The batches of one file, for `Run.from_batches`."""
    width = usual_width(first_lines(source))
    if width == 2 and ranked:
        raise source.error("no-order", NO_ORDER)
    if width == 4:
        raise source.error("like-qrels", LIKE_QRELS)
    for batch in read_columns(source, {2: UNRANKED, 3: MS_MARCO}.get(width, TREC)):
        yield _without_shifted_lines(batch) if "width" in batch.frame else batch


def _without_shifted_lines(batch: Batch) -> Batch:
    wide = pl.col("width") > len(TREC.columns)
    shifted = wide & pl.col("rank").cast(pl.Int64, strict=False).is_null()
    problems = [
        *batch.problems,
        *fault(batch.frame.filter(shifted), batch.file, "shifted", SHIFTED),
        *fault(batch.frame.filter(wide & ~shifted), batch.file, "extra-columns", EXTRA_COLUMNS, "warning"),
    ]
    return replace(batch, frame=batch.frame.filter(~shifted), problems=problems)
