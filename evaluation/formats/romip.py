"""ROMIP's XML runs and relevance tables."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from evaluation.formats import markup, tidy
from evaluation.formats.batches import Row, as_frames, in_batches, with_problems, within_limit
from evaluation.formats.faults import Faults
from evaluation.formats.source import Source
from evaluation.grouped import taken
from evaluation.problems import Problem, gettext_noop
from evaluation.rows import Batch

RESULT, JUDGMENT = ("topic", "document", "rank"), ("topic", "document", "grade")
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

    def rows(lists: list[markup.Element]) -> Iterator[Row]:
        for element in lists:
            body = markup.without_comments(element.body)
            if len(topics := _topics(element, body)) != 1:
                faults.error("no-topic", NOT_ONE_TOPIC, element.line, count=len(topics))
                continue
            topic, rank = topics.pop(), 0
            for rank, (line, found) in enumerate(_numbered(DOC_ID, body, element), 1):
                yield line, topic, markup.decoded(found[2]).strip(), str(rank)
            if not rank and not _is_empty(body):
                faults.error("no-doc-ids", NO_DOC_IDS, element.line)

    lists = markup.elements(source, "doclist", faults, must_be_whole=True)
    pieces = tidy.tried(lists, lambda element: len(element.attributes) + len(element.body) + 20, _tidy_lists)
    for batch in in_batches(tidy.frames(pieces, rows, RESULT), RESULT, faults):
        yield replace(batch, frame=batch.frame.with_columns(tag=pl.lit(tag))) if tag else batch


def _topics(doclist: markup.Element, body: str) -> set[str]:
    attributes = markup.attributes(doclist.attributes)
    named = {attributes[name] for name in TOPIC_IDS if name in attributes}
    return named | {markup.decoded(text).strip() for _, text in TOPIC_ID.findall(body)}


def _is_empty(body: str) -> bool:
    return not re.sub(r"</[^<>]*>", "", TOPIC_ID.sub("", body)).strip()


def _tidy_lists(lists: list[markup.Element]) -> pl.DataFrame | None:
    """The rows, if each list has its topic first and then only plain ids, whose opening tags are all spelt alike."""
    filled, opening = [], ""
    for element in lists:
        first = DOC_ID.search(element.body)
        start = element.body[: first.start() if first else None]
        if "<!" in start or len(topics := _topics(element, start)) != 1 or not (first or _is_empty(start)):
            return None
        if first:
            opening = first[0].removesuffix(first[2])
            line = element.line + element.attributes.count("\n") + start.count("\n")
            filled.append((line, topics.pop(), element.body[len(start) :]))
    if not filled or "\n" in opening or len(opening) > 200:
        return None
    lines, names, bodies = (pl.Series(column) for column in zip(*filled, strict=True))
    doc_id = rf"{pl.escape_regex(opening)}(?:{tidy.visible_but('<&')}|&amp;)+</[A-Za-z0-9_.:-]+>[^<]*"
    if not bodies.str.contains(rf"\A(?:{doc_id})+\z").all():
        return None
    parts = bodies.str.strip_prefix(opening).str.split(opening)
    lengths, parts = parts.list.len().to_numpy().astype(np.intp), parts.explode()
    places, firsts = np.repeat(np.arange(len(lengths)), lengths), np.repeat(np.cumsum(lengths) - lengths, lengths)
    breaks = parts.str.count_matches("\n", literal=True).to_numpy()
    above = np.cumsum(breaks, dtype=np.int64) - breaks
    documents = parts.str.splitn("<", 2).struct[0]
    return pl.DataFrame(
        {
            "line": (lines.to_numpy()[places] + above - above[firsts]).astype(np.uint32),
            "topic": taken(names, places),
            "document": documents.str.replace_all("&amp;", "&", literal=True),
            "rank": (np.arange(1, len(places) + 1) - firsts).astype(np.int32),
        }
    )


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

    batches = list(within_limit(in_batches(as_frames(rows(), JUDGMENT), JUDGMENT, faults), source))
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
