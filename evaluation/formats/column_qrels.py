"""Which of the layouts of plain columns a file of qrels has: TREC's, BEIR's, NTCIR's or Million Query's."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from evaluation.formats.batches import with_problems
from evaluation.formats.columns import Layout, first_lines, read_columns, usual_width
from evaluation.formats.source import Source
from evaluation.formats.trec_qrels import read_trec_qrels
from evaluation.problems import Problem, gettext_noop
from evaluation.rows import Batch

THREE = Layout(
    ("topic", "document", "grade"),
    gettext_noop("The number of columns is %(found)s, where the other lines have three: topic document grade."),
)
PRELS = Layout(
    ("topic", "document", "grade", "method", "probability"),
    gettext_noop(
        "The number of columns is %(found)s, where the other lines have five: topic document grade method probability."
    ),
)
RANKS_IN_A_ROW = 10

PRELS_AS_QRELS = gettext_noop(
    "These are Million Query prels. They were read as plain judgments, without their sampling probabilities, "
    "so scores will differ from that track's estimates."
)
LIKE_RANKS = gettext_noop(
    "The third column counts up from line to line, as the ranks of a run do. Check that the files are not swapped."
)


def read_column_qrels(source: Source, subtopics: bool) -> Iterator[Batch]:
    lines = first_lines(source)
    width = usual_width(lines)
    lines = [line for line in lines if len(line) == width]
    if width == 3:
        if _counts_up([line[2] for line in lines]):
            raise source.error("like-run", LIKE_RANKS)
        yield from read_columns(source, THREE)
    elif width == 5 and _are_prels(lines):
        note = Problem("prels", PRELS_AS_QRELS, {}, "warning", source.name)
        yield from with_problems(read_columns(source, PRELS), note)
    else:
        yield from read_trec_qrels(source, subtopics=subtopics)


def with_levels_as_grades(batch: Batch) -> Batch:
    """NTCIR writes grade 2 as `L2`."""
    if batch.frame.schema.get("grade") != pl.String:
        return batch
    return replace(batch, frame=batch.frame.with_columns(pl.col("grade").str.replace(r"^[Ll](\d)$", "${1}")))


def _counts_up(values: list[bytes]) -> bool:
    return any(values[:RANKS_IN_A_ROW] == [b"%d" % (first + at) for at in range(RANKS_IN_A_ROW)] for first in (0, 1))


def _are_prels(lines: list[list[bytes]]) -> bool:
    """Prels have the document second, where stratified qrels have an iteration or a subtopic."""
    if not all(re.fullmatch(rb"-?\d\d?", line[2]) for line in lines):
        return False
    seconds = {line[1] for line in lines} - {b"0", b"Q0"}
    return bool(seconds) and any(len(line[1]) > 3 or b"." in line[4] for line in lines)
