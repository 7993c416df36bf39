"""Whether runs really differ. All tests are paired by topic and two-sided; docs/statistics.md has the methods."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.resampling import DRAWS, count_in_rows, paired_randomisation, randomisation, tolerance, tukey_hsd
from evaluation.score_matrix import ScoreMatrix

Test = Literal["t", "randomisation", "tukey"]
TESTS: dict[Test, str] = {
    "t": gettext_noop("paired t test with Holm's correction"),
    "randomisation": gettext_noop("randomisation test with Holm's correction"),
    "tukey": gettext_noop("randomised Tukey HSD"),
}
ALPHA = 0.05

_TOO_FEW_DRAWS = gettext_noop(
    "With %(pairs)s pairs and %(draws)s draws, no corrected p-value can be as low as %(alpha)s. "
    "Use Tukey's test, a baseline, or more draws."
)
_VERDICTS = {
    "same": gettext_noop("%(a)s and %(b)s have the same %(measure)s on every topic."),
    "one topic": gettext_noop("One topic cannot show whether %(a)s or %(b)s is better."),
    "differ": gettext_noop(
        "%(a)s is better than %(b)s on %(measure)s by %(difference)s, which is more than the choice of topics would "
        "explain (p %(p)s). It wins on %(wins)s of %(topics)s topics and loses on %(losses)s."
    ),
    "unclear": gettext_noop(
        "These topics cannot tell %(a)s and %(b)s apart on %(measure)s: a difference of %(difference)s could come from "
        "the choice of topics (p %(p)s). That does not show that they are equally good."
    ),
}


@dataclass(frozen=True)
class PairedTest:
    """Two runs compared on their own, with no correction for other comparisons. A figure is None where undefined."""

    run_a: str
    run_b: str
    measure: str
    difference: float
    """A's score minus B's."""
    interval: tuple[float, float] | None
    effect_size: float | None
    """The mean difference over the standard deviation of the differences (Cohen's d for pairs)."""
    effect_interval: tuple[float, float] | None
    p_t: float
    p_randomisation: float
    wins: int
    """Topics on which A is better, whichever way the measure runs."""
    losses: int
    ties: int
    leader: str | None
    """The run with the better score."""
    alpha: float

    @property
    def significant(self) -> bool:
        """Both tests must agree, since the t test alone is too bold on a few topics or a coarse measure."""
        return max(self.p_t, self.p_randomisation) <= self.alpha

    def verdict(self) -> tuple[str, dict[str, str | int]]:
        """A sentence in plain words, as a template to translate and the values that fill it."""
        topics = self.wins + self.losses + self.ties
        kind = "differ" if self.significant else "one topic" if topics == 1 else "unclear"
        sides = [(self.run_a, self.wins), (self.run_b, self.losses)]
        (a, wins), (b, losses) = sides[::-1] if self.leader == self.run_b else sides
        p = max(self.p_t, self.p_randomisation)
        return _VERDICTS["same" if topics == self.ties and not self.leader else kind], {
            "a": a,
            "b": b,
            "measure": self.measure,
            "difference": f"{abs(self.difference):.4f}",
            "p": "< 0.001" if p < 0.001 else f"= {p:.3f}",
            "wins": wins,
            "losses": losses,
            "topics": topics,
        }


@dataclass(frozen=True)
class Comparison:
    """A family of pairs, tested together so that the chance of any false finding is at most `alpha`."""

    matrix: ScoreMatrix
    test: Test
    alpha: float
    baseline: str | None
    pairs: pl.DataFrame
    """`run_a`, `run_b`, `difference` (A minus B), its uncorrected t interval `low` to `high`, `effect_size`, `wins`,
    `losses`, `ties`, `p` and `p_adjusted`. Tukey's p-values are adjusted already, so both columns hold them."""
    p_adjusted: np.ndarray
    """The same, as a square in the order of `matrix.runs`; 1 for a pair outside the family."""
    warnings: tuple[Problem, ...] = ()

    def against(self, run: str) -> dict[str, int]:
        """For each run, 1 if it is significantly better than `run`, -1 if worse, and otherwise 0."""
        position = self.matrix.position(run)
        signs = np.sign(self.matrix.merit - self.matrix.merit[position]) * (self.p_adjusted[position] <= self.alpha)
        return dict(zip(self.matrix.runs, signs.astype(int).tolist(), strict=True))

    def as_good_as_best(self) -> list[str]:
        """The best run, and those that cannot be told apart from it. It needs a comparison of all pairs."""
        if self.baseline is not None:
            raise ValueError("A comparison with a baseline does not test the runs against the best.")
        return [run for run, sign in self.against(self.matrix.best).items() if sign == 0]


def compare_two(
    matrix: ScoreMatrix, run_a: str, run_b: str, *, alpha: float = ALPHA, draws: int = DRAWS, seed: int = 0
) -> PairedTest:
    """The t test with its intervals, the randomisation test, and wins and losses."""
    a, b = matrix.position(run_a), matrix.position(run_b)
    row = _t_tests(matrix, np.array([a]), np.array([b]), alpha).row(0, named=True)
    lead = matrix.merit[a] - matrix.merit[b]
    return PairedTest(
        run_a,
        run_b,
        matrix.measure,
        row["difference"],
        None if row["low"] is None else (row["low"], row["high"]),
        row["effect_size"],
        _effect_interval(row["effect_size"], len(matrix.topics), alpha),
        row["p"],
        paired_randomisation(matrix.additive[a], matrix.additive[b], draws=draws, seed=seed),
        row["wins"],
        row["losses"],
        row["ties"],
        run_a if lead > 0 else run_b if lead < 0 else None,
        alpha,
    )


def compare_runs(
    matrix: ScoreMatrix,
    test: Test = "tukey",
    *,
    baseline: str | None = None,
    alpha: float = ALPHA,
    draws: int = DRAWS,
    seed: int = 0,
) -> Comparison:
    """Test all pairs, or every other run (as A) against a `baseline` (as B)."""
    if test not in TESTS:
        template = gettext_noop("There is no test %(test)s. Choose one of %(tests)s.")
        raise InputError(Problem("unknown-test", template, {"test": test[:40], "tests": ", ".join(TESTS)}))
    runs = len(matrix.runs)
    base = None if baseline is None else matrix.position(baseline)
    a, b = np.triu_indices(runs, 1) if base is None else (np.delete(np.arange(runs), base), np.full(runs - 1, base))
    pairs = _t_tests(matrix, a, b, alpha)
    warnings: tuple[Problem, ...] = ()
    if test == "tukey":
        p = adjusted = tukey_hsd(matrix.additive, draws=draws, seed=seed)[a, b]
    elif test == "randomisation":
        p = randomisation(matrix.additive, against=base, draws=draws, seed=seed)[a, b]
        adjusted = holm(p)
        if len(p) / (draws + 1) > alpha:
            values = {"pairs": len(p), "draws": draws, "alpha": alpha}
            warnings = (Problem("too-few-draws", _TOO_FEW_DRAWS, values, "warning"),)
    else:
        p = pairs["p"].to_numpy()
        adjusted = holm(p)
    square = np.ones((runs, runs))
    square[a, b] = square[b, a] = adjusted
    return Comparison(matrix, test, alpha, baseline, pairs.with_columns(p=p, p_adjusted=adjusted), square, warnings)


def holm(p: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values, in the order given."""
    raw = np.asarray(p, dtype=float)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return adjusted


def _t_tests(matrix: ScoreMatrix, a: np.ndarray, b: np.ndarray, alpha: float) -> pl.DataFrame:
    from scipy.special import stdtr, stdtrit

    values, topics = matrix.additive, len(matrix.topics)
    noise = tolerance(values)
    deviation = _deviations(values, a, b)
    above, below = _topics_above_and_below(matrix.values, a, b)
    means = values.mean(axis=1)
    gap = means[a] - means[b]
    gap[np.abs(gap) <= noise] = 0
    deviation[deviation <= noise] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        effect = gap / deviation
    p = np.where((gap == 0) | (topics < 2), 1.0, 2 * stdtr(topics - 1, -np.abs(effect) * np.sqrt(topics)))
    margin = stdtrit(topics - 1, 1 - alpha / 2) * deviation / np.sqrt(topics)
    names = pl.Series(matrix.runs, dtype=pl.String)
    columns = {
        "run_a": names.gather(a),
        "run_b": names.gather(b),
        "difference": matrix.scores[a] - matrix.scores[b],
        "low": matrix.in_units(means[b], gap - margin),
        "high": matrix.in_units(means[b], gap + margin),
        "effect_size": np.where(np.isfinite(effect), effect, np.nan),
        "wins": above if matrix.higher_is_better else below,
        "losses": below if matrix.higher_is_better else above,
        "ties": topics - above - below,
        "p": p,
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _deviations(values: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The standard deviation of each pair's differences."""
    centred = values - values.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    apart = products[a, a] + products[b, b]
    squares = apart - 2 * products[a, b]
    # For runs that are nearly the same, that subtraction leaves little but rounding.
    for pair in np.flatnonzero(squares < 1e-4 * apart):
        squares[pair] = np.square(centred[a[pair]] - centred[b[pair]]).sum()
    return np.asarray(np.sqrt(squares / max(values.shape[1] - 1, 1)))


def _topics_above_and_below(values: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if len(values) == 2:
        leads = values[a] - values[b]
        return np.array([count_in_rows(sign * leads > tolerance(values)) for sign in (1, -1)], dtype=np.int64)
    # Places within each topic settle ties once, and are several times quicker to compare than scores.
    order = np.argsort(values, axis=0)
    rises = np.diff(np.take_along_axis(values, order, axis=0), axis=0, prepend=np.inf) > tolerance(values)
    places = np.empty(values.shape, dtype=np.min_scalar_type(len(values)))
    np.put_along_axis(places, order, rises.cumsum(axis=0), axis=0)
    counts = np.zeros((2, len(a)), dtype=np.int64)
    step = max(1, 2**18 // values.shape[1])
    for start in range(0, len(a), step):
        first, second = places[a[start : start + step]], places[b[start : start + step]]
        counts[:, start : start + step] = count_in_rows(first > second), count_in_rows(first < second)
    return counts


def _effect_interval(effect: float | None, topics: int, alpha: float) -> tuple[float, float] | None:
    """The effects under which the observed t is not in either tail of the non-central t distribution."""
    from scipy.special import nctdtrinc

    if effect is None:
        return None
    low, high = nctdtrinc(topics - 1, [1 - alpha / 2, alpha / 2], effect * np.sqrt(topics)) / np.sqrt(topics)
    return (float(low), float(high)) if low <= effect <= high else None
