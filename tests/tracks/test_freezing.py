import polars as pl
import pytest

from evaluation import evaluate, read_qrels, read_run
from tests.assessing import TRACK, assessor, judge, judge_all, organise, pool, pooled
from tests.cast import QRELS, RUN, api, upload, work
from tests.quality import exported, freeze, frozen, two_assessors
from tracks import files
from tracks.actions import freezing
from tracks.actions.tracks import change_track
from tracks.models import Job, Score
from tracks.refusals import Refused

GRADES = {"ash": 2, "birch": 0, "cedar": 1, "fir": 0, "elm": 0, "oak": 1, "yew": 0}


def by_document(topic, document):
    return GRADES[document]


@pytest.fixture
def judged(cast):
    pooled(cast)
    cast.assessor = assessor(cast, "first", "7", "8")
    judge_all(cast.assessor, by_document)
    return cast


def test_an_empty_request_freezes_a_judged_pool_and_scores_every_run(judged):
    response = api(judged.organiser).post(f"{TRACK}/qrels/")
    assert response.status_code == 202
    work()
    job = api(judged.organiser).get(f"/api/v1/jobs/{response.json()['job']}/").json()
    assert (job["state"], job["result"]) == ("done", {"qrels": "main", "version": 1})
    assert exported(judged) == GRADES
    assert Score.objects.get(run__name="first").means["AP"] == pytest.approx((5 / 6 + 1 / 2) / 2)
    (listed,) = api(judged.organiser).get(f"{TRACK}/qrels/").json()["results"]
    assert [listed[key] for key in ("primary", "current", "size", "unscored_runs", "models")] == [True, True, 7, 0, []]


def test_a_later_judgment_changes_only_the_next_version(judged):
    first = frozen(judged)
    judge(judged.assessor, "7", "birch", 3)
    second = frozen(judged)
    assert (exported(judged, version=1), exported(judged)) == (GRADES, GRADES | {"birch": 3})
    used = [set(files.read_frame(version.judgments)["id"]) for version in (first, second)]
    assert (len(used[0]), len(used[1]), len(used[0] & used[1])) == (7, 7, 6)


def test_an_unfinished_topic_stops_a_freeze_until_it_is_dropped_or_kept(cast):
    user = assessor(pooled(cast), "first", "7", "8")
    for topic, document in [("7", "ash"), ("7", "birch"), ("7", "cedar"), ("7", "fir"), ("8", "oak")]:
        judge(user, topic, document, GRADES[document])
    stopped = freeze(cast)
    assert (stopped.status_code, stopped.json()["topics"]) == (409, {"unfinished": ["8"]})
    assert "1 topic is unfinished: 8. Set each of unfinished to drop or keep" in stopped.json()["detail"]
    assert not Job.objects.filter(kind="freeze_qrels").exists()

    assert frozen(cast, unfinished="drop").origin["dropped"] == ["8"]
    assert exported(cast).keys() == {"ash", "birch", "cedar", "fir"}
    assert frozen(cast, unfinished="drop", keep=["8"]).origin["kept"] == {"unfinished": ["8"]}
    assert exported(cast) == GRADES | {"elm": -1, "yew": -1}
    assert not cast.track.topics.filter(dropped=True).exists()


def test_a_topic_is_unfinished_until_enough_people_have_judged_it(judged):
    second = assessor(judged, "second", "8")
    assert freeze(judged).json()["topics"] == {"unfinished": ["8"]}
    judge_all(second, by_document)
    frozen(judged)
    change_track(judged.who(judged.organiser), assessors_per_pair=2)
    assert freeze(judged).json()["topics"] == {"unfinished": ["7"]}
    frozen(judged, assessors=["first"])


def test_empty_and_reworded_topics_stop_a_freeze(judged):
    judge(judged.assessor, "8", "oak", None)
    judged.track.topics.filter(name="7").update(revision=2)
    assert freeze(judged).json()["topics"] == {"empty": ["8"], "reworded": ["7"]}
    assert freeze(judged, empty="keep").json()["topics"] == {"reworded": ["7"]}
    assert "Every judged topic" in freeze(judged, empty="drop", reworded="drop").json()["detail"]
    assert frozen(judged, empty="keep", reworded="keep").topic_count == 2
    assert exported(judged)["oak"] == -1
    for document in ("ash", "birch", "cedar", "fir"):
        judge(judged.assessor, "7", document, GRADES[document])
    assert frozen(judged, drop=["8"]).topic_count == 1


def test_a_dropped_topic_is_in_no_later_qrels(judged):
    judged.track.topics.filter(name="8").update(dropped=True)
    assert frozen(judged).topic_count == 1


def test_a_large_track_learns_from_the_job_what_stops_it(judged, monkeypatch):
    monkeypatch.setattr(freezing, "CHECKED_AT_ONCE", 1)
    judge(judged.assessor, "8", "oak", 0)
    job = freeze(judged).json()["job"]
    work()
    assert "has no relevant document: 8" in api(judged.organiser).get(f"/api/v1/jobs/{job}/").json()["error"]
    assert not judged.track.qrels_sets.exists()


def test_freezing_waits_for_a_pool_that_is_being_built(judged):
    api(judged.organiser).post(f"{TRACK}/pools/", {"depth": 5})
    assert freeze(judged).status_code == 409
    work()
    frozen(judged)


def test_one_set_of_judgments_is_frozen_into_several_qrels(cast):
    two_assessors(cast)
    stopped = freeze(cast)
    assert (stopped.status_code, stopped.json()["disagreements"]) == (409, 3)
    strict = frozen(cast, name="and", rule="and", threshold=2)
    frozen(cast, name="or", rule="or")
    frozen(cast, name="highest", rule="highest")
    nothing = dict.fromkeys(GRADES, 0)
    assert exported(cast, "and") == nothing | {"ash": 1, "oak": 1}
    assert exported(cast, "or") == nothing | {"ash": 1, "birch": 1, "cedar": 1, "oak": 1}
    assert exported(cast, "highest") == nothing | {"ash": 3, "birch": 1, "cedar": 2, "oak": 2}
    assert (strict.relevant_from, [grade["value"] for grade in strict.grades]) == (1, [0, 1])

    # The track's threshold is on its own scale, and does not touch qrels that have applied one.
    change_track(cast.who(cast.organiser), relevant_from=2, merge_rule="lowest")
    work()
    assert {score.means["AP"] for score in Score.objects.filter(qrels=strict, run__name="first")} == {0.75}
    assert frozen(cast).origin["rule"] == "lowest"


def test_a_threshold_that_no_grade_reaches_is_refused(cast):
    two_assessors(cast)
    change_track(cast.who(cast.organiser), measures=["AP(rel=2)"])
    refused = freeze(cast, rule="or")
    assert (refused.status_code, "AP(rel=2) counts grades from 2" in refused.json()["detail"]) == (400, True)

    job = api(cast.organiser).post(f"{TRACK}/qrels/", {"file": upload("7 0 ash 1\n")}, format="multipart").json()["job"]
    work()
    assert "every run would score 0" in api(cast.organiser).get(f"/api/v1/jobs/{job}/").json()["error"]
    assert not cast.track.qrels_sets.exists()

    frozen(cast, rule="lowest")
    for settings in ({"measures": ["P(rel=3)@5"]}, {"relevant_from": 3}):
        with pytest.raises(Refused, match="highest grade"):
            change_track(cast.who(cast.organiser), **settings)


def test_a_stratified_pool_freezes_into_qrels_that_xinfap_scores(cast, tmp_path):
    text = "".join(f"7 Q0 d{rank} {rank} {-rank} x\n" for rank in range(1, 21))
    cast.submit(text)
    pool(cast, strata=[{"depth": 4, "rate": 1}, {"depth": 20, "rate": 0.25}], topics=["7"])
    assert len(judge_all(assessor(cast, "first", "7"), lambda topic, document: int(document != "d1"))) == 8
    frozen(cast)
    assert Job.objects.get(kind="freeze_qrels").problems[0]["code"] == "no-inferred-measure"

    change_track(cast.who(cast.organiser), measures=["xinfAP"])
    work()
    (tmp_path / "qrels").write_bytes(api(cast.organiser).get(f"{TRACK}/qrels/main/download/").getvalue())
    (tmp_path / "run").write_text(text)
    qrels = read_qrels(tmp_path / "qrels")
    counts = qrels.frame.group_by(pl.col("stratum").cast(int)).agg(pl.len(), unjudged=(pl.col("grade") < 0).sum())
    assert sorted(counts.rows()) == [(1, 4, 0), (2, 16, 12)]
    score = Score.objects.latest("pk").means["xinfAP"]
    assert score == evaluate(qrels, read_run(tmp_path / "run"), ["xinfAP"]).means["xinfAP"].item()
    # Judged in full, every document but the first would be relevant.
    assert score == pytest.approx(sum((rank - 1) / rank for rank in range(2, 21)) / 19, abs=0.06)


def test_adaptive_judging_that_is_still_to_come_leaves_a_topic_unfinished(cast):
    cast.submit()
    pool(cast, method="adaptive", depth=1, budget=1)
    user = assessor(cast, "first", "7", "8")
    judge_all(user, limit=1)
    assert freeze(cast).json()["topics"]["unfinished"] == ["7", "8"]
    judge_all(user)
    assert frozen(cast).size == 4


def test_a_models_labels_stay_out_unless_it_is_picked(judged):
    organise(judged, "assessors/", name="labeller", kind="model")
    judge_all(judged.organiser, lambda topic, document: 3, assessor="labeller")
    assert (frozen(judged).model_names, exported(judged)) == ([], GRADES)
    assert frozen(judged, name="model", assessors=["labeller"]).model_names == ["labeller"]
    assert set(exported(judged, "model").values()) == {3}
    assert "model-labelled" in api(judged.organiser).get(f"{TRACK}/qrels/model/download/")["Content-Disposition"]


def test_qrels_are_made_primary_retired_and_brought_back(cast):
    cast.add_qrels()
    cast.add_qrels(QRELS.replace("birch 0", "birch 1"))
    cast.add_qrels(name="other")
    client = api(cast.organiser)
    assert client.delete(f"{TRACK}/qrels/main/").status_code == 409
    assert client.patch(f"{TRACK}/qrels/other/", {"primary": True}).json()["primary"]
    assert client.delete(f"{TRACK}/qrels/main/").status_code == 204
    assert client.patch(f"{TRACK}/qrels/main/", {"primary": True}).status_code == 409
    cast.submit(RUN)
    assert [str(score.qrels) for score in Score.objects.all()] == ["other v1"]
    assert client.patch(f"{TRACK}/qrels/main/", {"version": 1}).json()["unscored_runs"] == 1
    work()
    assert client.get(f"{TRACK}/qrels/main/").json()["unscored_runs"] == 0
    assert cast.add_qrels().number == 3


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"name": "a b"}, "name"),
        ({"rule": "mean"}, "rule"),
        ({"rule": "and", "threshold": 10**30}, "threshold"),
        ({"rule": "median", "threshold": 2}, "threshold"),
        ({"assessors": ["nobody"]}, "assessors"),
        ({"drop": ["9"]}, "drop"),
        ({"drop": ["7"], "keep": ["7"]}, "keep"),
        ({"empty": "maybe"}, "empty"),
    ],
)
def test_a_mistaken_freeze_is_told_its_field(cast, body, field):
    response = freeze(cast, **body)
    assert (response.status_code, list(response.json()["fields"])) == (400, [field])


def test_a_file_sent_under_the_wrong_name_freezes_nothing(judged):
    response = api(judged.organiser).post(f"{TRACK}/qrels/", {"qrels": upload(QRELS)}, format="multipart")
    assert (response.status_code, list(response.json()["fields"])) == (400, ["file"])


@pytest.mark.parametrize("choices", [{}, {"assessors": []}])
def test_freezing_with_no_assessor_says_that_there_is_nothing_to_freeze(cast, choices):
    assert "no judgments to freeze" in freeze(cast, **choices).json()["detail"]


def test_a_mistyped_field_builds_assigns_and_freezes_nothing(judged):
    jobs = Job.objects.count()
    mistyped = {"pools/": "previw", "assignments/": "topic", "qrels/": "treshold"}
    for path, field in mistyped.items():
        response = api(judged.organiser).post(f"{TRACK}/{path}", {field: 1})
        assert response.status_code == 400 and field in response.json()["detail"]
    assert Job.objects.count() == jobs
