import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaign.results import exports
from tests.cast import RUN, api, pages
from tests.publishing import API, EVERYTHING, FIRST, content, ids, publish, switch
from tracks.models import Run, Task, Track
from tracks.queries import topic_blocks

PUBLISHED = f"{API}publications/1/"


def runs_on(response):
    return re.findall(r'<th scope="row">(?:<a [^>]*>)?([^<]*)', content(response).decode())


def test_the_table_sorts_and_filters_and_keeps_late_runs_apart(scored):
    scored.submit("7 Q0 ash 1 1 t\n8 Q0 oak 1 1 t\n", name="best", type="manual")
    scored.submit("7 Q0 ash 1 2 t\n7 Q0 cedar 2 1 t\n8 Q0 oak 1 1 t\n", by=scored.rival, name="afterwards")
    Run.objects.filter(name="afterwards").update(late=True)
    Run.objects.filter(name="owlrun").update(
        task=Task.objects.create(track=scored.track, slug="rerank", title="Rerank")
    )
    publish(scored)

    for query, expected in {
        "": ["best", "larkrun", "owlrun", "afterwards"],
        "reverse=1": ["owlrun", "larkrun", "best", "afterwards"],
        "sort=run&reverse=1": ["owlrun", "larkrun", "best", "afterwards"],
        "best=1": ["best", "owlrun", "afterwards"],
        "type=manual": ["best"],
        "task=rerank": ["owlrun"],
        "find=+OWL": ["owlrun", "afterwards"],
    }.items():
        assert runs_on(pages().get(f"{FIRST}?{query}")) == expected
        assert [row["run"] for row in api().get(f"{API}results/?{query}").json()["results"]] == expected
    best, *_, late = api().get(f"{API}results/").json()["results"]
    assert (best["ranks"]["AP"], best["top"], best["intervals"]["AP"]) == (1, ["AP", "P@2"], [0.5, 1])
    assert (late["scores"]["AP"], late["ranks"], late["top"]) == (1, {}, [])
    topics = api().get(f"{PUBLISHED}topics/?run={best['id']}").json()["results"]
    assert topics[0]["best"] == pytest.approx(5 / 6), "the late run's 1.0 is not the best of the field"
    assert content(pages().get(f"{FIRST}files/table.tex")).count(b"\\begin{table}") == 2


def test_a_run_is_read_topic_by_topic_and_against_another(scored):
    publish(scored)
    lark, owl = ids().values()
    assert b"0.8333" in content(pages().get(f"{FIRST}run/?run={lark}"))
    assert b"birch" not in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))

    def found(text):
        return re.findall(r"topic=(\d)", content(pages().get(f"{FIRST}run/", {"run": lark, "find": text})).decode())

    title = scored.track.topics.get(name="8").title.upper()
    assert (found(""), found("7"), found(title)) == (["7", "8"], ["7"], []), "the titles are not released"
    switch(scored, release_topics=True)
    assert "8" in found(title)

    def ranking():
        return api().get(f"{PUBLISHED}ranking/?run={owl}&topic=7").json()["results"]

    assert ranking()[2] == {"rank": 3, "recall": 0.5, "precision": 1 / 3, "interpolated": 1 / 3}
    switch(scored, release_runs=True)
    assert ranking()[0]["document"] == "birch" and "grade" not in ranking()[0]
    assert b"2 Relevant" not in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))
    switch(scored, release_qrels=True)
    assert [row["grade"] for row in ranking()] == [0, None, 2]
    assert b"2 Relevant" in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))

    test = api().get(f"{PUBLISHED}comparison/?run={lark}&run={owl}").json()
    assert (test["difference"], test["wins"], test["p_randomisation"]) == (pytest.approx(7 / 12), 2, 0.5)
    assert test["verdict"].encode() in content(pages().get(f"{FIRST}compare/"))
    scores = content(pages().get(f"{FIRST}files/scores.txt?run={lark}")).decode().splitlines()
    assert {f"{'map':<22}\t7\t0.8333", f"{'P_2':<22}\tall\t0.5000", f"{'runid':<22}\tall\tlarkrun"} <= set(scores)


def test_a_cache_must_ask_again_and_never_gets_a_private_page(scored):
    publish(scored)
    for address in (FIRST, f"{FIRST}plots/means.svg"):
        first = pages().get(address)
        assert first["Cache-Control"] == "public, no-cache" and "Cookie" in first["Vary"] and not first.cookies
        again = {"If-None-Match": first["ETag"]}
        assert pages().get(address, headers=again).status_code == 304
        assert pages(scored.member).get(address)["Cache-Control"] == "private, no-store"
        for moved, back, status in (
            ({"anonymous": True}, {"anonymous": False}, 200),
            ({"taken_down": True}, {"taken_down": False}, 404),
            ({"audience": "participants"}, {"audience": "public"}, 404),
        ):
            switch(scored, **moved)
            answer = pages().get(address, headers=again)
            assert answer.status_code == status and b"larkrun" not in answer.content
            switch(scored, **back)


def test_more_runs_take_no_more_queries(scored):
    def queries(number):
        with CaptureQueriesContext(connection) as captured:
            content(pages().get(f"/tracks/trees/results/{number}/"))
            content(api().get(f"{API}results/"))
        return len(captured)

    few = queries(publish(scored))
    for number in range(6):
        scored.submit(RUN, by=scored.organiser, name="same", team=f"team {number}")
    assert queries(publish(scored)) == few


def test_a_leaderboard_is_live_for_participants_and_for_visitors_once_opened(scored):
    Track.objects.update(leaderboard=True, listed=True)
    assert runs_on(pages(scored.rival).get("/tracks/trees/results/")) == ["larkrun", "owlrun"]
    assert api(scored.rival).get(f"{API}results/").json()["results"][1]["ranks"] == {"AP": 2, "P@2": 2}
    assert b"0.6667" not in content(pages().get("/tracks/trees/"))
    assert api().get(f"{API}leaderboard/").status_code == api(scored.outsider).get(f"{API}results/").status_code == 404

    assert api(scored.member).put(f"{API}leaderboard/", {"public": True}).status_code == 404
    pages(scored.organiser).post("/tracks/trees/manage/publish/", {"step": "leaderboard", "public": "1"})
    assert b"0.6667" in content(pages().get("/tracks/trees/"))
    Run.objects.filter(name="larkrun").update(state="withdrawn")
    assert runs_on(pages().get("/tracks/trees/results/live/")) == ["owlrun"]


def test_a_leaderboard_keeps_its_other_qrels_to_the_organisers(scored):
    Track.objects.update(leaderboard=True)
    scored.add_qrels(name="held-out")
    assert api(scored.organiser).get(f"{API}leaderboard/?qrels=held-out").status_code == 200
    assert api(scored.rival).get(f"{API}leaderboard/?qrels=main").status_code == 200
    for address in (f"{API}leaderboard/", f"{API}results/", "/tracks/trees/results/live/"):
        assert pages(scored.rival).get(f"{address}?qrels=held-out").status_code == 404, address


def test_runs_sent_after_a_publication_follow_its_audience_and_its_anonymity(scored):
    publish(scored, anonymous=True)
    scored.submit(by=scored.organiser, name="latecomer", team="Larks")
    assert api().get(f"{API}leaderboard/").status_code == 404, "the track has not been reopened"

    Track.objects.update(leaderboard=True)
    (row,) = api().get(f"{API}leaderboard/").json()["results"]
    assert row["late"] and row["run"] == row["team"] == "–", (
        "an alias would tie the team to the time that it sent a run"
    )
    assert b"latecomer" not in content(pages(scored.rival).get(FIRST))
    assert b"latecomer" in content(pages(scored.member).get(FIRST))
    assert len(api().get(f"{API}results/").json()["results"]) == 2
    api(scored.member).post(f"{PUBLISHED}reveal/")
    assert api().get(f"{API}leaderboard/").json()["results"][0]["team"] == "Larks"
    for moved in ({"audience": "teams"}, {"audience": "public", "taken_down": True}):
        switch(scored, **moved)
        assert api(scored.rival).get(f"{API}leaderboard/").status_code == 404


def test_the_live_table_follows_every_change_to_a_run(scored):
    Track.objects.update(leaderboard=True)

    def shown():
        rows = api(scored.rival).get(f"{API}leaderboard/").json()["results"]
        return [(row["run"], row["team"], row["ranks"]["AP"], round(row["scores"]["AP"], 2)) for row in rows]

    assert shown() == [("larkrun", "Larks", 1, 0.67), ("owlrun", "Owls", 2, 0.08)]
    scored.submit("7 Q0 ash 1 2 t\n7 Q0 cedar 2 1 t\n8 Q0 oak 1 1 t\n", by=scored.rival, name="<b>")
    assert shown() == [("<b>", "Owls", 1, 1), ("larkrun", "Larks", 2, 0.67), ("owlrun", "Owls", 3, 0.08)]
    assert runs_on(pages(scored.rival).get("/tracks/trees/results/live/"))[0] == "&lt;b&gt;"
    Run.objects.filter(name="<b>").update(name="renamed", late=True)
    scored.campaign.teams.filter(name="Owls").update(name="Night")
    assert shown() == [("larkrun", "Larks", 1, 0.67), ("owlrun", "Night", 2, 0.08), ("renamed", "Night", 1, 1)]
    scored.add_qrels("7 0 birch 1\n8 0 elm 1\n")
    assert shown()[0] == ("owlrun", "Night", 1, 1)


def test_names_stay_text_in_every_table(scored):
    Run.objects.update(name='"><script>')
    scored.campaign.teams.filter(name="Owls").update(name="<script>")
    scored.track.topics.update(title="<script>" * 10)
    publish(scored, "participants", **EVERYTHING)
    for page in ("", "run/?run=T01-1", "topic/?run=T01-1&topic=7", "compare/", "pairs/"):
        text = content(pages(scored.member).get(FIRST + page))
        assert b"<script>" not in text and b"&lt;script&gt;" in text, page


def test_a_run_with_no_rival_is_not_marked(scored):
    Run.objects.filter(name="owlrun").update(state="withdrawn")
    publish(scored)
    for page in ("", "files/table.json", "files/table.tex", "trust/"):
        assert not re.search("†|dagger", content(pages().get(FIRST + page)).decode())


@pytest.mark.parametrize("rows", [1, 3])
def test_a_download_is_the_same_however_it_is_cut_into_blocks(scored, monkeypatch, rows):
    publish(scored, "participants", **EVERYTHING)

    def downloads():
        names = ("run.txt?run=T01-1", "run.txt?run=T02-1", "qrels.txt", "pairs.csv", "topics.txt")
        return [content(pages(scored.member).get(f"{FIRST}files/{name}")) for name in names]

    whole = downloads()
    for module, name in ((topic_blocks, "FIRST_ROWS"), (topic_blocks, "BLOCK_ROWS"), (exports, "ROWS_IN_A_CHUNK")):
        monkeypatch.setattr(module, name, rows)
    assert all(whole) and downloads() == whole
