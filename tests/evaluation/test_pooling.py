import random
from collections import defaultdict
from fractions import Fraction

import polars as pl
import pytest

from evaluation import pooling
from evaluation.pooling import (
    AdaptiveTopic,
    adaptive_topics,
    budget_pool,
    depth_pool,
    pool_sizes,
    sample_topics,
    sampled_qrels,
    stratified_pool,
)
from evaluation.problems import InputError
from evaluation.runs import Run
from tests.benchmarks.pooling_methods import Simulation
from tests.benchmarks.synthetic import Campaign


def run_of(rankings):
    rows = [(topic, document, -float(i)) for topic, ranking in rankings.items() for i, document in enumerate(ranking)]
    return Run.from_frame(pl.DataFrame(rows, schema=["topic", "document", "score"], orient="row"))


@pytest.fixture(scope="module")
def entries():
    """Seven runs by three teams, of uneven length, some without a topic."""
    rng = random.Random(0)
    documents = [f"d{number}" for number in range(60)]
    return [
        (team, {topic: rng.sample(documents, rng.randint(1, 30)) for topic in rng.sample(["7", "007", "8"], 2)})
        for team in "babcbab"
    ]


@pytest.fixture(scope="module")
def runs(entries):
    return [(team, run_of(rankings)) for team, rankings in entries]


def places(entries, depth):
    found = defaultdict(list)
    for team, rankings in entries:
        for topic, ranking in rankings.items():
            for rank, document in enumerate(ranking[:depth], 1):
                found[topic, document].append((rank, team))
    return found


def pairs(pool):
    return set(pool.select("topic", "document").rows())


@pytest.mark.parametrize("depth", [1, 10, 10**12])
def test_a_depth_pool_is_the_union_of_the_tops(entries, runs, depth):
    expected = [(*pair, min(at)[0], sorted({team for _, team in at})) for pair, at in places(entries, depth).items()]
    assert depth_pool(iter(runs), depth).rows() == sorted(expected)
    assert depth_pool(runs, depth, ["007"]).rows() == sorted(row for row in expected if row[0] == "007")


def test_tied_scores_are_pooled_in_the_order_that_is_scored():
    tied = Run.from_frame(pl.DataFrame({"topic": "1", "document": ["a", "c", "b"], "score": 1.0}))
    assert depth_pool([("x", tied)], 1)["document"].to_list() == ["c"]


def test_nothing_to_pool_gives_empty_pools(runs):
    for given, topics in (([], None), (runs, [])):
        assert depth_pool(given, 5, topics).schema == depth_pool(runs, 5).schema
        assert budget_pool(given, 5, topics).is_empty()
        assert stratified_pool(given, [(5, 0.5)], topics).is_empty()
        assert pool_sizes(given, 5, topics)["size"].sum() == 0
        assert adaptive_topics(given, 5, topics) == {}


def test_a_budget_buys_the_heaviest_documents(entries, runs):
    weights = {pair: sum(Fraction(4, 5) ** rank for rank, _ in at) for pair, at in places(entries, 99).items()}
    heaviest = sorted((pair for pair in weights if pair[0] == "8"), key=lambda pair: (-weights[pair], pair))
    first = budget_pool(runs, 12, ["8"])
    assert pairs(first) == set(heaviest[:12])
    assert first.equals(budget_pool(runs[::-1], 12, ["8"]))
    assert pairs(budget_pool(runs, 5, ["8"], pooled=first)) == set(heaviest[12:17])


def test_a_budget_is_filled_from_deep_in_a_single_run():
    ranking = [f"d{number}" for number in range(500, 0, -1)]
    assert set(budget_pool([("x", run_of({"1": ranking}))], 400)["document"]) == set(ranking[:400])


def test_a_stratified_pool_samples_each_topics_deeper_documents(runs):
    pool = stratified_pool(runs, [(3, 1), (20, 0.25)], seed=4)
    assert pairs(pool) == pairs(depth_pool(runs, 20))
    assert pairs(pool.filter(stratum=1, sampled=True)) == pairs(depth_pool(runs, 3))
    for _, size, sampled in pool.filter(stratum=2).group_by("topic").agg(pl.len(), pl.sum("sampled")).rows():
        assert sampled == -(-size // 4)
    chosen = pairs(pool.filter("sampled"))
    assert chosen < pairs(stratified_pool(runs[::-1], [(3, 1), (20, 0.5)], seed=4).filter("sampled"))
    assert chosen != pairs(stratified_pool(runs, [(3, 1), (20, 0.25)], seed=5).filter("sampled"))

    qrels = sampled_qrels(pool, pool.with_columns(grade=1))
    assert qrels.columns == ["topic", "document", "grade", "stratum"]
    assert (pairs(qrels.filter(grade=1)), pairs(qrels.filter(grade=-1))) == (chosen, pairs(pool) - chosen)


@pytest.mark.parametrize("strata", [[], [(10, 1), (10, 0.5)], [(0, 1)], [(5, 0)], [(5, 20)], [(5, float("nan"))]])
def test_strata_that_make_no_sense_are_refused(runs, strata):
    with pytest.raises(InputError, match="Each stratum"):
        stratified_pool(runs, strata)


def test_a_sample_of_topics_depends_only_on_the_seed():
    topics = [str(number) for number in range(30_000)]
    sample = sample_topics(topics, 50, seed=3)
    assert len(sample) == 50
    assert sample == sample_topics(topics[::-1], 50, seed=3)[::-1] != sample_topics(topics, 50, seed=4)
    assert set(sample) < set(sample_topics(topics, 60, seed=3))
    assert sample_topics(["b", "a"], 50) == ["b", "a"]


def test_the_preview_counts_every_pool_that_could_be_built(entries, runs):
    pooled = depth_pool(runs[:1], 2)
    sizes = pool_sizes(runs, 12, pooled=pooled, with_text=lambda ids: [d for d in ids if not d.endswith("0")])
    assert sizes.height == 4 * 12
    for per_team, depth, size, without_text in sizes.rows():
        chosen = [entry for team in "abc" for entry in [e for e in entries if e[0] == team][:per_team]]
        new = places(chosen, depth).keys() - pairs(pooled)
        assert (size, without_text) == (len(new), sum(document.endswith("0") for _, document in new))


def test_adaptive_judging_follows_the_run_that_is_right():
    runs = [("good", run_of({"1": ["b1", "b2", "b3", "both"]})), ("poor", run_of({"1": ["a1", "a2", "both"]}))]
    topic = AdaptiveTopic.from_bytes(adaptive_topics(runs)["1"].to_bytes())
    judged = {}
    while offered := topic.next_documents(judged):
        judged[offered[0]] = offered[0].startswith("b")
    assert list(judged) == ["a1", "b1", "b2", "b3", "both", "a2"]
    assert topic.origin("both") == (3, ["good", "poor"])
    assert topic.next_documents({"a1": None, "elsewhere": True}, 3, pending=["b1"]) == ["a2", "b2", "b3"]


def test_adaptive_judging_equals_maxmean_done_plainly(entries, runs):
    rankings = [rankings["8"][:15] for _, rankings in entries if "8" in rankings]
    topic, judged = adaptive_topics(runs, 15)["8"], {}
    while True:
        options = []
        for ranking in rankings:
            seen = [judged[document] for document in ranking if document in judged]
            mean = Fraction(1 + sum(seen), 2 + len(seen))
            options += [(-mean, rank, document) for rank, document in enumerate(ranking) if document not in judged][:1]
        assert topic.next_documents(judged) == [document for *_, document in sorted(options)[:1]]
        if not options:
            break
        document = min(options)[2]
        judged[document] = int(document[1:]) % 3 == 0


def test_a_stored_adaptive_table_keeps_opening():
    stored = b'{"labels":["x"],"documents":["a","b"]}\n\x01\x00\x00\x00\x00\x00\x00\x00'
    assert AdaptiveTopic.from_bytes(memoryview(stored)).next_documents({}, 5) == ["b", "a"]


def test_adaptive_judging_saves_what_it_promises_on_robust03(real_data):
    simulation = Simulation(real_data / "robust03", 1)
    assert simulation.adaptive_saving(20)[2] >= 0.30
    assert simulation.adaptive_saving(50)[2] >= 0.40


def test_pooling_a_few_rows_at_a_time_gives_the_same(monkeypatch):
    campaign = Campaign(topics=5, depth=40, judged=10)
    runs = [(f"team{n % 3}", Run.from_frame(campaign.run(n)).cut(40 - n)) for n in range(9)]

    def pools():
        tables = pooling.adaptive_topics(iter(runs), 35)
        frames = pooling.depth_pool(runs, 9), pooling.budget_pool(runs, 15), pooling.pool_sizes(runs, 9)
        return [frame.rows() for frame in frames], [table.to_bytes() for table in tables.values()]

    at_once = pools()
    monkeypatch.setattr(pooling.tops, "ROWS_AT_ONCE", 7)
    assert pools() == at_once
