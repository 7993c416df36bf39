"""From several assessors' judgments to one grade for each (topic, document).

Judgments are a frame of `topic`, `document`, `assessor` and `grade`, where a null grade is "cannot be judged". That
vote is left out, and a pair with no other stays unjudged. Of an assessor's rows for one pair, the last counts. Rows
that are true in an optional `adjudicated` column overrule the pair's other grades.
"""

import numpy as np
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
    pairs = merged_pairs(judgments, rule, threshold)
    if not rule and (disputed := int(pairs["disputed"].sum())):
        template = gettext_noop("Documents that assessors disagree on: %(pairs)s. Adjudicate, or choose a merge rule.")
        raise InputError(Problem("disagreements", template, {"pairs": disputed}))
    return pairs.select(*PAIR, "grade")


def merged_pairs(judgments: pl.DataFrame, rule: str | None, threshold: int) -> pl.DataFrame:
    """As `merge`, with each pair's number of `judgments` and whether it is still `disputed`.

    With no rule, a disputed pair gets its highest grade.
    """
    if rule and rule not in RULES:
        template = gettext_noop("There is no merge rule %(rule)s. Choose one of %(rules)s.")
        raise InputError(Problem("unknown-rule", template, {"rule": rule[:40], "rules": ", ".join(RULES)}))
    rows, grade = _last_words(judgments), pl.col("grade")
    standing = _standing_votes(rows).select("pair", "grade")
    if rule == "majority":
        given, off = pl.len().over("pair", "grade"), (grade - grade.median().over("pair")).abs()
        ranked = standing.with_columns(given=given, off=off)
        best = ranked.sort("pair", "given", "off", "grade", descending=[False, True, False, False])
        chosen = best.filter(pl.col("pair").is_first_distinct())["grade"].to_numpy()

    # Each pair's grades stand together in rising order, so that a rule only picks a place.
    pair, grades = standing.sort("pair", "grade").to_numpy().T
    graded, first, count = np.unique(pair, return_index=True, return_counts=True)
    lowest, highest = grades[first], grades[first + count - 1]
    if rule != "majority":
        picks = {"and": lowest >= threshold, "or": highest >= threshold, "median": grades[first + (count - 1) // 2]}
        chosen = {**picks, "lowest": lowest}.get(rule or "", highest)
    _, starts, sizes = np.unique(rows["pair"].to_numpy(), return_index=True, return_counts=True)
    merged, disputed = np.full(len(starts), UNJUDGED, np.int64), np.zeros(len(starts), bool)
    merged[graded], disputed[graded] = chosen, lowest != highest
    return rows[PAIR][starts].with_columns(pl.DataFrame({"grade": merged, "judgments": sizes, "disputed": disputed}))


def disagreements(judgments: pl.DataFrame, threshold: int | None = None) -> pl.DataFrame:
    """The pairs whose grades differ and that no adjudicator has settled.

    Columns: `topic`, `document`, `lowest`, `highest`, and the matching lists `assessors` and `grades`. With a
    `threshold`, only pairs that one assessor calls relevant and another does not.
    """
    lowest, highest = pl.col("lowest"), pl.col("highest")
    return (
        _standing_votes(_last_words(judgments))
        .group_by(PAIR)
        .agg(lowest=pl.min("grade"), highest=pl.max("grade"), assessors="assessor", grades="grade")
        .filter(lowest != highest if threshold is None else (lowest < threshold) & (highest >= threshold))
        .sort(PAIR)
    )


def votes(judgments: pl.DataFrame) -> pl.DataFrame:
    """Each assessor's last word on each pair, where it is a grade. `pair` numbers the pairs from 0, in their order."""
    return _last_words(judgments).drop_nulls("grade")


def _last_words(judgments: pl.DataFrame) -> pl.DataFrame:
    """Ids are compared only here: grouping by a number is several times as fast."""
    rows = judgments.select(
        pl.col(PAIR).cast(pl.String), "assessor", pl.col("grade").cast(pl.Int64), pl.col("^adjudicated$")
    )
    new = pl.any_horizontal(pl.col(PAIR) != pl.col(PAIR).shift()).fill_null(False)
    rows = rows.sort(PAIR, maintain_order=True).with_columns(pair=new.cast(pl.Int64).cum_sum())
    assessor = pl.col("assessor").rank("dense").fill_null(0).cast(pl.Int64)
    return rows.filter((pl.col("pair") * 2**32 + assessor).is_last_distinct())


def _standing_votes(rows: pl.DataFrame) -> pl.DataFrame:
    cast = rows.drop_nulls("grade")
    if "adjudicated" not in cast.columns:
        return cast
    adjudicated = pl.col("adjudicated").cast(pl.Boolean).fill_null(False)
    return cast.filter(adjudicated | ~pl.col("pair").is_in(cast.filter(adjudicated)["pair"].implode()))
