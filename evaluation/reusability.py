"""Whether a pool is fair to a team that did not feed it.

A pool here is a frame of `topic`, `document` and `sources`, whose labels are teams, as `evaluation.pooling` makes it.
Teams are left out, not runs: a team's other runs would bring most of the same documents and hide the loss.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from evaluation.correlation import kendall_tau, ranks
from evaluation.measures import parse_measure
from evaluation.merging import PAIR
from evaluation.qrels import Qrels
from evaluation.runs import Run
from evaluation.scoring import Scorer

MOST_RESCORINGS = 5_000


@dataclass(frozen=True)
class Reusability:
    by_run: pl.DataFrame
    """`run`, `team`, `score` and `rank`; `score_without` and `rank_without` the team's unique judgments; `loss`, which
    is positive where the run got worse, and `places_lost`. All four are null if no judgment is left."""
    by_team: pl.DataFrame
    """The columns of `unique_documents`, then `mean_loss`, `largest_loss` and `places_lost` (the most of any run)."""
    tau: float | None
    """Kendall's tau-b between the scores with and without each run's own team."""
    rivals_rescored: bool
    """False when teams × runs is past `MOST_RESCORINGS`: a team's runs are then ranked among others' full scores."""


def unique_documents(pool: pl.DataFrame, qrels: Qrels, relevant_from: int = 1) -> pl.DataFrame:
    """For each `team`: the documents that it `pooled`, how many are `relevant`, and how many of each only it brought
    (`unique`, `unique_relevant`). Only the qrels' topics count. The teams with most unique relevant come first."""
    relevant = qrels.frame.group_by(PAIR).agg(relevant=pl.max("grade") >= relevant_from)
    return (
        pool.filter(pl.col("topic").is_in(qrels.topics), pl.col("sources").list.len() > 0)
        .join(relevant, on=PAIR, how="left")
        .select("relevant", team="sources", unique=pl.col("sources").list.n_unique() == 1)
        .explode("team")
        .group_by("team")
        .agg(
            pooled=pl.len(),
            relevant=pl.sum("relevant"),
            unique=pl.sum("unique"),
            unique_relevant=(pl.col("unique") & pl.col("relevant")).sum(),
        )
        .cast({pl.UInt32: pl.Int64})
        .sort("unique_relevant", "team", descending=[True, False])
    )


def leave_one_team_out(
    teams: Mapping[str, str],
    load: Callable[[str], Run],
    pool: pl.DataFrame,
    qrels: Qrels,
    measure: str,
    *,
    relevant_from: int = 1,
    judged_grades: Collection[int] = (),
) -> Reusability:
    """Take out the judgments that only one team brought to the pool, score again, and see what that team loses.

    `teams` gives each run's team. `load` opens a run by name, as often as asked, so that only one is in memory.
    """
    parsed = parse_measure(measure)
    sign = 1 if parsed.higher_is_better else -1
    names = list(teams)
    owners = np.array([teams[name] for name in names], dtype=object)

    def score(judgments: Qrels, positions: np.ndarray) -> list[float]:
        scorer = Scorer(judgments, [measure], relevant_from=relevant_from, judged_grades=judged_grades)
        return [scorer.score(load(names[position])).means[measure] for position in positions]

    everyone = np.arange(len(names))
    full = np.array(score(qrels, everyone), dtype=float)
    full_ranks = ranks(sign * full)
    without, ranks_without = full.copy(), full_ranks.astype(float)
    alone = pool.filter(pl.col("sources").list.n_unique() == 1).select(*PAIR, team=pl.col("sources").list.first())
    owned = qrels.frame.join(alone, on=PAIR, how="left", maintain_order="left")
    rivals_rescored = owned["team"].n_unique() * len(names) <= MOST_RESCORINGS
    for team in set(owners).intersection(owned["team"].unique()):
        own = np.flatnonzero(owners == team)
        kept = owned.filter(pl.col("team").ne_missing(team)).drop("team")
        if not (kept["grade"] >= 0).any():
            without[own] = ranks_without[own] = np.nan
            continue
        rescored, scores = everyone if rivals_rescored else own, full.copy()
        scores[rescored] = score(Qrels.from_frame(kept), rescored)
        without[own], ranks_without[own] = scores[own], ranks(sign * scores)[own]

    columns = {
        "run": pl.Series(names, dtype=pl.String),
        "team": pl.Series(list(teams.values()), dtype=pl.String),
        "score": full,
        "rank": full_ranks,
        "score_without": without,
        "rank_without": ranks_without,
        "loss": sign * (full - without),
        "places_lost": ranks_without - full_ranks,
    }
    by_run = pl.DataFrame(columns, nan_to_null=True).cast({"rank_without": pl.Int64, "places_lost": pl.Int64})
    losses = by_run.group_by("team").agg(
        mean_loss=pl.mean("loss"), largest_loss=pl.max("loss"), places_lost=pl.max("places_lost")
    )
    by_team = (
        unique_documents(pool, qrels, parsed.threshold(relevant_from) or relevant_from)
        .join(losses, on="team", how="right")
        .with_columns(pl.col("pooled", "relevant", "unique", "unique_relevant").fill_null(0))
        .select("team", pl.exclude("team"))
        .sort("unique_relevant", "team", descending=[True, False])
    )
    scored = ~np.isnan(without)
    return Reusability(by_run, by_team, kendall_tau(full[scored], without[scored]), rivals_rescored)
