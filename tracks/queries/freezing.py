"""What freezing a track's judgments would give, and what stands in its way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.utils.translation import gettext as _

from evaluation.merging import BINARY_RULES, PAIR, disagreements, merge
from evaluation.pooling import sampled_qrels
from evaluation.qrels import UNJUDGED
from tracks.models import Assessor, Track
from tracks.queries.pools import CERTAIN, pool_frame, pooled_pairs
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


def plan_freeze(track: Track, choices: Choices) -> Plan:
    assessors = [assessor for assessor in track.assessors.order_by("pk") if assessor.pk in choices.assessors]
    revisions = dict(track.topics.filter(dropped=False).values_list("name", "revision"))
    pool = pool_frame(track).filter(pl.col("topic").is_in(list(revisions)))
    votes = votes_of(track, assessors, adjudicated=choices.adjudications)
    votes = votes.join(pool.filter(~pl.col("sampled")), on=PAIR, how="anti")

    binary = choices.rule in BINARY_RULES
    # With no rule yet, the kindest one shows which topics are empty whatever is chosen.
    merged = merge(votes, choices.rule or "highest", choices.threshold)
    merged = merged.filter(pl.col("grade") != UNJUDGED)
    relevant = merged.filter(pl.col("grade") >= (1 if binary else choices.threshold))
    present = {*pool["topic"].unique(), *votes["topic"].unique()}
    doubts = {
        "unfinished": present & _unfinished(track, votes, choices),
        "empty": present - set(relevant["topic"].unique()),
        "reworded": _reworded(votes, revisions),
    }

    refused = {topic for doubt in DOUBTS if choices.decisions.get(doubt) == "drop" for topic in doubts[doubt]}
    dropped = present & ((refused - set(choices.keep)) | set(choices.drop))
    decided = dropped | set(choices.keep)

    def in_order(topics: Collection[str]) -> list[str]:
        return [topic for topic in revisions if topic in topics]

    stays = ~pl.col("topic").is_in(list(dropped))
    votes, merged = votes.filter(stays), merged.filter(stays)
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
        "stratified": pool["stratum"].count() > 0,
    }
    waiting = {doubt: in_order(doubts[doubt] - decided) for doubt in DOUBTS if doubt not in choices.decisions}
    return Plan(
        frame=_with_pool(pool.filter(stays), merged),
        votes=votes,
        fields={"grades": grades, "relevant_from": 1 if binary else None, "origin": origin},
        undecided={doubt: topics for doubt, topics in waiting.items() if topics},
        disputed=0 if choices.rule else disagreements(votes).height,
        highest_grade=max(merged["grade"].unique(), default=-1),
    )


def _unfinished(track: Track, votes: pl.DataFrame, choices: Choices) -> set[str]:
    """Topics with a pair that too few have judged or that waits on somebody's list, or with adaptive judging to come.

    "Cannot be judged" counts as a judgment, and an adjudication finishes a pair.
    """
    enough = votes.group_by(PAIR).len().filter(pl.col("len") >= choices.assessors_per_pair)
    waiting = waiting_pairs(choices.assessors)
    left = pl.concat([pooled_pairs(track).join(enough, on=PAIR, how="anti"), waiting])
    return {*left.join(votes.filter("adjudicated"), on=PAIR, how="anti")["topic"].unique(), *growing_topics(track)}


def _reworded(votes: pl.DataFrame, revisions: dict[str, int]) -> set[str]:
    standing = votes.filter(pl.col("adjudicated") | ~pl.col("adjudicated").any().over(PAIR))
    oldest = standing.group_by("topic").agg(pl.min("topic_revision"))
    return {topic for topic, revision in oldest.iter_rows() if revision < revisions.get(topic, 0)}


def _with_pool(pool: pl.DataFrame, merged: pl.DataFrame) -> pl.DataFrame:
    """The merged grades, and the pooled pairs that have none: the inferred measures need to know of those."""
    pairs = pool.select(*PAIR, "stratum", "sampled").join(merged.select(PAIR), on=PAIR, how="full", coalesce=True)
    pairs = pairs.with_columns(pl.col("stratum").fill_null(CERTAIN), pl.col("sampled").fill_null(True))
    frame = sampled_qrels(pairs, merged).sort(PAIR)
    return frame if pool["stratum"].count() else frame.drop("stratum")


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
