from datetime import timedelta

import polars as pl
import pytest
from django.utils import timezone

from tests.assessing import TRACK, assessor, judge, judge_all, organise, pool, pooled
from tests.cast import api
from tracks.actions.judgments import append_judgments
from tracks.models import Assignment, AuditEntry, Judgment
from tracks.queries.judgments import current_judgments
from tracks.queries.progress import progress_of_pool


@pytest.fixture
def reader(cast):
    return assessor(pooled(cast), "reader", "7")


def grades(cast):
    return sorted(current_judgments(cast.track).select("document", "grade").rows())


def test_an_organiser_judges_a_pool_without_assigning_anything(cast):
    pooled(cast)
    assert api(cast.organiser).get(f"{TRACK}/next/").json()["query"] == "Pale bark"
    assert not cast.track.assessors.exists()
    offered = judge_all(cast.organiser)
    assert len(offered) == len(set(offered)) == 7 == len(grades(cast))
    assert cast.track.assessors.get().organiser
    assert AuditEntry.objects.filter(action="take_topic").count() == 2
    assert list(progress_of_pool(cast.track).values_list("topic", "pooled", "unjudged", "waiting")) == [
        ("7", 4, 0, 0),
        ("8", 3, 0, 0),
    ]


def test_an_organiser_is_not_offered_a_topic_that_somebody_has(cast, reader):
    assert {topic for topic, _ in judge_all(cast.organiser)} == {"8"}
    assert judge(cast.organiser, "7", "ash").status_code == 403
    assert judge(cast.organiser, "9", "ash").status_code == 400


def test_an_assessor_sees_only_the_assigned_topics_and_nothing_of_runs_or_other_grades(cast, reader):
    judge(assessor(cast, "colleague", "7"), "7", "ash", 3, note="planted-note")
    client = api(reader)
    seen = [
        client.get(f"{TRACK}/{path}")
        for path in (
            "next/",
            "judgments/",
            "assignments/",
            "worklist/?topic=7",
            "worklist/topics/",
            "worklist/texts/?topic=7&document=ash",
        )
    ]
    assert {response.status_code for response in seen} == {200}
    for word in ("planted-note", "colleague", "Larks", "Owls", "rank", "score", "Acorns"):
        assert not any(word in response.text for response in seen)
    for path in (
        "worklist/?topic=8",
        "worklist/texts/?topic=7&document=elm",
        "pools/",
        "pools/documents/",
        "assessors/",
    ):
        assert client.get(f"{TRACK}/{path}").status_code == 404
    assert judge(reader, "8", "elm").status_code == 404
    assert api(cast.member).get(f"{TRACK}/next/").status_code == 404
    assert judge(cast.member, "7", "ash").status_code == 404


def test_a_repeat_gets_the_first_answer_even_after_a_change(cast, reader):
    first = judge(reader, "7", "ash", 1, key="a", supersedes=None).json()
    assert judge(reader, "7", "ash", 2, key="b", supersedes="a").status_code == 201
    assert judge(reader, "7", "ash", 1, key="a", supersedes=None).json() == first
    assert (Judgment.objects.count(), grades(cast)) == (2, [("ash", 2)])


def test_a_stale_change_or_a_reused_key_is_a_conflict(cast, reader):
    judge(reader, "7", "ash", 1, key="a")
    judge(reader, "7", "ash", 2, key="b")
    assert judge(reader, "7", "ash", 0, key="c", supersedes="a").status_code == 409
    assert judge(reader, "7", "ash", 0, key="c", supersedes=None).status_code == 409
    assert judge(reader, "7", "fir", 0, key="a").status_code == 409
    assert grades(cast) == [("ash", 2)]
    assert len(judge_all(reader)) == 3


def test_without_keys_the_same_grade_is_stored_once_and_another_supersedes_it(cast, reader):
    for grade in (1, 1, None):
        assert judge(reader, "7", "ash", grade).status_code == 201
    assert (Judgment.objects.count(), grades(cast)) == (2, [("ash", None)])


@pytest.mark.parametrize(
    "fault",
    [
        {"grade": 4},
        {"grade": 10**30},
        {"grade": ""},
        {"grade": True},
        {"document": "elm"},
        {"document": "a\0"},
        {"seconds": "nan"},
        {"note": "x" * 2001},
        {"topic": ["7"]},
    ],
)
def test_a_faulty_judgment_is_refused(reader, fault):
    response = judge(reader, **{"topic": "7", "document": "ash", **fault})
    assert response.status_code == 400
    assert not Judgment.objects.exists()


def test_a_missing_grade_is_not_taken_for_cannot_be_judged(reader):
    assert api(reader).post(f"{TRACK}/judgments/", {"topic": "7", "document": "ash"}).status_code == 400


def test_judgments_held_for_one_user_are_not_stored_as_anothers(cast, reader):
    held = {"topic": "8", "document": "elm", "grade": 1, "user": reader.pk}
    assert api(cast.organiser).post(f"{TRACK}/judgments/", held).status_code == 401
    assert not Judgment.objects.exists()


def test_the_answer_can_carry_the_next_item(reader):
    item, offered = api(reader).get(f"{TRACK}/next/").json(), []
    while item:
        offered.append(item["document"])
        item = judge(reader, "7", item["document"], next=True).json()["next"]
    assert sorted(offered) == ["ash", "birch", "cedar", "fir"]


def test_a_document_left_for_later_comes_last_even_after_the_pool_grows(cast, reader):
    first = api(reader).get(f"{TRACK}/next/").json()["document"]
    assert api(reader).post(f"{TRACK}/worklist/later/", {"topic": "7", "document": first}).status_code == 204
    organise(cast, "pools/documents/", topic="7", documents=["lime"])
    offered = judge_all(reader)
    assert (len(offered), offered[-1]) == (5, ("7", first))


def test_a_judgment_names_the_wording_that_was_on_the_screen(cast, reader):
    cast.track.topics.update(revision=3)
    assert judge(reader, "7", "ash", topic_revision=2).json()["topic_revision"] == 2
    assert judge(reader, "7", "fir").json()["topic_revision"] == 3


def test_a_judgment_that_arrives_after_a_reassignment_is_kept_and_not_asked_again(cast, reader):
    successor = assessor(cast, "successor")
    organise(cast, "assignments/moves/", assessor="reader")
    assert judge(reader, "7", "ash", 2).status_code == 201
    assert api(reader).get(f"{TRACK}/worklist/?topic=7").status_code == 404
    assert sorted(document for _, document in judge_all(successor)) == ["birch", "cedar", "fir"]


def test_off_duty_an_assessor_can_deliver_for_a_week_and_sees_nothing(cast, reader):
    api(cast.organiser).patch(f"{TRACK}/assessors/{cast.track.assessors.get().pk}/", {"on_duty": False})
    assert api(reader).get(f"{TRACK}/next/").status_code == 204
    assert judge(reader, "7", "ash").status_code == 201
    Assignment.objects.update(ended_at=timezone.now() - timedelta(days=8))
    assert judge(reader, "7", "fir").status_code == 403


def test_a_dropped_topic_is_not_offered(cast, reader):
    cast.track.topics.filter(name="7").update(dropped=True)
    assert judge_all(reader) == []


def test_a_model_labels_the_whole_pool_and_spares_no_person(cast, reader):
    organise(cast, "assessors/", name="labeller", kind="model")
    assert len(judge_all(cast.organiser, assessor="labeller")) == 7
    assert [row["unjudged"] for row in progress_of_pool(cast.track)] == [4, 3]
    assert len(judge_all(reader)) == 4
    assert judge(cast.organiser, "7", "ash", assessor="reader").status_code == 400
    assert judge(reader, "7", "ash", assessor="labeller").status_code == 404


def test_a_batch_supersedes_what_differs_and_can_be_sent_again(cast, reader):
    judge(reader, "7", "ash", 1)
    labels = pl.DataFrame({"topic": ["7", "7", "8"], "document": ["ash", "fir", "unpooled"], "grade": [2, None, 0]})
    own = cast.track.assessors.get()
    assert append_judgments(own, labels) == {"added": 2, "changed": 1, "unchanged": 0}
    assert append_judgments(own, labels) == {"added": 0, "changed": 0, "unchanged": 3}
    assert grades(cast) == [("ash", 2), ("fir", None), ("unpooled", 0)]
    assert sorted(judge_all(reader)) == [("7", "birch"), ("7", "cedar")]


def test_deepening_asks_for_no_judgment_twice(cast):
    reader = assessor(pooled(cast, depth=1), "reader", "7")
    assert sorted(judge_all(reader)) == [("7", "ash"), ("7", "cedar")]
    assert pool(cast, depth=3)["added"] == 3
    assert sorted(judge_all(reader)) == [("7", "birch"), ("7", "fir")]
