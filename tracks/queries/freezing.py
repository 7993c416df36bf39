"""What freezing a track's judgments would give, and what stands in its way."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.utils.translation import gettext as _

from evaluation.merging import BINARY_RULES, PAIR, merged_pairs
from evaluation.qrels import UNJUDGED
from tracks.bulk import listed
from tracks.models import Assessor, Assignment, Track
from tracks.queries.pools import CERTAIN, pool_strata
from tracks.queries.progress import growing_topics
from tracks.queries.votes import votes_of
from tracks.queries.waiting import waiting_pairs

DOUBTS = ("unfinished", "empty", "reworded")
"""The reasons for which a topic stops a freeze until the organiser drops or keeps it."""
DECISIONS = ("drop", "keep")


@dataclass(frozen=True)
class Choices:
    """The organiser's answers, with the defaults filled in."""

    rule: str
    threshold: int
    assessors: Sequence[int]
    assessors_per_pair: int
    picked: bool = False
    """The organiser named the assessors."""
    adjudications: bool = True
    decisions: dict[str, str] = field(default_factory=dict)
    """What to do with every topic that has that doubt. `drop` and `keep` name single topics, and overrule it."""
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    frame: pl.DataFrame
    """The qrels: `topic`, `document`, `grade`, and `stratum` for a stratified pool."""
    votes: pl.DataFrame
    fields: dict[str, Any]
    """The scale, threshold and origin of the `QrelsVersion`."""
    undecided: dict[str, list[str]]
    """The topics that stop the freeze, by doubt."""
    disputed: int
    """The pairs that need a merge rule, where there is none."""
    highest_grade: int


def plan_freeze(track: Track, choices: Choices, progress: Callable[[float], None]) -> Plan:
    assessors = [assessor for assessor in track.assessors.order_by("pk") if assessor.pk in choices.assessors]
    revisions = dict(track.topics.filter(dropped=False).values_list("name", "revision"))
    pool = pool_strata(track).filter(pl.col("topic").is_in(list(revisions)))
    progress(0.1)
    votes = votes_of(track, assessors, adjudicated=choices.adjudications)
    if not pool["sampled"].all():
        votes = votes.join(pool.filter(~pl.col("sampled")), on=PAIR, how="anti")
    progress(0.5)

    binary, stratified = choices.rule in BINARY_RULES, pool["stratum"].count() > 0
    # With no rule yet, a pair gets its highest grade, which shows the topics that are empty whatever is chosen.
    pairs = _with_pool(pool, merged_pairs(votes, choices.rule, choices.threshold))
    progress(0.8)
    graded = pl.col("grade") != UNJUDGED
    relevant = pairs.filter(graded, pl.col("grade") >= (1 if binary else choices.threshold))
    present = set(pairs["topic"].unique())
    doubts = {
        "unfinished": present & _unfinished(track, pairs, votes, choices),
        "empty": present - set(relevant["topic"].unique()),
        "reworded": _reworded(votes, revisions),
    }

    refused = {topic for doubt in DOUBTS if choices.decisions.get(doubt) == "drop" for topic in doubts[doubt]}
    dropped = present & ((refused - set(choices.keep)) | set(choices.drop))
    decided = dropped | set(choices.keep)

    def in_order(topics: Collection[str]) -> list[str]:
        return [topic for topic in revisions if topic in topics]

    if dropped:
        votes, pairs = (rows.filter(~pl.col("topic").is_in(list(dropped))) for rows in (votes, pairs))
    grades = _binary_scale() if binary else track.grades
    origin = {
        "rule": choices.rule,
        "threshold": choices.threshold if binary else None,
        "assessors": _sources(assessors, votes),
        "picked": choices.picked,
        "adjudications": choices.adjudications,
        "adjudicated": int(votes["adjudicated"].sum()),
        "dropped": in_order(dropped),
        "kept": {doubt: kept for doubt in DOUBTS if (kept := in_order(doubts[doubt] - dropped))},
        "stratified": stratified,
    }
    waiting = {doubt: in_order(doubts[doubt] - decided) for doubt in DOUBTS if doubt not in choices.decisions}
    sampled = pool.filter(~pl.col("topic").is_in(list(dropped)))["stratum"].count() > 0 if stratified else False
    return Plan(
        frame=pairs.filter(graded | pl.col("sampled").is_not_null()).select(*PAIR, "grade", *["stratum"] * sampled),
        votes=votes,
        fields={"grades": grades, "relevant_from": 1 if binary else None, "origin": origin},
        undecided={doubt: topics for doubt, topics in waiting.items() if topics},
        disputed=0 if choices.rule else int(pairs["disputed"].sum()),
        highest_grade=max(set(pairs["grade"].unique()) - {UNJUDGED}, default=-1),
    )


def _unfinished(track: Track, pairs: pl.DataFrame, votes: pl.DataFrame, choices: Choices) -> set[str]:
    """Topics with a pair that too few have judged or that waits on somebody's list, or with adaptive judging to come.

    "Cannot be judged" counts as a judgment, and an adjudication finishes a pair.
    """
    settled = votes.filter("adjudicated")

    def topics_of(left: pl.DataFrame) -> set[str]:
        return set(left.join(settled, on=PAIR, how="anti")["topic"].unique())

    short = topics_of(pairs.filter("asked", pl.col("judgments") < choices.assessors_per_pair))
    others = Assignment.objects.filter(assessor__in=choices.assessors or [0], waiting__gt=0)
    waiting = waiting_pairs(others.exclude(topic__name__in=listed(short)))
    return short | topics_of(waiting) | growing_topics(track)


def _reworded(votes: pl.DataFrame, revisions: dict[str, int]) -> set[str]:
    theirs = votes.filter(pl.col("topic").is_in([topic for topic, revision in revisions.items() if revision > 1]))
    standing = theirs.filter(pl.col("adjudicated") | ~pl.col("adjudicated").any().over(PAIR))
    oldest = standing.group_by("topic").agg(pl.min("topic_revision"))
    return {topic for topic, revision in oldest.iter_rows() if revision < revisions[topic]}


def _with_pool(pool: pl.DataFrame, merged: pl.DataFrame) -> pl.DataFrame:
    """The judged pairs, and the pooled ones that are not: the inferred measures need to know of those too."""
    pairs = pool.join(merged, on=PAIR, how="full", coalesce=True, maintain_order="left_right")
    absent = {"grade": UNJUDGED, "judgments": 0, "stratum": CERTAIN, "asked": False, "disputed": False}
    pairs = pairs.with_columns(pl.col(column).fill_null(value) for column, value in absent.items())
    return pairs if len(pairs) == len(pool) else pairs.sort(PAIR)


def _binary_scale() -> list[dict[str, Any]]:
    return [{"value": 0, "label": _("Not relevant")}, {"value": 1, "label": _("Relevant")}]


def _sources(assessors: Collection[Assessor], votes: pl.DataFrame) -> list[dict[str, Any]]:
    """A person is recorded by id alone, so that the account can be erased."""
    counts = dict(votes["assessor"].value_counts().iter_rows())
    return [
        {"id": each.pk, "kind": each.kind, "judgments": counts[each.pk]}
        | ({"name": each.name} if each.kind == Assessor.Kind.MODEL else {})
        for each in assessors
        if each.pk in counts
    ]
