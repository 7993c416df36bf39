"""Whether a pool is fair to a team that did not feed it.

A pool here is a frame of `topic`, `document` and `sources` (the teams, each once), as `evaluation.pooling` makes it.
Teams are left out, not runs: a team's other runs would bring most of the same documents and hide the loss.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from evaluation.correlation import kendall_tau, ranks
from evaluation.grouped import Grouped
from evaluation.judged import Judgments, Rankings
from evaluation.measures import parse_measure
from evaluation.merging import PAIR
from evaluation.qrels import Qrels
from evaluation.runs import Run

MOST_RESCORINGS = 5_000
ROWS_KEPT = 5_000_000
"""Runs that are scored once for every team stay in memory up to this many judged documents in all."""
_ONE_SOURCE = pl.col("sources").list.len() == 1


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
    relevant = (
        qrels.only(pool["topic"].unique().to_list()).frame.group_by(PAIR).agg(relevant=pl.max("grade") >= relevant_from)
    )
    return (
        pool.filter(pl.col("topic").is_in(qrels.topics), pl.col("sources").list.len() > 0)
        .join(relevant, on=PAIR, how="left")
        .select("relevant", team="sources", unique=_ONE_SOURCE)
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
    pool: pl.DataFrame | Iterable[pl.DataFrame],
    qrels: Qrels,
    measure: str,
    *,
    relevant_from: int = 1,
    judged_grades: Collection[int] = (),
    on_progress: Callable[[float], None] = lambda share: None,
) -> Reusability:
    """Take out the judgments that only one team brought to the pool, score again, and see what that team loses.

    `teams` gives each run's team. `load` opens a run by name, so that only one is in memory. A large
    `pool` is best given in parts, since it can name every team for each document.
    """
    parsed = parse_measure(measure)
    sign = 1 if parsed.higher_is_better else -1
    names = list(teams)
    owners = np.array([teams[name] for name in names], dtype=object)

    counts, alone = [], []
    for part in [pool] if isinstance(pool, pl.DataFrame) else pool:
        counts.append(unique_documents(part, qrels, parsed.threshold(relevant_from) or relevant_from))
        alone.append(part.filter(_ONE_SOURCE).select(*PAIR, team=pl.col("sources").list.first()))
    every = Judgments(qrels, judged_grades, positive_only=not parsed.needs_every_judgment(relevant_from))
    sources = _Sources(every, pl.concat(alone), list(dict.fromkeys(owners)), judged_grades)
    rivals_rescored = sources.count * len(names) <= MOST_RESCORINGS
    full, kept, rows_kept = np.full(len(names), np.nan), dict[int, Rankings](), 0

    def meet(position: int) -> Rankings:
        """Finding a run's documents is most of the work, and what is found holds for every part of the judgments."""
        nonlocal rows_kept
        if position in kept:
            return kept[position]
        met = every.meet(load(names[position]))
        full[position] = parsed.score(replace(met, memory={}), relevant_from).overall
        if rivals_rescored and (rows_kept := rows_kept + len(met.entry)) <= ROWS_KEPT:
            kept[position] = met
        return met

    rescored = {}
    for done, team in enumerate(sources.teams):
        own = np.flatnonzero(owners == team).tolist()
        if team not in sources.with_their_own:
            for position in own:
                meet(position)
        else:
            scores = {}
            with sources.without(team) as narrow:
                for position in range(len(names)) if rivals_rescored else own:
                    met = meet(position)
                    scores[position] = parsed.score(narrow(met), relevant_from).overall if narrow else np.nan
            rescored[team] = scores
        on_progress((done + 1) / len(sources.teams))

    full_ranks = ranks(sign * full)
    without, ranks_without = full.copy(), full_ranks.astype(float)
    for team, scores in rescored.items():
        among, theirs = full.copy(), owners == team
        among[list(scores)] = list(scores.values())
        without[theirs], ranks_without[theirs] = among[theirs], ranks(sign * among)[theirs]
    ranks_without[np.isnan(without)] = np.nan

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
        pl.concat(counts)
        .group_by("team")
        .sum()
        .join(losses, on="team", how="right")
        .with_columns(pl.col("pooled", "relevant", "unique", "unique_relevant").fill_null(0))
        .select("team", pl.exclude("team"))
        .sort("unique_relevant", "team", descending=[True, False])
    )
    scored = ~np.isnan(without)
    return Reusability(by_run, by_team, kendall_tau(full[scored], without[scored]), rivals_rescored)


class _Sources:
    """Which judgments one team alone brought to the pool."""

    def __init__(self, every: Judgments, alone: pl.DataFrame, teams: list[str], judged_grades: Collection[int]) -> None:
        self.teams, self._every, self._judged_grades = teams, every, judged_grades

        def owners(rows: pl.DataFrame) -> pl.Series:
            return rows.join(alone, on=PAIR, how="left", maintain_order="left")["team"]

        self._of_rows = owners(every.qrels.frame).cast(pl.Categorical)
        # With subtopics, one entry stands for several rows.
        same = len(every.topic) == len(every.qrels)
        self._of_entries = self._of_rows if same else owners(every.entries.to_frame()).cast(pl.Categorical)
        self.with_their_own = set(self._of_rows.unique())
        self.count = len(self.with_their_own)

    @contextmanager
    def without(self, team: str) -> Iterator[Callable[[Rankings], Rankings] | None]:
        """What turns rankings under all the judgments into those under the rest. None if no judgment is left."""
        whole, kept = self._every.qrels.grouped, self._of_rows.ne_missing(team).to_numpy()
        stays, grades = self._of_entries.ne_missing(team).to_numpy(), whole.rows["grade"].to_numpy()
        if not (kept & (grades >= 0)).any():
            yield None
            return
        # A topic that loses every judgment must still count. It keeps one, of grade 0, that no run finds.
        rows = whole.with_rows(whole.rows.with_columns(grade=grades * kept))
        rows = rows.part(np.flatnonzero(_one_in_each_topic(kept, whole)))
        rest = Judgments(Qrels(rows), self._judged_grades, positive_only=True)
        places = np.cumsum(_one_in_each_topic(stays, self._every.entries)) - 1

        def narrow(met: Rankings) -> Rankings:
            found = np.flatnonzero(stays.take(met.entry))
            entries = places.take(met.entry.take(found))
            return Rankings(rest, met.retrieved, met.topic.take(found), met.rank.take(found), entries)

        yield narrow
        # It and the rankings that it remembers hold each other, and the collector comes only after many teams.
        vars(rest).clear()


def _one_in_each_topic(chosen: np.ndarray, rows: Grouped) -> np.ndarray:
    """The `chosen` rows, and the first of each topic that has none."""
    firsts, more = rows.starts[:-1], chosen.copy()
    more[firsts[~np.logical_or.reduceat(chosen, firsts)]] = True
    return more
