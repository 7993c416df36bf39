import pytest
from scipy.stats import kendalltau

from tests.assessing import TRACK, assessor, judge, pooled
from tests.cast import QRELS, api
from tests.quality import FIRST, ended, exported, freeze, frozen, imported, two_assessors


def get(user, path, **query):
    response = api(user).get(f"{TRACK}/{path}", query)
    assert response.status_code == 200, response.content
    return response.json()


def adjudicate(user, document, grade, topic="7"):
    return api(user).post(f"{TRACK}/adjudications/", {"topic": topic, "document": document, "grade": grade})


def disputed(user, **query):
    return [row["document"] for row in get(user, "disagreements/", **query)["results"]]


def as_text(grades):
    return "".join(f"{8 if name in ('elm', 'oak', 'yew') else 7} 0 {name} {grade}\n" for name, grade in grades.items())


def test_the_organiser_sees_progress_pace_and_spread(cast):
    user = assessor(pooled(cast), "first", "7", "8")
    for document, grade, seconds in [("ash", 0, 10), ("birch", 0, 30), ("cedar", None, 5000), ("ash", 2, 20)]:
        judge(user, "7", document, grade, seconds=seconds)
    imported(cast, as_text(FIRST), assessor="labeller", model=True)
    first, model = get(cast.organiser, "progress/assessors/")["results"]
    spread = {"judgments": 3, "cannot_judge": 1, "relevant_share": 0.5, "median_seconds": 25}
    spread["grades"] = {"0": 1, "1": 0, "2": 1, "3": 0}
    assert first.items() >= {**spread, "name": "first", "waiting": 4}.items()
    assert (model["kind"], model["judgments"], model["median_seconds"]) == ("model", 7, None)
    seven, eight = get(cast.organiser, "progress/topics/")["results"]
    assert seven.items() >= {**spread, "pooled": 4, "unjudged": 1, "disagreements": 0}.items()
    assert (eight["judgments"], eight["unjudged"]) == (0, 3)
    assert [row["judgments"] for row in get(cast.organiser, "progress/topics/", assessors="labeller")["results"]] == [
        4,
        3,
    ]


def test_an_adjudicators_grade_stands_and_leaves_agreement_alone(cast):
    first, _ = two_assessors(cast)
    before = get(cast.organiser, "agreement/")
    assert (before["shared"], before["same_grade"], before["overlap"]) == (6, 0.5, 0.75)
    assert [(row["topic"], row["same_grade"]) for row in get(cast.organiser, "agreement/topics/")["results"]] == [
        ("7", 0.25),
        ("8", 1),
    ]
    assert disputed(cast.organiser) == ["ash", "birch", "cedar"]
    assert disputed(cast.organiser, among="relevance") == ["birch"]

    for document, grade in [("ash", 1), ("ash", 0), ("birch", 3), ("cedar", 2)]:
        assert adjudicate(cast.organiser, document, grade).status_code == 201
    judge(first, "7", "ash", 2)
    assert (disputed(cast.organiser), len(disputed(cast.organiser, among="adjudicated"))) == ([], 3)
    assert frozen(cast).origin["adjudicated"] == 3
    assert exported(cast) == FIRST | {"ash": 0, "birch": 3, "cedar": 2}
    frozen(cast, rule="highest")
    assert exported(cast)["ash"] == 0
    frozen(cast, rule="highest", adjudications=False)
    assert exported(cast)["ash"] == 2

    judge(first, "7", "ash", 3)
    assert get(cast.organiser, "agreement/") == before
    adjudicate(cast.organiser, "birch", None)
    assert freeze(cast).json()["disagreements"] == 1


def test_only_a_disagreement_is_adjudicated_and_only_on_the_scale(cast):
    two_assessors(cast)
    imported(cast, "7 0 fir 3\n", assessor="labeller", model=True)
    assert adjudicate(cast.organiser, "fir", 1).status_code == 409
    assert adjudicate(cast.organiser, "ash", 10**20).status_code == 400
    assert adjudicate(cast.organiser, "ash", 1, topic="9").status_code == 400


def test_nobody_overrules_an_adjudication_unawares(cast):
    two_assessors(cast)
    third = assessor(cast, "third")
    api(cast.organiser).put(f"{TRACK}/adjudicators/", {"assessors": ["third"]})

    def answer(user, grade, **seen):
        body = {"topic": "7", "document": "ash", "grade": grade, **seen}
        return api(user).post(f"{TRACK}/adjudications/", body).status_code

    assert answer(third, 0, replaces=None) == 201
    assert {answer(cast.organiser, grade, **seen) for grade in (3, None) for seen in ({}, {"replaces": 2})} == {409}
    assert answer(third, 1, replaces=None) == 409
    assert [answer(third, 1), answer(cast.organiser, 3, replaces=1), answer(third, 2)] == [201, 201, 409]
    assert get(third, "disagreements/", among="adjudicated")["results"][0]["adjudicated"] == 3


def test_an_adjudicator_sees_no_grade_of_a_document_that_waits_for_their_own(cast):
    two_assessors(cast)
    third = assessor(cast, "third", "7")
    api(cast.organiser).put(f"{TRACK}/adjudicators/", {"assessors": ["third"]})
    adjudicate(cast.organiser, "birch", 1)
    assert disputed(third) == disputed(third, among="adjudicated") == []
    judge(third, "7", "ash", 1)
    assert [row["grades"] for row in get(third, "disagreements/")["results"]] == [[1, 2, 3]]


def test_every_count_of_unjudged_documents_takes_in_imports_and_leaves_out_models(cast):
    pooled(cast)
    imported(cast, "7 0 ash 1\n7 0 lime 1\n", assessor="panel")
    imported(cast, "7 0 fir 1\n", assessor="labeller", model=True)
    for path in ("pools/topics/", "progress/topics/"):
        assert [row["unjudged"] for row in get(cast.organiser, path)["results"]] == [3, 3]


def test_qrels_of_a_model_alone_hold_no_adjudication(cast):
    two_assessors(cast)
    adjudicate(cast.organiser, "ash", 0)
    imported(cast, as_text(FIRST), assessor="labeller", model=True)
    frozen(cast, assessors=["labeller"])
    assert exported(cast) == FIRST


def test_an_appointed_adjudicator_sees_disputed_grades_but_no_names(cast):
    first, _ = two_assessors(cast)
    third = assessor(cast, "third")
    assert adjudicate(third, "ash", 1).status_code == 404
    assert api(cast.organiser).put(f"{TRACK}/adjudicators/", {"assessors": ["third"]}).json()["assessors"] == ["third"]
    ash = {"topic": "7", "document": "ash"}
    assert get(third, "disagreements/")["results"][0] == {
        **ash,
        "grades": [2, 3],
        "assessors": None,
        "adjudicated": None,
    }
    assert get(cast.organiser, "disagreements/")["results"][0]["assessors"] == ["second", "first"]
    assert get(third, "disagreements/text/", **ash)["narrative"] == "The bark must be named."
    assert api(third).get(f"{TRACK}/disagreements/text/", {**ash, "document": "fir"}).status_code == 404
    assert adjudicate(third, "ash", 1).status_code == 201
    assert api(first).get(f"{TRACK}/disagreements/").status_code == 404
    cast.track.assessors.filter(name="third").update(on_duty=False)
    assert adjudicate(third, "birch", 1).status_code == 404


def test_a_report_says_how_a_model_agrees_and_how_it_would_rank_the_runs(cast):
    two_assessors(cast)
    cast.submit("7 Q0 fir 1 2 x\n7 Q0 ash 2 1 x\n8 Q0 yew 1 1 x\n", name="third")
    imported(cast, as_text(dict.fromkeys(FIRST, 0) | {"fir": 2, "yew": 1, "oak": 2}), assessor="labeller", model=True)
    path = f"assessors/{cast.track.assessors.get(name='labeller').pk}/report/"
    assert api(cast.organiser).get(f"{TRACK}/{path}").status_code == 404
    ended(api(cast.organiser).post(f"{TRACK}/{path}"))
    report = get(cast.organiser, path)
    assert (report["qrels"], report["agreement"]["shared"], report["agreement"]["overlap"]) == (None, 7, 0.2)
    by_ap = report["rankings"][0]
    scores = {row["run"]: (row["score"], row["other_score"]) for row in by_ap["runs"]}
    assert scores["first"] == pytest.approx(((5 / 6 + 1 / 2) / 2, (0 + 1 / 4) / 2))
    assert scores["third"] == pytest.approx(((1 / 4 + 0) / 2, (1 + 1 / 2) / 2))
    assert by_ap["tau"] == pytest.approx(kendalltau(*zip(*scores.values(), strict=True)).statistic)

    frozen(cast, name="and", rule="and", threshold=2)
    ended(api(cast.organiser).post(f"{TRACK}/{path}", {"qrels": "and"}))
    assert get(cast.organiser, path)["confusion"] == {"grades": [0, 1], "counts": [[4, 1], [1, 1]]}
    frozen(cast, name="own", assessors=["labeller"])
    assert api(cast.organiser).post(f"{TRACK}/{path}", {"qrels": "own"}).status_code == 400


def test_two_versions_are_compared(cast):
    pooled(cast)
    cast.add_qrels()
    assert api(cast.organiser).get(f"{TRACK}/qrels/main/comparison/").status_code == 400
    cast.add_qrels(QRELS.replace("elm 0", "elm 1").replace("8 0 oak 1\n", "") + "7 0 fir 0\n")
    found = get(cast.organiser, "qrels/main/comparison/")
    assert [found["totals"][key] for key in ("added", "removed", "regraded")] == [1, 1, 1]
    assert found["ranking"]["tau"] == -1
    assert [(row["run"], row["rank"], row["other_rank"]) for row in found["ranking"]["runs"]] == [
        ("other", 1, 2),
        ("first", 2, 1),
    ]
    changes = [
        (row["document"], row["before"], row["after"]) for row in get(cast.organiser, "qrels/main/changes/")["results"]
    ]
    assert changes == [("fir", None, 0), ("elm", 0, 1), ("oak", 1, None)]


def test_nobody_but_an_organiser_reads_or_changes_qrels_and_grades(cast):
    first, _ = two_assessors(cast)
    imported(cast, QRELS, assessor="labeller", model=True)
    frozen(cast, rule="or")
    report = f"assessors/{cast.track.assessors.get(name='labeller').pk}/report/"
    frozen(cast, rule="and")
    ended(api(cast.organiser).post(f"{TRACK}/{report}"))
    reads = ["qrels/", *(f"qrels/main/{part}" for part in ("", "download/", "comparison/", "changes/")), report]
    reads += ["progress/assessors/", "progress/topics/", "agreement/", "agreement/pairs/", "agreement/topics/"]
    reads += ["disagreements/", "disagreements/text/?topic=7&document=ash", "adjudicators/"]
    writes = [("post", path) for path in ("qrels/", "rescore/", "adjudications/", "judgments/imports/", report)]
    writes += [("patch", "qrels/main/"), ("delete", "qrels/main/"), ("put", "adjudicators/")]
    assert {api(cast.organiser).get(f"{TRACK}/{path}").status_code for path in reads} == {200}
    for user in (cast.member, first, cast.outsider):
        for method, path in [*(("get", path) for path in reads), *writes]:
            assert getattr(api(user), method)(f"{TRACK}/{path}").status_code == 404, (user, method, path)
