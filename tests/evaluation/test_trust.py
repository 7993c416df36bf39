from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evaluation import reusability
from evaluation.correlation import kendall_tau, ranks, tau_ap
from evaluation.pooling import depth_pool
from evaluation.qrels import Qrels
from evaluation.reusability import leave_one_team_out, unique_documents
from evaluation.runs import Run
from evaluation.score_matrix import ScoreMatrix, with_parts
from evaluation.scoring import Scorer
from evaluation.significance import compare_two
from evaluation.trust import correlations, detectable_difference, intervals, ranking_change, stability


def matrix(values, runs="abc", **options):
    return ScoreMatrix(list(runs), [str(topic) for topic in range(len(values[0]))], values, **options)


def run_of(rankings):
    rows = [(topic, document, -float(i)) for topic, ranking in rankings.items() for i, document in enumerate(ranking)]
    return Run.from_frame(pl.DataFrame(rows, schema=["topic", "document", "score"], orient="row"))


def qrels_of(grades):
    rows = [(topic, document, grade) for topic, graded in grades.items() for document, grade in graded.items()]
    return Qrels.from_frame(pl.DataFrame(rows, schema=["topic", "document", "grade"], orient="row"))


def test_ranks_and_tau_take_rounding_for_a_tie():
    assert ranks([0.3, 0.5, 0.1 + 0.2, 0.1]).tolist() == [2, 1, 2, 4]
    assert kendall_tau([0.3, 0.1 + 0.2, 0.5], [1, 2, 3]) == pytest.approx(2 / 6**0.5)
    assert kendall_tau([1, 2], [2, 1]) == pytest.approx(-1)
    assert kendall_tau([1, 1], [1, 2]) is kendall_tau([], []) is tau_ap([1], [1]) is None


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=5))
def test_tau_ap_is_the_mean_over_every_way_to_break_ties(scores):
    truth, estimate = zip(*scores, strict=True)

    def orders(values):
        return [o for o in permutations(range(len(values))) if [values[i] for i in o] == sorted(values, reverse=True)]

    def plain(true, order):
        right = [sum(true.index(j) < true.index(run) for j in order[:i]) / i for i, run in enumerate(order) if i]
        return 2 * np.mean(right) - 1

    expected = np.mean([plain(true, order) for true in orders(truth) for order in orders(estimate)])
    assert tau_ap(truth, estimate) == pytest.approx(expected)


def test_tau_b_equals_scipys():
    x, noise = np.random.default_rng(0).integers(0, 20, (2, 300))
    assert kendall_tau(x, x + noise) == pytest.approx(stats.kendalltau(x, x + noise).statistic, abs=1e-12)


def test_bootstrap_intervals_agree_with_scipys():
    values = np.random.default_rng(0).beta(1, 3, (3, 40))
    expected = stats.bootstrap((values,), np.mean, axis=1, method="percentile", rng=1).confidence_interval
    assert pytest.approx(np.array(expected), abs=0.004) == intervals(matrix(values))[["low", "high"]].to_numpy().T


def test_a_clear_lead_is_stable_and_a_narrow_one_is_not():
    noise = np.random.default_rng(0).random(30) / 5
    found = stability(matrix([noise + 0.5, noise[::-1] + 0.501, noise], higher_is_better=False), draws=200)
    assert found.by_run.drop("first").rows() == [("a", 2, 2, 3), ("b", 3, 2, 3), ("c", 1, 1, 1)]
    assert found.by_run["first"].to_list() == [0, 0, 1]
    assert found.tau == pytest.approx(2 / 3, abs=0.1)
    assert stability(matrix([[0.1, 0.2]], "a"), draws=5).tau is None


def test_rankings_are_compared_on_shared_runs_and_in_each_measures_direction():
    scores, errors = matrix([[0.9], [0.5], [0.1]]), matrix([[0.8], [0.0], [0.2]], "cxa", higher_is_better=False)
    change = ranking_change(scores, errors)
    assert (change.tau, change.tau_ap, change.largest_move) == pytest.approx((1, 1, 0))
    assert correlations({"AP": scores, "error": errors})["truth"].to_list() == ["AP", "error"]


def test_the_detectable_difference_is_found_four_times_in_five():
    rng = np.random.default_rng(0)
    scores = matrix(rng.normal(size=(2, 12)), "ab")
    difference = detectable_difference(scores)
    trials = rng.normal(difference, np.std(scores.values[0] - scores.values[1], ddof=1), (20_000, 12))
    assert np.mean(stats.ttest_1samp(trials, 0, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.01)
    assert detectable_difference(scores, topics=7000) < difference / 20
    assert detectable_difference(matrix([[0.1], [0.2]], "ab")) is None


@pytest.mark.parametrize("measure", ["AP", "gm_map", "num_rel_ret", "MicroF1", "MicroError", "RomipMacroF1"])
def test_a_resampled_score_is_the_score_of_those_topics(measure):
    rng = np.random.default_rng(0)
    topics = [f"t{number}" for number in range(9)]
    qrels = qrels_of({topic: {f"d{d}": int(rng.random() < 0.4) for d in range(30)} for topic in topics})
    runs = {
        name: run_of({t: [f"d{d}" for d in rng.permutation(30)[: rng.integers(1, 30)]] for t in topics})
        for name in "ab"
    }
    scored = {name: Scorer(qrels, [measure]).score(run) for name, run in runs.items()}
    scores = ScoreMatrix.of({name: with_parts(each) for name, each in scored.items()}, measure)
    assert scores.scores.tolist() == [each.means[measure] for each in scored.values()]

    three = [Scorer(qrels.only(topics[:3]), [measure]).score(run).means[measure] for run in runs.values()]
    thrice = np.multiply(three, 3 if measure == "num_rel_ret" else 1)
    assert scores.weighted(np.array([[1 / 3] * 3 + [0] * 6]))[0] == pytest.approx(thrice)

    test = compare_two(scores, "a", "b")
    means = scores.additive.mean(axis=1)
    assert scores.in_units(means[1], means[0] - means[1]) == pytest.approx(test.difference)
    assert test.interval[0] < test.difference < test.interval[1]
    assert (test.interval[0] > 0 or test.interval[1] < 0) == (test.p_t < 0.05)
    if measure == "gm_map":
        assert test.p_t == pytest.approx(stats.ttest_rel(*np.log(scores.values.clip(1e-5))).pvalue)


def test_runs_scored_on_different_topics_are_not_compared():
    frames = {name: pl.DataFrame({"topic": [name], "AP": [0.5]}) for name in "ab"}
    with pytest.raises(ValueError, match="different topics"):
        ScoreMatrix.of(frames, "AP")


@pytest.fixture
def track():
    runs = {"odd1": ["x", "a"], "odd2": ["x", "n"], "usual": ["n", "a"], "late": ["a", "z"]}
    runs = {name: run_of({"1": ranking}) for name, ranking in runs.items()}
    teams = {"odd1": "odd", "odd2": "odd", "usual": "usual", "late": "late"}
    pool = depth_pool(((teams[name], run) for name, run in runs.items() if name != "late"), 2)
    return teams, runs.__getitem__, pool, qrels_of({"1": {"x": 2, "a": 1, "n": 0}})


def test_a_team_loses_what_only_its_own_runs_brought(track):
    found = leave_one_team_out(*track, "AP")
    assert found.by_run.rows() == [
        ("odd1", "odd", 1.0, 1, 0.5, 2, 0.5, 1),
        ("odd2", "odd", 0.5, 2, 0.0, 4, 0.5, 2),
        ("usual", "usual", 0.25, 4, 0.25, 4, 0.0, 0),
        ("late", "late", 0.5, 2, 0.5, 2, 0.0, 0),
    ]
    assert found.by_team.rows()[:2] == [("odd", 3, 2, 1, 1, 0.5, 0.5, 2), ("late", 0, 0, 0, 0, 0.0, 0.0, 0)]
    assert unique_documents(*track[2:], relevant_from=2).rows() == [("odd", 3, 1, 1, 1), ("usual", 2, 0, 0, 0)]


def test_a_very_large_track_rescores_only_each_teams_own_runs(track, monkeypatch):
    monkeypatch.setattr(reusability, "MOST_RESCORINGS", 1)
    found = leave_one_team_out(*track, "AP")
    assert not found.rivals_rescored
    assert found.by_run["rank_without"].to_list() == [1, 4, 4, 2]


def test_a_team_that_brought_everything_has_no_score_without_it():
    run = run_of({"1": ["a"]})
    found = leave_one_team_out({"r": "t"}, lambda _: run, depth_pool([("t", run)], 1), qrels_of({"1": {"a": 1}}), "AP")
    assert (found.by_run["loss"].item(), found.tau) == (None, None)


@pytest.mark.parametrize("measure", ["AP", "nDCG@5", "Bpref", "infAP", "MicroF1", "alpha_nDCG@5"])
def test_leaving_a_team_out_is_scoring_again_without_its_judgments(measure):
    rng, topics = np.random.default_rng(1), ["9", "10", "8"]
    runs = {team: run_of({t: rng.permutation(30)[:8].astype(str).tolist() for t in topics}) for team in "abc"}
    pool = depth_pool(list(runs.items()), 5)
    judged = pool.select("topic", "document", "sources", grade=pl.Series(rng.integers(-1, 3, len(pool))))
    if measure.startswith("alpha"):
        judged = pl.concat([judged.with_columns(subtopic=pl.lit("1")), judged[::2].with_columns(subtopic=pl.lit("2"))])
    found = leave_one_team_out({t: t for t in runs}, runs.get, pool, Qrels.from_frame(judged.drop("sources")), measure)
    for team, without in found.by_run[["team", "score_without"]].rows():
        rest = Qrels.from_frame(judged.filter(pl.col("sources").list.join("") != team).drop("sources"))
        assert without == Scorer(rest, [measure]).score(runs[team]).means[measure]
    assert found.by_run["loss"].abs().sum() > 0


def test_a_topic_that_one_team_alone_pooled_counts_as_nothing_without_it():
    runs = {"alone": run_of({"1": ["a"], "2": ["b"]}), "other": run_of({"2": ["b"]})}
    pool, qrels = depth_pool(list(runs.items()), 1), qrels_of({"1": {"a": 1}, "2": {"b": 1}})
    found = leave_one_team_out({run: run for run in runs}, runs.get, pool, qrels, "AP")
    assert found.by_run["score_without"].to_list() == [0.5, 0.5]
