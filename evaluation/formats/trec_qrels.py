"""Qrels in columns: TREC's four, of which the second may be a subtopic, and five for a stratified sample."""

from collections.abc import Iterator
from dataclasses import replace

from evaluation.formats.columns import Layout, first_lines, read_columns, usual_width
from evaluation.formats.source import Source
from evaluation.problems import gettext_noop
from evaluation.rows import Batch

TREC = Layout(
    ("topic", "iteration", "document", "grade"),
    gettext_noop("The number of columns is %(found)s, where qrels have four: topic 0 document grade."),
)
STRATIFIED = Layout(
    ("topic", "iteration", "document", "stratum", "grade"),
    gettext_noop(
        "The number of columns is %(found)s, where the other lines have five: topic 0 document stratum grade."
    ),
)

LIKE_RUN = gettext_noop(
    "The file has six columns, as a run does. Qrels have four: topic 0 document grade. "
    "Check that the files are not swapped."
)


def read_trec_qrels(source: Source, *, subtopics: bool = False) -> Iterator[Batch]:
    """The batches of one file, for `Qrels.from_batches`."""
    width = usual_width(first_lines(source))
    if width == 6:
        raise source.error("like-run", LIKE_RUN)
    layout = STRATIFIED if width == 5 else TREC
    if subtopics:
        layout = replace(layout, columns=("topic", "subtopic", *layout.columns[2:]))
    return read_columns(source, layout)
