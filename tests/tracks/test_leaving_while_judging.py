from tests.assessing import TRACK, assessor, judge, judge_all, organise, pooled
from tests.cast import api, person
from tracks.models import Organiser


def test_the_topics_of_an_erased_assessor_go_to_a_successor(cast):
    pooled(cast)
    leaver, successor = assessor(cast, "leaver", "8"), assessor(cast, "successor")
    judge(leaver, "8", "oak")
    assert api(leaver).post("/api/v1/account/erasure/").status_code == 204

    assert organise(cast, "assignments/", topics=["8"])["assigned"] == 1
    assert sorted(judge_all(successor)) == [("8", "elm"), ("8", "yew")]


def test_a_removed_organiser_judges_no_more(cast):
    pooled(cast)
    deputy = person("deputy")
    roles = [Organiser.objects.create(user=deputy, campaign=cast.campaign, track=one) for one in (None, cast.track)]
    assert judge(deputy, "8", "oak").status_code == 201

    statuses = []
    for role in roles:
        assert api(cast.organiser).delete(f"/api/v1/campaigns/forest/organisers/{role.pk}/").status_code == 204
        statuses.append(api(deputy).get(f"{TRACK}/worklist/", {"topic": "8"}).status_code)
    assert statuses == [200, 404]
