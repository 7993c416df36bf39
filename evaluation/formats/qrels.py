"""Read qrels and judgments in any format that holds them, and write qrels."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from evaluation.formats.archives import only_file_in
from evaluation.formats.batches import rewritten, within_limit
from evaluation.formats.column_qrels import read_column_qrels, with_levels_as_grades
from evaluation.formats.fields import qrels_names
from evaluation.formats.recognition import is_plain_columns, recognise
from evaluation.formats.source import Source, SourceLike, as_source
from evaluation.formats.writing import write_frame
from evaluation.ids import IdRewrite
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.qrels import Qrels
from evaluation.rows import Batch, merged

MOST_ASSESSORS = 1000
BEIR_LABELS = {"topic": "query-id", "document": "corpus-id", "grade": "score"}

TOO_MANY_ASSESSORS = gettext_noop("The assessor column has more than 1,000 names. Check that it is the right one.")


def read_qrels(
    source: SourceLike,
    *,
    subtopics: bool = False,
    grades: Collection[int] | None = None,
    skip_bad: bool = False,
    rewrite_topics: IdRewrite | None = None,
    rewrite_documents: IdRewrite | None = None,
) -> Qrels:
    """`grades` is the declared scale. With `skip_bad`, bad lines are left out and listed among the warnings."""
    with only_file_in(as_source(source)) as file:
        batches = rewritten(_checkable(file, subtopics), topic=rewrite_topics, document=rewrite_documents)
        return Qrels.from_batches(batches, grades=grades, skip_bad=skip_bad)


def read_judgments(
    source: SourceLike,
    *,
    subtopics: bool = False,
    grades: Collection[int] | None = None,
    skip_bad: bool = False,
    rewrite_topics: IdRewrite | None = None,
    rewrite_documents: IdRewrite | None = None,
) -> dict[str, Qrels]:
    """As `read_qrels`, apart for each name in an `assessor` column. Rows that name nobody come under ""."""
    by_assessor: dict[str, list[Batch]] = {}
    problems: list[Problem] = []
    with only_file_in(as_source(source)) as file:
        for batch in rewritten(_checkable(file, subtopics), topic=rewrite_topics, document=rewrite_documents):
            problems += batch.problems
            name = (
                pl.col("assessor").str.replace_all("\0", "").fill_null("") if "assessor" in batch.frame else pl.lit("")
            )
            for rows in batch.frame.with_columns(assessor=name).partition_by("assessor") if len(batch.frame) else []:
                by_assessor.setdefault(rows["assessor"][0], []).append(replace(batch, frame=rows, problems=()))
            if len(by_assessor) > MOST_ASSESSORS:
                raise file.error("too-many-assessors", TOO_MANY_ASSESSORS)
    # Lines that could not be read belong to nobody, and are reported once, with the first assessor's.
    batches = next(iter(by_assessor.values())) if by_assessor else by_assessor.setdefault("", [batch])
    batches[0] = replace(batches[0], problems=problems)
    judgments = {}
    refused: list[Problem] = []
    for assessor, batches in by_assessor.items():
        try:
            judgments[assessor] = Qrels.from_batches(batches, grades=grades, skip_bad=skip_bad)
        except InputError as error:
            refused += error.problems
    if refused:
        raise InputError(merged(refused))
    return judgments


def write_qrels(qrels: Qrels, format: str = "trec") -> Iterator[bytes]:
    """As `trec`, `tsv` (with BEIR's header) or `jsonl`."""
    frame = qrels.frame
    optional = [name for name in ("subtopic", "stratum") if name in frame]
    if format == "trec":
        second = pl.col("subtopic") if "subtopic" in frame else pl.lit("0")
        return write_frame(frame.select("topic", second, "document", *set(optional) - {"subtopic"}, "grade"), format)
    frame = frame[["topic", "document", "grade", *optional]]
    return write_frame(frame.rename(BEIR_LABELS) if format == "tsv" else frame, format)


def _checkable(source: Source, subtopics: bool) -> Iterator[Batch]:
    return map(with_levels_as_grades, within_limit(_batches(source, subtopics), source))


def _batches(source: Source, subtopics: bool) -> Iterator[Batch]:
    # The rarer formats are imported only when met, so that they cost TREC's qrels nothing.
    family, head = recognise(source)
    names = qrels_names(subtopics)
    if family == "text" and is_plain_columns(head):
        return read_column_qrels(source, subtopics)
    if family == "markup":
        from evaluation.formats.romip import read_relevance_table

        return read_relevance_table(source, head)
    if family == "json":
        from evaluation.formats.pair_json import read_pair_json

        return read_pair_json(source, head, names, "grade", ["grade"])
    from evaluation.formats.pair_tables import read_pair_table

    read_columns = partial(read_column_qrels, subtopics=subtopics)
    return read_pair_table(source, None if family == "xlsx" else head, names, ["grade"], read_columns)
