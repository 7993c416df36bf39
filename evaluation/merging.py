"""From several assessors' judgments to one grade for each (topic, document).

Judgments are a frame of `topic`, `document`, `assessor` and `grade`, where a null grade is "cannot be judged". That
vote is left out, and a pair with no other stays unjudged. Of an assessor's rows for one pair, the last counts. Rows
that are true in an optional `adjudicated` column overrule the pair's other grades.
"""

import polars as pl

from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.qrels import UNJUDGED

PAIR = ["topic", "document"]

RULES = {
    "and": gettext_noop("AND: relevant if every assessor says so"),
    "or": gettext_noop("OR: relevant if any assessor says so"),
    "majority": gettext_noop("The grade given most often"),
    "highest": gettext_noop("The highest grade"),
    "lowest": gettext_noop("The lowest grade"),
    "median": gettext_noop("The median grade"),
}
BINARY_RULES = ("and", "or")
"""These give 1 (relevant) or 0, whatever the scale was, so their qrels are scored as relevant from 1."""


def merge(judgments: pl.DataFrame, rule: str | None = None, threshold: int = 1) -> pl.DataFrame:
    """One row of `topic`, `document` and `grade` for each pair, in that order; -1 where nobody could judge it.

    `threshold` is the lowest relevant grade for "and" and "or". The other rules return a grade that somebody gave:
    the median of an even number is the lower one, and a tie for the majority goes to the tied grade nearest the
    median, then to the lower. With no rule, a disagreement is an error.
    """
    if rule and rule not in RULES:
        template = gettext_noop("There is no merge rule %(rule)s. Choose one of %(rules)s.")
        raise InputError(Problem("unknown-rule", template, {"rule": rule[:40], "rules": ", ".join(RULES)}))
    if not rule and (disputed := disagreements(judgments).height):
        template = gettext_noop("Documents that assessors disagree on: %(pairs)s. Adjudicate, or choose a merge rule.")
        raise InputError(Problem("disagreements", template, {"pairs": disputed}))

    grade = pl.col("grade")
    standing = _standing_votes(judgments)
    if rule == "majority":
        standing = standing.with_columns(votes=pl.len().over(*PAIR, "grade"), off=(grade - grade.median().over(PAIR)))
        standing = standing.filter(pl.col("votes") == pl.col("votes").max().over(PAIR))
        standing = standing.filter(pl.col("off").abs() == pl.col("off").abs().min().over(PAIR))
    merged = {
        "and": grade.min() >= threshold,
        "or": grade.max() >= threshold,
        "highest": grade.max(),
        "median": grade.quantile(0.5, "lower"),
    }.get(rule or "", grade.min())
    grades = standing.group_by(PAIR).agg(merged.cast(pl.Int64))
    pairs = judgments.select(pl.col(PAIR).cast(pl.String)).unique()
    return pairs.join(grades, on=PAIR, how="left").with_columns(grade.fill_null(UNJUDGED)).sort(PAIR)


def disagreements(judgments: pl.DataFrame, threshold: int | None = None) -> pl.DataFrame:
    """The pairs whose grades differ and that no adjudicator has settled.

    Columns: `topic`, `document`, `lowest`, `highest`, and the matching lists `assessors` and `grades`. With a
    `threshold`, only pairs that one assessor calls relevant and another does not.
    """
    lowest, highest = pl.col("lowest"), pl.col("highest")
    return (
        _standing_votes(judgments)
        .group_by(PAIR)
        .agg(lowest=pl.min("grade"), highest=pl.max("grade"), assessors="assessor", grades="grade")
        .filter(lowest != highest if threshold is None else (lowest < threshold) & (highest >= threshold))
        .sort(PAIR)
    )


def votes(judgments: pl.DataFrame) -> pl.DataFrame:
    """Each assessor's last word on each pair, where it is a grade: `topic`, `document`, `assessor`, `grade`."""
    return (
        judgments.with_columns(pl.col(PAIR).cast(pl.String), pl.col("grade").cast(pl.Int64))
        .unique([*PAIR, "assessor"], keep="last", maintain_order=True)
        .drop_nulls("grade")
    )


def _standing_votes(judgments: pl.DataFrame) -> pl.DataFrame:
    cast = votes(judgments)
    if "adjudicated" not in cast.columns:
        return cast
    adjudicated = pl.col("adjudicated").cast(pl.Boolean).fill_null(False)
    return cast.filter(adjudicated | ~adjudicated.any().over(PAIR))
