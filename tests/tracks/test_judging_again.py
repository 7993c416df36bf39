from tests.assessing import TRACK, judge, judge_all, organise
from tests.cast import api, pages
from tests.quality import exported, freeze, frozen, two_assessors
from tracks.actions.topics import change_topic


def test_a_reworded_topic_is_judged_again_when_the_organiser_says_so(cast):
    first, second = two_assessors(cast)
    organise(cast, "adjudications/", topic="7", document="ash", grade=3)
    assert api(cast.organiser).post(f"{TRACK}/assignments/again/", {"topics": ["7"]}).status_code == 409
    change_topic(cast.who(cast.organiser), "7", title="White bark")
    assert judge_all(first) == []
    judge(first, "7", "fir", 0)

    assert organise(cast, "assignments/again/", topics=["7"]) == {"waiting": 7}
    assert freeze(cast, rule="highest").json()["topics"] == {"unfinished": ["7"], "reworded": ["7"]}
    assert api(cast.organiser).get(f"{TRACK}/disagreements/", {"among": "adjudicated"}).json()["count"] == 0
    done, *left = api(first).get(f"{TRACK}/worklist/", {"topic": "7"}).json()["documents"]
    assert (done["document"], [entry["judgment"] for entry in left]) == ("fir", [None] * 3)
    # One that a browser was still holding from the earlier wording does not count.
    late = judge(first, "7", left[0]["document"], 0, supersedes=left[0]["supersedes"], key="late", topic_revision=1)
    assert late.status_code == 201
    assert [len(judge_all(user, lambda *_: 2)) for user in (first, second)] == [3, 4]
    assert frozen(cast, rule="highest").origin["kept"] == {}
    assert exported(cast).items() >= {"ash": 2, "birch": 2}.items()


def test_the_stopped_freeze_offers_it(cast):
    first, _ = two_assessors(cast)
    change_topic(cast.who(cast.organiser), "8", title="Cups")
    client, form = pages(cast.organiser), {"name": "main", "rule": "or", "assessors": ["first", "second"]}
    assert 'name="again" value="8"' in client.post("/tracks/trees/manage/qrels/freeze/", form).text
    assert (
        "6 judgments now wait" in client.post("/tracks/trees/manage/assessors/again/", {"again": "8"}, follow=True).text
    )
    assert len(judge_all(first)) == 3
