from collections import Counter

import pytest

from evaluation.formats.topics import Topic
from tests.assessing import TRACK, assessor, judge_all, organise, pooled
from tests.cast import api
from tracks.actions.topics import store_topics
from tracks.models import Assignment, Judgment
from tracks.queries.assessors import competing_assessors


@pytest.fixture(autouse=True)
def _pool(cast):
    pooled(cast)


def assigned(cast):
    return api(cast.organiser).get(f"{TRACK}/assignments/").json()["results"]


def test_balancing_gives_each_topic_its_assessors_and_each_assessor_a_like_load(cast):
    sizes = {"a": 20, "b": 13, "c": 11, "d": 9}
    store_topics(cast.organiser, cast.track, [Topic(name, name, "", "", {}) for name in sizes])
    for name, size in sizes.items():
        organise(cast, "pools/documents/", topic=name, documents=[f"d{number}" for number in range(size)])
    for role in ("one", "two", "three"):
        assessor(cast, role)
    assert organise(cast, "assignments/", per_pair=2)["assigned"] == 12
    assert organise(cast, "assignments/", per_pair=2)["assigned"] == 0
    assert set(Counter(row["topic"] for row in assigned(cast)).values()) == {2}
    loads = [row["waiting"] for row in api(cast.organiser).get(f"{TRACK}/assessors/").json()["results"]]
    assert sum(loads) == 120
    assert max(loads) - min(loads) <= 3
    assert api(cast.organiser).post(f"{TRACK}/assignments/", {"per_pair": 4}).status_code == 409
    assert Assignment.objects.count() == 12


@pytest.mark.parametrize(("afresh", "asked"), [(False, 1), (True, 4)])
def test_a_successor_is_asked_only_the_rest_unless_starting_afresh(cast, afresh, asked):
    leaver, colleague = assessor(cast, "leaver", "7"), assessor(cast, "colleague", "7")
    judge_all(leaver, limit=3)
    successor = assessor(cast, "successor")
    organise(cast, "assignments/moves/", assessor="leaver", afresh=afresh)
    assert [len(judge_all(user)) for user in (leaver, successor, colleague)] == [0, asked, 4]
    assert Judgment.objects.count() == 7 + asked


def test_the_seat_of_one_who_left_passes_to_whoever_comes_next(cast):
    judge_all(assessor(cast, "leaver", "7"), limit=3)
    api(cast.organiser).delete(f"{TRACK}/assignments/{assigned(cast)[0]['id']}/")
    assert Counter(topic for topic, _ in judge_all(cast.organiser)) == {"7": 1, "8": 3}


def test_one_who_returns_beside_a_successor_leaves_every_pair_judged_twice(cast):
    leaver = assessor(cast, "leaver", "7")
    judge_all(leaver, limit=2)
    successor = assessor(cast, "successor")
    organise(cast, "assignments/moves/", assessor="leaver")
    organise(cast, "assignments/", assessor="leaver", topics=["7"])
    assert [len(judge_all(user)) for user in (leaver, successor)] == [2, 4]


def test_the_three_orders(cast):
    def order(name):
        return [
            document
            for _, document in judge_all(assessor(cast, f"reader{Assignment.objects.count()}", "7", order=name))
        ]

    assert order("id") == ["ash", "birch", "cedar", "fir"]
    assert set(order("likely")[:2]) == {"ash", "cedar"}
    assert order("shuffle") == order("shuffle") != order("id")


def test_everyone_judges_the_shared_sample_and_sees_no_more_of_its_topic(cast):
    owner, guests = assessor(cast, "owner", "7", "8"), [assessor(cast, role) for role in ("one", "two")]
    organise(cast, "assignments/shared/", topic_count=1, documents=2)
    first, second = map(judge_all, guests)
    everything = judge_all(owner)
    assert (first, len(first), len(everything)) == (second, 2, 7)
    topic, other = next(pair for pair in everything if pair[0] == first[0][0] and pair not in first)
    assert api(guests[0]).get(f"{TRACK}/worklist/texts/", {"topic": topic, "document": other}).status_code == 404
    assert (
        api(guests[0]).post(f"{TRACK}/judgments/", {"topic": topic, "document": other, "grade": 0}).status_code == 400
    )


def test_assigning_a_competitor_is_pointed_out(cast):
    assessor(cast, "insider", user=cast.member)
    assert competing_assessors(cast.track) == []
    (warning,) = organise(cast, "assignments/", assessor="insider", topics=["7"])["warnings"]
    assert "Larks" in warning
    assert [(one.name, team.name) for one, team in competing_assessors(cast.track)] == [("insider", "Larks")]


def test_a_new_assessor_gets_a_link_and_only_organisers_assign(cast):
    added = organise(cast, "assessors/", name="Reader")
    assert "/link/" in added["link"]
    assert organise(cast, f"assessors/{added['id']}/link/")["link"] != added["link"]
    client = api(cast.organiser)
    for path, body in [
        ("assessors/", {"name": "Reader"}),
        ("assessors/", {}),
        ("assignments/", {"assessor": "Nobody"}),
        ("assignments/", {"topics": ["9"]}),
    ]:
        assert client.post(f"{TRACK}/{path}", body).status_code == 400
    assert api(assessor(cast, "other")).post(f"{TRACK}/assignments/", {"assessor": "other"}).status_code == 404
