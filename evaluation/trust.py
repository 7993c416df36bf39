"""How far a ranking of runs can be trusted, given these topics. `evaluation.reusability` asks the same of the pool."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import polars as pl

from evaluation.correlation import kendall_tau, kendall_taus, ranks, tau_ap
from evaluation.resampling import DRAWS, topic_samples
from evaluation.score_matrix import ScoreMatrix


@dataclass(frozen=True)
class Stability:
    by_run: pl.DataFrame
    """`run`, `rank`, its range from `best_rank` to `worst_rank`, and `first`: how often it has rank 1."""
    tau: float | None
    """The mean of Kendall's tau-b between the ranking and that of a sample."""
    tau_interval: tuple[float, float] | None


@dataclass(frozen=True)
class RankingChange:
    """The runs that two scorings share, ranked under each."""

    tau: float | None
    tau_ap: float | None
    """With the first scoring as the truth."""
    by_run: pl.DataFrame
    """`run`, `score`, `rank`, `other_score`, `other_rank`."""

    @property
    def largest_move(self) -> int:
        return int((self.by_run["rank"] - self.by_run["other_rank"]).abs().to_numpy().max(initial=0))


def intervals(matrix: ScoreMatrix, *, confidence: float = 0.95, draws: int = DRAWS, seed: int = 0) -> pl.DataFrame:
    """`run`, `score`, and its percentile bootstrap interval over topics, `low` to `high`."""
    low, high = np.quantile(_resampled(matrix, draws, seed), _tails(confidence), axis=1, overwrite_input=True)
    return pl.DataFrame({"run": matrix.runs, "score": matrix.scores, "low": low, "high": high})


def stability(matrix: ScoreMatrix, *, confidence: float = 0.95, draws: int = 1000, seed: int = 0) -> Stability:
    """How the ranking moves when as many topics are drawn again, with replacement."""
    samples = _resampled(matrix, draws, seed).T * (1 if matrix.higher_is_better else -1)
    places = np.array([ranks(sample) for sample in samples])
    best, worst = np.quantile(places, _tails(confidence), axis=0, method="inverted_cdf")
    by_run = pl.DataFrame(
        {
            "run": matrix.runs,
            "rank": ranks(matrix.merit),
            "best_rank": best,
            "worst_rank": worst,
            "first": (places == 1).mean(axis=0),
        }
    )
    taus = [tau for tau in kendall_taus(matrix.merit, samples) if tau is not None]
    if not taus:
        return Stability(by_run, None, None)
    low, high = np.quantile(taus, _tails(confidence))
    return Stability(by_run, float(np.mean(taus)), (float(low), float(high)))


def ranking_change(matrix: ScoreMatrix, other: ScoreMatrix) -> RankingChange:
    """How another measure, or other qrels such as a model's, would rank the same runs."""
    theirs = set(other.runs)
    shared = [run for run in matrix.runs if run in theirs]
    here, there = (np.array([side.position(run) for run in shared], dtype=int) for side in (matrix, other))
    first, second = matrix.merit[here], other.merit[there]
    columns = {
        "run": pl.Series(shared, dtype=pl.String),
        "score": matrix.scores[here],
        "rank": ranks(first),
        "other_score": other.scores[there],
        "other_rank": ranks(second),
    }
    return RankingChange(kendall_tau(first, second), tau_ap(first, second), pl.DataFrame(columns))


def correlations(matrices: Mapping[str, ScoreMatrix]) -> pl.DataFrame:
    """`truth`, `other`, `tau` and `tau_ap` for each two of several labelled scorings, both ways round."""
    rows = []
    for truth, other in permutations(matrices, 2):
        change = ranking_change(matrices[truth], matrices[other])
        rows.append((truth, other, change.tau, change.tau_ap))
    return pl.DataFrame(rows, schema={"truth": str, "other": str, "tau": float, "tau_ap": float}, orient="row")


def detectable_difference(
    matrix: ScoreMatrix, *, alpha: float = 0.05, power: float = 0.8, topics: int | None = None
) -> float | None:
    """The smallest true difference that a paired t test finds with probability `power`, for a typical pair of runs.

    That pair's differences vary as much as the mean over all pairs. `topics` asks about another number of topics.
    None where there are too few runs or topics to tell, or no variation at all.
    """
    from scipy.special import nctdtrinc, stdtrit

    values = matrix.additive
    runs, seen = values.shape
    topics = seen if topics is None else topics
    if min(runs, seen, topics) < 2:
        return None
    residuals = values - values.mean(axis=0)
    residuals -= residuals.mean(axis=1, keepdims=True)
    deviation = np.sqrt(2 * np.square(residuals, out=residuals).sum() / ((runs - 1) * (seen - 1)))
    if deviation < 1e-12:
        return None
    needed = nctdtrinc(topics - 1, 1 - power, stdtrit(topics - 1, 1 - alpha / 2))
    return float(matrix.in_units(values.mean(), needed * deviation / np.sqrt(topics)))


def _resampled(matrix: ScoreMatrix, draws: int, seed: int) -> np.ndarray:
    """A row for each run, and a column for each sample."""
    scores, done = np.empty((len(matrix.runs), draws)), 0
    for shares in topic_samples(len(matrix.topics), draws, seed):
        scores[:, done : (done := done + len(shares))] = matrix.weighted(shares).T
    return scores


def _tails(confidence: float) -> list[float]:
    return [(1 - confidence) / 2, (1 + confidence) / 2]
