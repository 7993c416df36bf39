import pytest

from tests.cast import api, pages, work
from tests.publishing import API, FIRST, content, publish, switch
from tracks.models import Track


def test_a_visitor_sees_no_score_until_the_results_are_published(scored):
    Track.objects.update(listed=True)
    publish(scored, "organisers")
    for address in ("/tracks/trees/", "/tracks/trees/results/"):
        assert b"0.6667" not in content(pages().get(address))
    assert api().get(f"{API}results/").status_code == pages().get(FIRST).status_code == 404

    switch(scored, audience="public")
    for address in ("/tracks/trees/", "/tracks/trees/results/", FIRST):
        assert b"0.6667" in content(pages().get(address))
    rows = api().get(f"{API}results/").json()["results"]
    assert [(row["run"], row["team"]) for row in rows] == [("larkrun", "Larks"), ("owlrun", "Owls")]
    assert rows[0]["scores"] == {"AP": pytest.approx(2 / 3, abs=1e-15), "P@2": 0.5}


def test_a_mistyped_switch_does_not_publish_the_teams_names(scored):
    organiser, body = api(scored.organiser), {"audience": "public", "anonymised": True}
    assert organiser.post(f"{API}publications/", body).status_code == 400
    publish(scored, "organisers")
    assert "anonymised" in organiser.patch(f"{API}publications/1/", body).json()["detail"]
    assert api().get(f"{API}results/").status_code == 404


def test_the_organiser_publishes_from_the_page(scored):
    organiser = pages(scored.organiser)
    assert b"0.6667" in content(organiser.get("/tracks/trees/manage/publish/"))
    assert organiser.post("/tracks/trees/manage/publish/", {"audience": "organisers"}).status_code == 302
    work()
    assert b"larkrun" in content(organiser.get("/tracks/trees/manage/publish/1/"))
    organiser.post("/tracks/trees/manage/publish/1/", {"audience": "public", "release_qrels": "on"})
    assert content(pages().get(f"{FIRST}files/qrels.txt")).startswith(b"7 0 ash 2\n")

    organiser.post("/tracks/trees/manage/publish/1/", {"step": "take_down"})
    assert pages().get(FIRST).status_code == pages(scored.member).get(FIRST).status_code == 404
    organiser.post("/tracks/trees/manage/publish/1/", {"step": "restore"})
    assert pages().get(FIRST).status_code == 200


def test_a_correction_says_what_changed_and_leaves_the_first_version_alone(scored):
    publish(scored, release_topics=True)
    before = api().get(f"{API}publications/1/results/").json()

    scored.submit(by=scored.organiser, name="added", team="Wrens")
    scored.add_qrels("7 0 ash 2\n8 0 elm 1\n")
    scored.track.topics.update(title="Reworded")
    scored.track.runs.update(description="Edited")
    assert publish(scored, "organisers") == publish(scored, note="Elm is relevant.") == 2

    assert api().get(f"{API}publications/1/results/").json() == before
    assert b"Pale bark" in content(pages().get(f"{FIRST}files/topics.txt"))
    assert b"corrected in version 2" in content(pages().get(FIRST))
    assert api().get(f"{API}results/").json()["results"][0]["scores"]["AP"] == 1
    about = content(pages().get("/tracks/trees/results/2/about/")).decode()
    for said in ("Elm is relevant.", "from version 1 to version 2", "scores of 2 runs changed", "Runs added: added."):
        assert said in about


def test_several_qrels_make_several_tables(scored):
    scored.add_qrels("7 0 birch 1\n8 0 elm 1\n", name="other")
    for body in ({}, {"qrels": "none"}):
        assert "main, other" in api(scored.organiser).post(f"{API}publications/", body).json()["fields"]["qrels"][0]
    publish(scored, qrels=["other", "main"])
    assert api().get(f"{API}results/").json()["results"][0]["run"] == "owlrun"
    assert api().get(f"{API}results/?qrels=main").json()["results"][0]["run"] == "larkrun"
    assert api().get(f"{API}results/?qrels=none").status_code == 404

    publish(scored, qrels="main")
    assert api().get(f"{API}results/?qrels=other").status_code == 404


def test_only_an_organiser_publishes(scored):
    publish(scored)
    for user, status in ((None, 401), (scored.member, 404)):
        assert api(user).post(f"{API}publications/", {"audience": "public"}).status_code == status
        assert api(user).patch(f"{API}publications/1/", {"release_runs": True}).status_code == status
        assert api(user).post(f"{API}publications/1/archive/").status_code == status
        assert api(user).get(f"{API}scores/").status_code == status


def test_an_organiser_is_warned_that_a_release_closes_an_open_track(scored):
    publish(scored, "organisers")

    def warned():
        addresses = "/tracks/trees/manage/publish/", "/tracks/trees/manage/publish/1/"
        return [b"still open for runs" in content(pages(scored.organiser).get(address)) for address in addresses]

    assert warned() == [True, True]
    switch(scored, audience="teams")
    assert warned() == [False, False]
