"""Runs in columns: TREC's six, MS MARCO's three, and two for tracks that do not rank."""

from collections import Counter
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
    "The line has more than six columns, and they have shifted: its rank, score and tag would be "
    "“%(rank)s %(score)s %(tag)s”. No id or number may hold a space."
)
JOINED = gettext_noop(
    "The line holds two results, as when files are joined and one lacks its last line end. Break it in two."
)


def read_trec_run(source: Source, *, ranked: bool = True) -> Iterator[Batch]:
    """The batches of one file, for `Run.from_batches`."""
    lines = first_lines(source)
    width = usual_width(lines)
    if width == 2 and ranked:
        raise source.error("no-order", NO_ORDER)
    if width == 4:
        raise source.error("like-qrels", LIKE_QRELS)
    for batch in read_columns(source, {2: UNRANKED, 3: MS_MARCO}.get(width, TREC)):
        yield _without_shifted_lines(batch, _usual_tag(lines)) if "width" in batch.frame else batch


def _usual_tag(lines: list[list[bytes]]) -> str:
    tags = Counter(line[5] for line in lines if len(line) > 5)
    return tags.most_common(1)[0][0].decode(errors="replace") if tags else ""


def _without_shifted_lines(batch: Batch, usual_tag: str) -> Batch:
    wide = pl.col("width") > len(TREC.columns)
    # After an id such as "Apollo 11" the rank is still an integer, but a score stands where the one tag should be.
    score_as_tag = pl.col("tag").cast(pl.Float64, strict=False).is_not_null() & (pl.col("tag") != usual_tag)
    shifted = wide & (pl.col("rank").cast(pl.Int64, strict=False).is_null() | score_as_tag)
    # The tag of the first result runs into the topic of the second.
    joined = (pl.col("width") == 2 * len(TREC.columns) - 1) & (pl.col("tag") != usual_tag) & ~shifted
    problems = [
        *batch.problems,
        *fault(batch.frame.filter(joined), batch.file, "joined", JOINED),
        *fault(batch.frame.filter(shifted), batch.file, "shifted", SHIFTED),
        *fault(batch.frame.filter(wide & ~shifted & ~joined), batch.file, "extra-columns", EXTRA_COLUMNS, "warning"),
    ]
    return replace(batch, frame=batch.frame.filter(~shifted & ~joined), problems=problems)
