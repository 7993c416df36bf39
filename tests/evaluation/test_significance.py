import tracemalloc
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evaluation import resampling
from evaluation.problems import InputError
from evaluation.resampling import randomisation, tukey_hsd
from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import TESTS, compare_runs, compare_two, holm


def matrix(values, **options):
    values = np.asarray(values, dtype=float)
    runs, topics = ([f"{prefix}{i}" for i in range(size)] for prefix, size in zip("rt", values.shape, strict=True))
    return ScoreMatrix(runs, topics, values, "AP", **options)


def equal_systems(rng, runs, topics):
    """Skewed scores on topics that differ in difficulty, as real ones are."""
    difficulty = rng.beta(1.5, 3, topics)
    return rng.beta(0.1 + 5 * difficulty, 0.1 + 5 * (1 - difficulty), (runs, topics))


def sentence(test):
    template, values = test.verdict()
    return template % values


@pytest.mark.parametrize("topics", [2, 5, 50, 7000])
def test_the_t_test_equals_scipys(topics):
    values = equal_systems(np.random.default_rng(topics), 4, topics)
    pairs = compare_runs(matrix(values), "t").pairs
    for row, (a, b) in zip(pairs.rows(named=True), combinations(values, 2), strict=True):
        expected = stats.ttest_rel(a, b)
        assert row["p"] == pytest.approx(expected.pvalue, rel=1e-9)
        assert (row["low"], row["high"]) == pytest.approx(expected.confidence_interval(), rel=1e-9)
        assert row["effect_size"] == pytest.approx(expected.statistic / topics**0.5, rel=1e-9)
        assert (row["wins"], row["losses"]) == (sum(a > b), sum(a < b))


@pytest.mark.parametrize(("topics", "lead"), [(10, 0.0), (43, 0.1), (7000, 0.3)])
def test_the_effect_sizes_interval_leaves_the_right_tails(topics, lead):
    values = equal_systems(np.random.default_rng(0), 2, topics) + np.array([[lead], [0]])
    test = compare_two(matrix(values), "r0", "r1", draws=100)
    tails = stats.nct.cdf(test.effect_size * topics**0.5, topics - 1, np.array(test.effect_interval) * topics**0.5)
    assert tails == pytest.approx([0.975, 0.025], abs=1e-5)


@given(
    st.integers(1, 8).flatmap(
        lambda n: st.lists(st.lists(st.integers(0, 10), min_size=n, max_size=n), min_size=2, max_size=4)
    )
)
def test_randomisation_equals_exact_enumeration(hits):
    """P@10 is full of ties that floating point would break; whole numbers of hits are not."""
    hits = np.array(hits)
    signs = np.array(list(product([1, -1], repeat=hits.shape[1])))
    expected = np.array([[np.mean(abs(signs @ (a - b)) >= abs(sum(a - b))) for b in hits] for a in hits])
    assert (randomisation(hits / 10) == expected).all()
    for base in range(len(hits)):
        assert (randomisation(hits / 10, against=base)[base] == expected[base]).all()


def test_sampled_randomisation_is_near_the_exact_and_ignores_other_runs():
    values = equal_systems(np.random.default_rng(2), 40, 16)
    sampled = randomisation(values)
    assert sampled[:5, :5] == pytest.approx(randomisation(values[:5], draws=2**16), abs=0.015)
    assert sampled[3, 17] == randomisation(values[[3, 17]])[0, 1] != randomisation(values[[3, 17]], seed=1)[0, 1]
    assert randomisation([np.ones(40), np.zeros(40)], draws=999)[0, 1] == 1 / 1000


def test_tukey_is_near_exact_enumeration():
    hits = np.array([[9, 7, 8, 5], [4, 7, 3, 2], [1, 2, 4, 2]])
    ranges = np.array([np.ptp(np.sum(shuffle, axis=0)) for shuffle in product(*map(permutations, hits.T))])
    expected = [[np.mean(ranges >= abs(sum(a - b))) for b in hits] for a in hits]
    assert tukey_hsd(hits / 10) == pytest.approx(np.array(expected), abs=0.015)


@pytest.mark.parametrize("coarse", [False, True])
def test_tukey_past_its_limit_agrees_with_shuffling_everything(monkeypatch, coarse):
    rng = np.random.default_rng(3)
    values = equal_systems(rng, 20, 300) * np.linspace(0.8, 1, 20)[:, None]
    values = (values > 0.6).astype(float) if coarse else values
    shuffled = tukey_hsd(values, draws=4000)
    monkeypatch.setattr(resampling, "MOST_SHUFFLED", 1)
    assert (shuffled < 0.05).any()
    assert tukey_hsd(values, draws=4000)[shuffled < 0.1] == pytest.approx(shuffled[shuffled < 0.1], abs=0.025)


@pytest.mark.parametrize("test", [tukey_hsd, randomisation])
def test_memory_does_not_grow_with_the_draws(test):
    values = np.random.default_rng(0).random((2, 2000))
    tracemalloc.start()
    test(values, draws=5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # the signs alone would take 80 MB


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


def test_family_wise_error_holds_at_five_per_cent_among_equal_systems():
    rng, trials = np.random.default_rng(7), 1000
    errors = dict.fromkeys(["tukey", "holm t", "holm randomisation", "uncorrected"], 0)
    for seed in range(trials):
        scores = matrix(equal_systems(rng, 6, 25))
        t = compare_runs(scores, "t").pairs
        flips = compare_runs(scores, "randomisation", baseline="r0", draws=999, seed=seed).pairs
        errors["tukey"] += tukey_hsd(scores.values, draws=199, seed=seed).min() <= 0.05
        errors["holm t"] += t["p_adjusted"].min() <= 0.05
        errors["holm randomisation"] += flips["p_adjusted"].min() <= 0.05
        errors["uncorrected"] += t["p"].min() <= 0.05
    assert errors.pop("uncorrected") > 0.25 * trials
    most = stats.binom.ppf(0.99, trials, 0.05)
    assert all(0.02 * trials <= count <= most for count in errors.values()), errors


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    "values", [[[0.1, 0.5, 0.3] * 9] * 2, [[0.0] * 20] * 2, [[0.1 + 0.2] * 20, [0.3] * 20], [[1], [0]]]
)
def test_identical_runs_or_one_topic_give_p_of_one(test, values):
    assert compare_runs(matrix(values), test, draws=200).pairs.select("p", "p_adjusted").row(0) == (1, 1)


@pytest.mark.parametrize("test", TESTS)
def test_one_run_has_no_pairs(test):
    comparison = compare_runs(matrix([[0.1, 0.2]]), test)
    assert (comparison.pairs.height, comparison.as_good_as_best()) == (0, ["r0"])


def test_the_lower_score_wins_where_lower_is_better():
    errors = np.random.default_rng(0).random((3, 30)) / 10 + np.array([[0.5], [0.1], [0.1]])
    scores = matrix(errors, higher_is_better=False)
    assert compare_runs(scores, draws=500).as_good_as_best() == ["r1", "r2"]
    assert compare_runs(scores, "t", baseline="r0").against("r0") == {"r0": 0, "r1": 1, "r2": 1}
    test = compare_two(scores, "r0", "r1")
    assert (test.wins, test.losses, test.leader) == (0, 30, "r1")
    assert sentence(test).startswith("r1 is better than r0 on AP by 0.")
    assert sentence(test).endswith("(p < 0.001). It wins on 30 of 30 topics and loses on 0.")


def test_the_verdict_claims_no_more_than_the_topics_show():
    assert "same AP on every topic" in sentence(compare_two(matrix([[0.1, 0.2]] * 2), "r0", "r1"))
    assert "One topic" in sentence(compare_two(matrix([[0.9], [0.2]]), "r0", "r1"))
    steady = compare_two(matrix([[0.2, 0.3, 0.4], [0.1, 0.2, 0.3]]), "r0", "r1")
    assert (steady.p_t, steady.p_randomisation, steady.effect_size) == (0, 0.25, None)
    assert "cannot tell r0 and r1 apart" in sentence(steady)


def test_too_few_draws_for_holm_are_pointed_out():
    scores = matrix(equal_systems(np.random.default_rng(0), 12, 20))
    assert [w.code for w in compare_runs(scores, "randomisation", draws=1000).warnings] == ["too-few-draws"]
    assert not compare_runs(scores, "randomisation", draws=1000, baseline="r0").warnings
    with pytest.raises(InputError, match="no run bm25"):
        compare_runs(scores, baseline="bm25")


def test_runs_that_barely_differ_are_tested_at_full_precision():
    rng = np.random.default_rng(0)
    a = rng.random(50)
    b = a + 1e-8 * rng.normal(0.2, 1, 50)
    assert compare_two(matrix([a, b]), "r0", "r1").p_t == pytest.approx(stats.ttest_rel(a, b).pvalue, rel=1e-5)


@pytest.mark.parametrize(("runs", "topics", "weakest"), [(40, 20, 0.2), (3, 100, 0.6)])
def test_tukey_on_shared_shuffles_agrees_with_fresh_ones(monkeypatch, runs, topics, weakest):
    values = equal_systems(np.random.default_rng(4), runs, topics) * np.linspace(weakest, 1, runs)[:, None]
    fresh = tukey_hsd(values)
    monkeypatch.setattr(resampling, "MOST_SHUFFLED_AFRESH", 0)
    assert (fresh < 0.05).any() and (tukey_hsd(values) != fresh).any()
    assert tukey_hsd(values) == pytest.approx(fresh, abs=0.025)


@pytest.mark.parametrize("topics", [1, 5, 13, 14, 65, 300])
def test_one_pair_gets_the_p_value_that_it_has_among_all(topics):
    rng = np.random.default_rng(topics)
    for values in (
        rng.random((2, topics)),
        rng.integers(3, size=(2, topics)) / 10,
        rng.random((2, topics)) * [[1], [0.1]],
    ):
        assert resampling.paired_randomisation(*values) == randomisation(values)[0, 1]
