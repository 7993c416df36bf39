import csv
import random

import pytest

from evaluation import pooling
from tests.assessing import OTHER_RUN, TRACK, assessor, judge, judge_all, organise, pool, pooled
from tests.cast import RUN, api, upload, work
from tracks.actions import pools
from tracks.actions.runs import submit_run
from tracks.models import AdaptivePlan, Job, PoolItem, Run
from tracks.queries.pools import pool_frame, pooled_pairs, runs_left_out, runs_that_fed
from tracks.queries.runs import load_run


def documents(cast, topic="7"):
    return sorted(pooled_pairs(cast.track).filter(topic=topic)["document"])


@pytest.fixture
def deep_runs(cast):
    """Four runs of 40 documents, out of 80, for topic 7."""
    runs = []
    for number, member in enumerate([cast.member, cast.rival] * 2):
        ranking = random.Random(number).sample(range(80), 40)
        text = "".join(f"7 Q0 d{document} {rank} {-rank} x\n" for rank, document in enumerate(ranking, 1))
        run = cast.submit(text, by=member, name=f"run{number}")
        runs.append((str(run.team_id), load_run(run.copy, "")))
    return runs


def test_a_pool_records_how_it_was_made_and_who_brought_each_document(cast):
    pooled(cast, depth=1)
    pool(cast, depth=3)
    organise(cast, "pools/documents/", topic="7", documents=["=lime", "ash"])
    steps = api(cast.organiser).get(f"{TRACK}/pools/").json()["results"]
    assert [(step["method"], step["settings"].get("depth"), len(step["runs"]), step["added"]) for step in steps] == [
        ("depth", 1, 2, 4),
        ("depth", 3, 2, 3),
        ("manual", None, 0, 1),
    ]
    text = b"".join(api(cast.organiser).get(f"{TRACK}/pools/documents/").streaming_content).decode()
    teams = {row["document"]: row["teams"] for row in csv.DictReader(text.splitlines()) if row["topic"] == "7"}
    assert teams == {"ash": "Larks, Owls", "birch": "Larks", "cedar": "Larks, Owls", "fir": "Owls", "'=lime": ""}


def test_only_each_teams_best_priorities_feed_it(cast):
    second, first = cast.submit(name="second"), cast.submit(OTHER_RUN, name="first")
    Run.objects.filter(pk=second.pk).update(priority=9)
    pool(cast, depth=1, runs_per_team=1)
    assert (documents(cast), list(runs_that_fed(cast.track))) == (["cedar"], [first])


def test_a_late_run_feeds_it_only_when_taken_in_and_from_then_on(cast):
    cast.submit()
    late = cast.submit(OTHER_RUN, by=cast.rival, name="late")
    Run.objects.filter(pk=late.pk).update(late=True)
    pool(cast, depth=1)
    assert (documents(cast), list(runs_left_out(cast.track))) == (["ash"], [late])
    pool(cast, depth=1, runs=[late.pk])
    assert (documents(cast), list(runs_left_out(cast.track))) == (["ash", "cedar"], [])
    pool(cast, depth=2)
    assert "fir" in documents(cast)


def test_topics_drawn_by_lot_stay_the_ones_that_are_deepened(cast):
    cast.submit()
    (drawn,) = pooling.sample_topics(["7", "8"], 1, seed=5)
    pool(cast, depth=1, sample=1, seed=5)
    pool(cast, depth=2)
    assert pooled_pairs(cast.track)["topic"].to_list() == [drawn] * 2


def test_pooling_waits_for_a_run_that_is_being_checked(cast, monkeypatch):
    submit_run(cast.who(cast.member), [upload(RUN)], name="slow")
    job = pools.build_pool(cast.who(cast.organiser), depth=1)
    monkeypatch.setattr(pools.time, "sleep", lambda _: work())
    pools.jobs.perform(job.pk)
    assert documents(cast) == ["ash"]


def test_a_preview_changes_nothing_and_foretells_the_pool(cast):
    pooled(cast, depth=1)
    api(cast.organiser).post(f"{TRACK}/documents/", {"file": upload("birch\tPale.\n", "d.tsv")}, format="multipart")
    work()
    found = pool(cast, depth=3, preview=True)
    assert PoolItem.objects.count() == 4
    assert (found["added"], found["without_text"], found["hours"]) == (3, 2, 3 / 60)
    assert {"runs_per_team": 1, "depth": 3, "size": 3, "without_text": 2} in found["sizes"]
    assert pool(cast, depth=3)["added"] == 3


def test_a_budget_is_spent_on_new_documents(cast, deep_runs):
    pool(cast, budget=10)
    assert pool(cast, budget=5)["added"] == 5
    assert documents(cast) == pooling.budget_pool(deep_runs, 15)["document"].to_list()


def test_only_the_sample_of_a_stratified_pool_is_judged_and_the_rest_is_remembered(cast, deep_runs):
    pool(cast, strata=[{"depth": 3, "rate": 1}, {"depth": 40, "rate": 0.2}], seed=3)
    expected = pooling.stratified_pool(deep_runs, [(3, 1), (40, 0.2)], seed=3)
    columns = ["document", "stratum", "sampled"]
    assert pool_frame(cast.track).select(columns).equals(expected.select(columns))
    assert documents(cast) == expected.filter("sampled")["document"].to_list()
    passed_over = expected.filter(sampled=False)["document"][0]
    organise(cast, "pools/documents/", topic="7", documents=[passed_over])
    assert pool_frame(cast.track).filter(document=passed_over).select(columns).row(0) == (passed_over, 0, True)


def strata(*pairs):
    return [{"depth": depth, "rate": rate} for depth, rate in pairs]


@pytest.mark.parametrize(
    "then",
    [
        {"strata": strata((20, 0.1), (40, 0.1))},
        {"strata": strata((3, 1), (6, 0.2)), "seed": 1},
        {"strata": strata((10, 0.9), (30, 0.1)), "runs_per_team": 1},
        {"depth": 25},
    ],
)
def test_a_stratum_stays_an_even_sample_whatever_follows(cast, deep_runs, then):
    first = [(10, 0.9), (30, 0.05)]
    pool(cast, strata=strata(*first))
    before = pool_frame(cast.track)
    assert pool(cast, **then, preview=True)["added"] == pool(cast, **then)["added"]
    after = pool_frame(cast.track)
    assert set(before["document"]) <= set(after["document"])
    assert after.filter("sampled")["document"].to_list() == documents(cast)

    chances = [dict(before.select("document", "stratum").rows())]
    if "strata" in then:
        second = [(stratum["depth"], stratum["rate"]) for stratum in then["strata"]]
        again = pooling.stratified_pool(deep_runs[: 2 * then.get("runs_per_team", 2)], second)
        chances.append(dict(again.select("document", "stratum").rows()))
    for (stratum,), pairs in after.group_by("stratum"):
        assert pairs["sampled"].any()
        if stratum:
            assert len({tuple(chance.get(name) for chance in chances) for name in pairs["document"]}) == 1


def test_choosing_a_samples_only_document_by_hand_draws_another(cast, deep_runs):
    pool(cast, strata=strata((40, 0.001)))
    (only,) = documents(cast)
    assert organise(cast, "pools/documents/", topic="7", documents=[only])["added"] == 1
    sampled = dict(pool_frame(cast.track).filter("sampled").select("stratum", "document").rows())
    assert sampled[0] == only != sampled[1]


def test_methods_that_would_bias_a_sample_are_refused(cast):
    cast.submit()
    client, sample = api(cast.organiser), {"strata": strata((3, 0.5))}
    pool(cast, method="adaptive", depth=1, budget=1, topics=["7"])
    assert "Stop drawing" in client.post(f"{TRACK}/pools/", sample).json()["detail"]
    client.delete(f"{TRACK}/pools/adaptive/")
    queued = [client.post(f"{TRACK}/pools/", plan).json()["job"] for plan in (sample, {"budget": 1})]
    work()
    assert [Job.objects.get(pk=job).state for job in queued] == ["done", "failed"]
    for method in ("budget", "adaptive"):
        assert client.post(f"{TRACK}/pools/", {"method": method, "budget": 1}).status_code == 409
    assert pool(cast, budget=1, topics=["8"])["added"] == 1


def test_adaptive_judging_chooses_each_document_from_all_judgments_so_far(cast, deep_runs):
    def grade(topic, document):
        return None if document.endswith("7") else int(int(document[1:]) % 3 == 0)

    pool(cast, method="adaptive", depth=2, budget=12)
    shallow = documents(cast)
    offered = [document for _, document in judge_all(assessor(cast, "reader", "7"), grade)]
    table = pooling.adaptive_topics(deep_runs)["7"]
    expected = list(shallow)
    for _ in range(12):
        expected += table.next_documents({d: None if grade("7", d) is None else bool(grade("7", d)) for d in expected})
    assert offered[len(shallow) :] == expected[len(shallow) :]
    assert pool_frame(cast.track)["document"].to_list() == sorted(expected)
    assert not AdaptivePlan.objects.exists()
    assert sorted(document for _, document in judge_all(assessor(cast, "colleague", "7"))) == sorted(expected)


def test_adaptive_judging_starts_on_a_finished_topic_ignores_models_and_can_be_stopped(cast, deep_runs):
    pool(cast, depth=2)
    judge_all(cast.organiser)
    size = len(documents(cast))
    pool(cast, method="adaptive", depth=2, budget=12)
    organise(cast, "assessors/", name="labeller", kind="model")
    assert len(judge_all(cast.organiser, assessor="labeller")) == size + 1
    assert api(cast.organiser).delete(f"{TRACK}/pools/adaptive/").json() == {"forgone": 11}
    assert len(judge_all(cast.organiser)) == 1


def test_a_past_pool_names_its_runs_and_teams_and_asks_for_nothing(cast):
    run = cast.submit()
    pools.record_past_pool(cast.who(cast.organiser), [run], 1)
    assert pool_frame(cast.track).select("document", "teams").rows() == [
        ("ash", [cast.team.pk]),
        ("elm", [cast.team.pk]),
    ]
    assert (list(runs_that_fed(cast.track)), judge_all(cast.organiser)) == ([run], [])
    assert judge(cast.organiser, "7", "ash").status_code == 400


def test_faulty_plans_are_refused_before_any_job(cast):
    client = api(cast.organiser)
    assert client.post(f"{TRACK}/pools/", {"depth": 1}).status_code == 409
    cast.submit()
    strata = [[], [{"depth": 5, "rate": 0}], [{"depth": 5, "rate": "nan"}], [{"depth": 10**30, "rate": 1}]]
    plans = [{"depth": 0}, {"depth": 10**30}, {"method": "past"}, {"method": "adaptive"}, {"topics": ["9"]}]
    plans += [{"runs": [10**30]}, {"sample": -1}, {"depth": 5, "budget": 5}]
    for plan in [*plans, *({"method": "stratified", "strata": each} for each in strata)]:
        assert client.post(f"{TRACK}/pools/", plan).status_code == 400, plan
    for names in ([], ["two words"], ["x" * 1001], ["a\x07"]):
        assert client.post(f"{TRACK}/pools/documents/", {"topic": "7", "documents": names}).status_code == 400
    assert not Job.objects.filter(kind="build_pool").exists()
    assert api(cast.member).post(f"{TRACK}/pools/", {"depth": 1}).status_code == 404
