"""The checks that a run's rows go through."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from evaluation.grouped import Grouped, taken
from evaluation.parallel import in_order
from evaluation.problems import Problem, gettext_noop, shown
from evaluation.ranking import by_score
from evaluation.rows import Batch, Gathered, fault, gather, has_errors, merged, numbers, require

EMPTY = gettext_noop("The file has no results.")
BAD_SCORE = gettext_noop("The score “%(score)s” is not a number.")
DECIMAL_COMMA = gettext_noop("The score %(score)s has a decimal comma. Write it with a point.")
BAD_RANK = gettext_noop(
    "The rank “%(rank)s” is not a whole number. A run with no scores gives a topic, a document and a rank; "
    "to order by score, write six columns: topic Q0 document rank score tag."
)
ODD_RANK = gettext_noop(
    "The rank “%(rank)s” is not a whole number. Only the score decides the order: check that the two are not swapped."
)
DUPLICATE = gettext_noop("%(document)s is listed twice for topic %(topic)s (first on line %(first)s). Remove one.")
DUPLICATE_ELSEWHERE = gettext_noop(
    "%(document)s is listed twice for topic %(topic)s (first in %(first_file)s, line %(first)s). Remove one."
)
DISAGREE = gettext_noop(
    "In topic %(topic)s the ranks and scores disagree: %(document)s is ranked after a document with a lower score. "
    "The score decides, highest first."
)
ALL_TIED = gettext_noop(
    "All the results of topic %(topic)s are tied, so their order is that of their document ids, descending. "
    "Give them different scores."
)
FALLING_RANKS = gettext_noop(
    "The ranks of topic %(topic)s fall from line to line, as scores would. They are read as ranks, lowest first."
)
SEVERAL_TAGS = gettext_noop(
    "There are at least two run tags, %(first)s and %(tag)s. All the lines are read as one run."
)


class CheckedRows(NamedTuple):
    grouped: Grouped
    """The `document` and `score` of the usable rows."""
    last_tag: str
    problems: tuple[Problem, ...]
    file: str
    topic_lines: dict[str, int]
    """Each topic's first line. Like `file`, it is empty for a run in several files."""


def checked_rows(batches: Iterable[Batch], ranked: bool) -> CheckedRows:
    columns = _Columns(ranked)
    gathered = gather(batches, columns.check, columns.problems)
    problems = columns.problems
    for found in in_order(partial(_check_topics, gathered, ranked, columns.scored), gathered.grouped.blocks()):
        problems += found
    if not gathered.grouped.topics and not has_errors(problems):
        problems.append(Problem("empty", EMPTY, file=gathered.files[0]))
    grouped, file, lines = gathered.grouped, "", {}
    if len(gathered.files) == 1:
        file = gathered.files[0]
        lines = dict(zip(grouped.topics, taken(grouped.rows["line"], grouped.starts[:-1]).to_list(), strict=True))
    rows = grouped.rows[["document", "score"]]
    return CheckedRows(grouped.with_rows(rows), columns.last_tag, merged(problems), file, lines)


class _Columns:
    """Checks the scores, ranks and tags of one batch after another."""

    def __init__(self, ranked: bool) -> None:
        self.ranked = ranked
        self.problems: list[Problem] = []
        self.scored = False
        self.first_tag: str | None = None
        self.last_tag = ""

    def check(self, batch: Batch, frame: pl.DataFrame) -> pl.DataFrame:
        if "tag" in frame and len(frame):
            self._check_tags(batch, frame)
        if "rank" in frame and not (frame["rank"].dtype.is_signed_integer() and not frame["rank"].has_nulls()):
            frame = self._with_whole_ranks(batch, frame)
        if "score" in frame:
            self.scored = True
            frame = self._with_sound_scores(batch, frame)
        elif "rank" in frame:
            frame = frame.with_columns(score=0.0 - pl.col("rank").cast(pl.Float64))
        else:
            if self.ranked:
                require(batch, "score")
            frame = frame.with_columns(score=pl.lit(0.0))
        return frame[[name for name in ("topic", "document", "score", "rank", "line") if name in frame]]

    def _check_tags(self, batch: Batch, frame: pl.DataFrame) -> None:
        tags = frame["tag"].cast(pl.String)
        if self.first_tag is None:
            self.first_tag = tags[0]
        self.last_tag = tags[-1] or ""
        if self.first_tag is not None and (others := tags != self.first_tag).any():
            rows = frame.filter(others).with_columns(first=pl.lit(shown(self.first_tag)))
            self.problems += fault(rows, batch.file, "several-tags", SEVERAL_TAGS, "warning")

    def _with_whole_ranks(self, batch: Batch, frame: pl.DataFrame) -> pl.DataFrame:
        ranks = numbers(batch, frame["rank"])
        whole = (ranks % 1 == 0).fill_null(False)
        if "score" not in frame:
            self.problems += fault(frame.filter(~whole), batch.file, "bad-rank", BAD_RANK)
            return frame.with_columns(ranks).filter(whole)
        odd = frame.filter(~whole & frame["rank"].is_not_null())
        self.problems += fault(odd, batch.file, "odd-rank", ODD_RANK, "warning")
        return frame.with_columns(rank=pl.when(whole).then(ranks))

    def _with_sound_scores(self, batch: Batch, frame: pl.DataFrame) -> pl.DataFrame:
        given = frame["score"]
        if given.dtype == pl.Float64 and not np.isnan(given.to_numpy()).any():
            return frame
        scores = numbers(batch, given)
        wrong = frame.filter(scores.is_null())
        comma = pl.col("score").cast(pl.String).str.contains(r"^[-+]?[\d.]*,\d+([eE][-+]?\d+)?$").fill_null(False)
        self.problems += fault(wrong.filter(comma), batch.file, "decimal-comma", DECIMAL_COMMA)
        self.problems += fault(wrong.filter(~comma), batch.file, "bad-score", BAD_SCORE)
        return frame.with_columns(scores).filter(scores.is_not_null())


def _check_topics(gathered: Gathered, ranked: bool, scored: bool, block: Grouped) -> list[Problem]:
    problems = _duplicates(gathered, block)
    if ranked and len(block.rows):
        problems += _all_tied(gathered, block)
        if "rank" in block.rows:
            problems += _contradictions(gathered, block) if scored else _falling_ranks(gathered, block)
    return problems


def _duplicates(gathered: Gathered, block: Grouped) -> list[Problem]:
    if (repeated := block.repeated()) is None:
        return []
    pair = ("topic", "document")
    again = repeated.with_columns(
        first=pl.col("line").first().over(pair), first_file=pl.col("file").first().over(pair)
    ).filter(~pl.struct(pair).is_first_distinct())
    here = pl.col("file") == pl.col("first_file")
    elsewhere = again.filter(~here)
    elsewhere = elsewhere.with_columns(first_file=pl.Series(gathered.files).gather(elsewhere["first_file"]))
    return [
        *gathered.fault(again.filter(here), "duplicate", DUPLICATE),
        *gathered.fault(elsewhere, "duplicate-elsewhere", DUPLICATE_ELSEWHERE),
    ]


def _all_tied(gathered: Gathered, block: Grouped) -> list[Problem]:
    scores, firsts = block.rows["score"].to_numpy(), block.starts[:-1]
    tied = (np.minimum.reduceat(scores, firsts) == np.maximum.reduceat(scores, firsts)) & (block.lengths > 1)
    return gathered.fault(block.at(firsts[tied]), "all-tied", ALL_TIED, "warning") if tied.any() else []


def _contradictions(gathered: Gathered, block: Grouped) -> list[Problem]:
    """Rows ranked after one with the next lower score. Ranks may order a tie as they please."""
    ranks, scores, continues = block.rows["rank"].to_numpy(), block.rows["score"].to_numpy(), block.continues()
    if (order := by_score(block, scores, continues)) is not None:
        ranks, scores = ranks.take(order), scores.take(order)
    if not ((ranks[1:] < ranks[:-1]) & continues).any():
        return []
    firsts = np.flatnonzero(np.append(True, (scores[1:] != scores[:-1]) | ~continues))
    lowest_below = np.where(continues[firsts[1:] - 1], np.minimum.reduceat(ranks, firsts)[1:], np.inf)
    wrong = np.flatnonzero(ranks[: firsts[-1]] > np.repeat(lowest_below, np.diff(firsts)))
    rows = wrong if order is None else order[wrong]
    return gathered.fault(block.at(rows), "ranks-disagree", DISAGREE, "warning") if len(rows) else []


def _falling_ranks(gathered: Gathered, block: Grouped) -> list[Problem]:
    ranks = block.rows["rank"].to_numpy()
    falls = np.add.reduceat(np.append((ranks[1:] < ranks[:-1]) & block.continues(), False), block.starts[:-1])
    rises = np.add.reduceat(np.append((ranks[1:] > ranks[:-1]) & block.continues(), False), block.starts[:-1])
    if rises.any() or not falls.any():
        return []
    return gathered.fault(block.at(block.starts[:-1][falls > 0]), "falling-ranks", FALLING_RANKS, "warning")
