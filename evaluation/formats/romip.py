"""ROMIP's XML runs and relevance tables."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from evaluation.formats import markup
from evaluation.formats.batches import Row, in_batches, with_problems, within_limit
from evaluation.formats.faults import Faults
from evaluation.formats.source import Source
from evaluation.problems import Problem, gettext_noop
from evaluation.rows import Batch

TOPIC_IDS = ("taskid", "topicid")
TOPIC_ID = markup.opening(*TOPIC_IDS)
DOC_ID, RUN, RUN_ID, DOCUMENT = map(markup.opening, ("docid", "run", "runid", "document"))
BINARY = {"vital": "1", "relevant": "1", "notrelevant": "0", "cantbejudged": "-1"}
GRADED = {"vital": "3", "relevantplus": "2", "relevantminus": "1", "notrelevant": "0", "cantbejudged": "-1"}

NOT_A_RUN = gettext_noop("This XML is not a run. A ROMIP run has a <doclist> of <docID> elements for each topic.")
NOT_A_TABLE = gettext_noop(
    "This XML holds no judgments. A ROMIP relevance table has a <task> of <document> elements for each topic."
)
NOT_ONE_TOPIC = gettext_noop("This <doclist> must have one taskID or topicID, and has %(count)s.")
NO_DOC_IDS = gettext_noop("This <doclist> holds something other than <docID> elements. Put each document's id in one.")
READ_AS_BINARY = gettext_noop("“vital” was read as grade 1, “notrelevant” as 0, and “cantbejudged” as unjudged.")
READ_AS_GRADED = gettext_noop(
    "“vital” was read as grade 3, “relevant-plus” as 2, “relevant-minus” as 1, “notrelevant” as 0, "
    "and “cantbejudged” as unjudged."
)


def read_romip_run(source: Source, head: bytes) -> Iterator[Batch]:
    """Order is rank."""
    if not markup.first_tag(head, ("taskresult", "doclist")):
        raise source.error("unknown-format", NOT_A_RUN)
    faults, tag = Faults(source.name), _run_tag(markup.without_comments(head.decode(errors="replace")))

    def rows() -> Iterator[Row]:
        for element in markup.elements(source, "doclist", faults, must_be_whole=True):
            body, attributes = markup.without_comments(element.body), markup.attributes(element.attributes)
            topics = {attributes[name] for name in TOPIC_IDS if name in attributes}
            topics |= {markup.decoded(text).strip() for _, text in TOPIC_ID.findall(body)}
            if len(topics) != 1:
                faults.error("no-topic", NOT_ONE_TOPIC, element.line, count=len(topics))
                continue
            topic, rank = topics.pop(), 0
            for rank, (line, found) in enumerate(_numbered(DOC_ID, body, element), 1):
                yield line, topic, markup.decoded(found[2]).strip(), str(rank)
            if not rank and re.sub(r"</[^<>]*>", "", TOPIC_ID.sub("", body)).strip():
                faults.error("no-doc-ids", NO_DOC_IDS, element.line)

    for batch in in_batches(rows(), ["topic", "document", "rank"], faults):
        yield replace(batch, frame=batch.frame.with_columns(tag=pl.lit(tag))) if tag else batch


def read_relevance_table(source: Source, head: bytes) -> Iterator[Batch]:
    """A table made at one threshold has only `vital` above it. One that has the middle grades too gets all four."""
    if not (markup.first_tag(head, ["task"]) and markup.first_tag(head, ["document"])):
        raise source.error("unknown-format", NOT_A_TABLE)
    faults = Faults(source.name)

    def rows() -> Iterator[Row]:
        for task in markup.elements(source, "task", faults, must_be_whole=True):
            topic = markup.attributes(task.attributes).get("id")
            for line, found in _numbered(DOCUMENT, markup.without_comments(task.body), task):
                attributes = markup.attributes(found[1])
                yield line, topic, attributes.get("id"), attributes.get("relevance")

    batches = list(within_limit(in_batches(rows(), ["topic", "document", "grade"], faults), source))
    word = pl.col("grade").str.to_lowercase().str.replace_all(r"[-_' ]", "")
    words = {used for batch in batches for used in batch.frame.select(word).to_series().unique()}
    grades, note = (GRADED, READ_AS_GRADED) if words & (GRADED.keys() - BINARY.keys()) else (BINARY, READ_AS_BINARY)
    graded = word.replace_strict(grades, default=pl.col("grade"), return_dtype=pl.String)
    notes = [Problem("romip-grades", note, {}, "warning", source.name)] if "vital" in words else []
    return with_problems((replace(batch, frame=batch.frame.with_columns(graded)) for batch in batches), *notes)


def _numbered(pattern: re.Pattern[str], body: str, element: markup.Element) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = element.line + element.attributes.count("\n"), 0
    for found in pattern.finditer(body):
        line += body.count("\n", counted, found.start())
        counted = found.start()
        yield line, found


def _run_tag(start: str) -> str:
    child, run = RUN_ID.search(start), RUN.search(start)
    attributes = markup.attributes(run[1]) if run else {}
    return markup.decoded(child[2]).strip() if child else attributes.get("runid", "")
