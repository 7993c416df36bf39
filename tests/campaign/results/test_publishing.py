import pytest

from tests.cast import RUN, api, pages, upload, work
from tests.publishing import API, FIRST, content, publish, score_two_teams, switch
from tracks.actions.runs import submit_run
from tracks.models import Publication, Score, Track


def test_a_visitor_sees_no_score_until_the_results_are_published(cast):
    Track.objects.update(listed=True)
    score_two_teams(cast)
    publish(cast, "organisers")
    for address in ("/tracks/trees/", "/tracks/trees/results/"):
        assert b"0.6667" not in content(pages().get(address))
    assert api().get(f"{API}results/").status_code == pages().get(FIRST).status_code == 404

    switch(cast, audience="public")
    for address in ("/tracks/trees/", "/tracks/trees/results/", FIRST):
        assert b"0.6667" in content(pages().get(address))
    rows = api().get(f"{API}results/").json()["results"]
    assert [(row["run"], row["team"]) for row in rows] == [("larkrun", "Larks"), ("owlrun", "Owls")]
    assert rows[0]["scores"] == {"AP": pytest.approx(2 / 3, abs=1e-15), "P@2": 0.5}


def test_publishing_refuses_a_half_made_result(cast):
    def refusal():
        response = api(cast.organiser).post(f"{API}publications/", {"audience": "public"})
        assert response.status_code == 409
        return response.json()["detail"]

    assert "no qrels" in refusal()
    score_two_teams(cast)
    submit_run(cast.who(cast.member), [upload(RUN)], name="third")
    assert "1 run is still being checked" in refusal()
    work()
    Score.objects.filter(run__name="third").delete()
    assert "1 run has no score" in refusal()
    assert not Publication.objects.exists()

    pages(cast.organiser).post("/tracks/trees/manage/publish/", {"step": "rescore"})
    work()
    assert publish(cast) == 1


def test_the_organiser_publishes_from_the_page(cast):
    score_two_teams(cast)
    organiser = pages(cast.organiser)
    assert b"0.6667" in content(organiser.get("/tracks/trees/manage/publish/"))
    assert organiser.post("/tracks/trees/manage/publish/", {"audience": "organisers"}).status_code == 302
    work()
    assert b"larkrun" in content(organiser.get("/tracks/trees/manage/publish/1/"))
    organiser.post("/tracks/trees/manage/publish/1/", {"audience": "public", "release_qrels": "on"})
    assert content(pages().get(f"{FIRST}files/qrels.txt")).startswith(b"7 0 ash 2\n")

    organiser.post("/tracks/trees/manage/publish/1/", {"step": "take_down"})
    assert pages().get(FIRST).status_code == pages(cast.member).get(FIRST).status_code == 404
    organiser.post("/tracks/trees/manage/publish/1/", {"step": "restore"})
    assert pages().get(FIRST).status_code == 200


def test_a_correction_says_what_changed_and_leaves_the_first_version_alone(cast):
    score_two_teams(cast)
    publish(cast, release_topics=True)
    before = api().get(f"{API}publications/1/results/").json()

    cast.submit(by=cast.organiser, name="added", team="Wrens")
    cast.add_qrels("7 0 ash 2\n8 0 elm 1\n")
    cast.track.topics.update(title="Reworded")
    cast.track.runs.update(description="Edited")
    assert publish(cast, "organisers") == publish(cast, note="Elm is relevant.") == 2

    assert api().get(f"{API}publications/1/results/").json() == before
    assert b"Pale bark" in content(pages().get(f"{FIRST}files/topics.txt"))
    assert b"corrected in version 2" in content(pages().get(FIRST))
    assert api().get(f"{API}results/").json()["results"][0]["scores"]["AP"] == 1
    about = content(pages().get("/tracks/trees/results/2/about/")).decode()
    for said in ("Elm is relevant.", "from version 1 to version 2", "scores of 2 runs changed", "Runs added: added."):
        assert said in about


def test_several_qrels_make_several_tables(cast):
    score_two_teams(cast)
    cast.add_qrels("7 0 birch 1\n8 0 elm 1\n", name="other")
    for body in ({}, {"qrels": "none"}):
        assert "main, other" in api(cast.organiser).post(f"{API}publications/", body).json()["fields"]["qrels"][0]
    publish(cast, qrels=["other", "main"])
    assert api().get(f"{API}results/").json()["results"][0]["run"] == "owlrun"
    assert api().get(f"{API}results/?qrels=main").json()["results"][0]["run"] == "larkrun"
    assert api().get(f"{API}results/?qrels=none").status_code == 404

    publish(cast, qrels="main")
    assert api().get(f"{API}results/?qrels=other").status_code == 404


def test_only_an_organiser_publishes(cast):
    score_two_teams(cast)
    publish(cast)
    for user, status in ((None, 401), (cast.member, 404)):
        assert api(user).post(f"{API}publications/", {"audience": "public"}).status_code == status
        assert api(user).patch(f"{API}publications/1/", {"release_runs": True}).status_code == status
        assert api(user).post(f"{API}publications/1/archive/").status_code == status
        assert api(user).get(f"{API}scores/").status_code == status


def test_an_organiser_is_warned_that_a_release_closes_an_open_track(cast):
    score_two_teams(cast)
    publish(cast, "organisers")

    def warned():
        addresses = "/tracks/trees/manage/publish/", "/tracks/trees/manage/publish/1/"
        return [b"still open for runs" in content(pages(cast.organiser).get(address)) for address in addresses]

    assert warned() == [True, True]
    switch(cast, audience="teams")
    assert warned() == [False, False]
