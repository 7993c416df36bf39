import csv
import io
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaign.results.exports import FILES
from campaign.results.plots import KINDS
from tests.cast import RUN, Cast, api, pages
from tests.publishing import API, EVERYTHING, FIRST, WEAK_RUN, content, ids, publish, score_two_teams, switch
from tracks.models import Run, Task, Track

PUBLISHED = f"{API}publications/1/"


def runs_on(response):
    return re.findall(r'<th scope="row">(?:<a [^>]*>)?([^<]*)', content(response).decode())


def test_the_table_sorts_and_filters_and_keeps_late_runs_apart(cast):
    score_two_teams(cast)
    cast.submit("7 Q0 ash 1 1 t\n8 Q0 oak 1 1 t\n", name="best", type="manual")
    cast.submit("7 Q0 ash 1 2 t\n7 Q0 cedar 2 1 t\n8 Q0 oak 1 1 t\n", by=cast.rival, name="afterwards")
    Run.objects.filter(name="afterwards").update(late=True)
    Run.objects.filter(name="owlrun").update(task=Task.objects.create(track=cast.track, slug="rerank", title="Rerank"))
    publish(cast)

    for query, expected in {
        "": ["best", "larkrun", "owlrun", "afterwards"],
        "reverse=1": ["owlrun", "larkrun", "best", "afterwards"],
        "sort=run&reverse=1": ["owlrun", "larkrun", "best", "afterwards"],
        "best=1": ["best", "owlrun", "afterwards"],
        "type=manual": ["best"],
        "task=rerank": ["owlrun"],
    }.items():
        assert runs_on(pages().get(f"{FIRST}?{query}")) == expected
        assert [row["run"] for row in api().get(f"{API}results/?{query}").json()["results"]] == expected
    best, *_, late = api().get(f"{API}results/").json()["results"]
    assert (best["ranks"]["AP"], best["top"], best["intervals"]["AP"]) == (1, ["AP", "P@2"], [0.5, 1])
    assert (late["scores"]["AP"], late["ranks"], late["top"]) == (1, {}, [])
    topics = api().get(f"{PUBLISHED}topics/?run={best['id']}").json()["results"]
    assert topics[0]["best"] == pytest.approx(5 / 6), "the late run's 1.0 is not the best of the field"
    assert content(pages().get(f"{FIRST}files/table.tex")).count(b"\\begin{table}") == 2


def test_a_run_is_read_topic_by_topic_and_against_another(cast):
    score_two_teams(cast)
    publish(cast)
    lark, owl = ids().values()
    assert b"0.8333" in content(pages().get(f"{FIRST}run/?run={lark}"))
    assert b"birch" not in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))

    def ranking():
        return api().get(f"{PUBLISHED}ranking/?run={owl}&topic=7").json()["results"]

    assert ranking()[2] == {"rank": 3, "recall": 0.5, "precision": 1 / 3, "interpolated": 1 / 3}
    switch(cast, release_runs=True)
    assert ranking()[0]["document"] == "birch" and "grade" not in ranking()[0]
    assert b"2 Relevant" not in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))
    switch(cast, release_qrels=True)
    assert [row["grade"] for row in ranking()] == [0, None, 2]
    assert b"2 Relevant" in content(pages().get(f"{FIRST}topic/?run={owl}&topic=7"))

    test = api().get(f"{PUBLISHED}comparison/?run={lark}&run={owl}").json()
    assert (test["difference"], test["wins"], test["p_randomisation"]) == (pytest.approx(7 / 12), 2, 0.5)
    assert test["verdict"].encode() in content(pages().get(f"{FIRST}compare/"))
    scores = content(pages().get(f"{FIRST}files/scores.txt?run={lark}")).decode().splitlines()
    assert {f"{'map':<22}\t7\t0.8333", f"{'P_2':<22}\tall\t0.5000", f"{'runid':<22}\tall\tlarkrun"} <= set(scores)


def test_names_stay_text_in_every_format(cast):
    cast.submit(by=cast.organiser, name="=1+1", team="<b>", description="<script>x</script>")
    cast.submit(WEAK_RUN, by=cast.organiser, name="<b>", team="a_b%")
    cast.submit(WEAK_RUN, by=cast.organiser, name="a_b%", team="=1+1")
    cast.add_qrels()
    publish(cast)
    first, visitor = ids()["=1+1"], pages()

    for page in ("", f"run/?run={first}", "compare/", "pairs/"):
        html = content(visitor.get(FIRST + page)).decode()
        assert "&lt;b&gt;" in html and "<script>x" not in html and html.count("<b>") == html.count("</b>")
    for name in ("table.csv", "pairs.csv"):
        cells = {
            cell
            for row in csv.reader(io.StringIO(content(visitor.get(f"{FIRST}files/{name}")).decode()))
            for cell in row
        }
        assert {"'=1+1", "<b>", "a_b%"} <= cells and "=1+1" not in cells
    latex = content(visitor.get(f"{FIRST}files/table.tex")).decode()
    assert r"a\_b\%" in latex and r"\textless{}b\textgreater{}" in latex and "a_b" not in latex
    svg = ElementTree.fromstring(content(visitor.get(f"{FIRST}plots/11-point.svg")))
    assert {"=1+1", "<b>", "a_b%"} <= set(svg.itertext())
    assert content(visitor.get(f"{FIRST}plots/11-point.pdf")).startswith(b"%PDF")


def test_a_cache_must_ask_again_and_never_gets_a_private_page(cast):
    score_two_teams(cast)
    publish(cast)
    for address in (FIRST, f"{FIRST}plots/means.svg"):
        first = pages().get(address)
        assert first["Cache-Control"] == "public, no-cache" and "Cookie" in first["Vary"] and not first.cookies
        again = {"If-None-Match": first["ETag"]}
        assert pages().get(address, headers=again).status_code == 304
        assert pages(cast.member).get(address)["Cache-Control"] == "private, no-store"
        for moved, back, status in (
            ({"anonymous": True}, {"anonymous": False}, 200),
            ({"taken_down": True}, {"taken_down": False}, 404),
            ({"audience": "participants"}, {"audience": "public"}, 404),
        ):
            switch(cast, **moved)
            answer = pages().get(address, headers=again)
            assert answer.status_code == status and b"larkrun" not in answer.content
            switch(cast, **back)


def test_more_runs_take_no_more_queries(cast):
    def queries(number):
        with CaptureQueriesContext(connection) as captured:
            content(pages().get(f"/tracks/trees/results/{number}/"))
            content(api().get(f"{API}results/"))
        return len(captured)

    score_two_teams(cast)
    few = queries(publish(cast))
    for number in range(6):
        cast.submit(RUN, by=cast.organiser, name="same", team=f"team {number}")
    assert queries(publish(cast)) == few


def test_a_strange_request_is_refused_and_never_breaks_a_page(cast):
    cast.submit()
    cast.add_qrels()
    publish(cast, **EVERYTHING)
    (run,) = ids().values()
    paths = [FIRST + page for page in ("", "run/", "topic/", "compare/", "pairs/", "trust/", "about/")]
    paths += [PUBLISHED + name for name in ("results/", "topics/", "ranking/", "comparison/", "trust/")]
    paths += [f"{FIRST}files/{name}" for name in [*FILES, "none"]]
    strange = ["measure=%00", "qrels=%00", "as=%00", "run=%00", f"run={run}&topic=%00&page={'9' * 30}&sort=x", "task=x"]
    for address in [f"{path}?{query}" for path in paths for query in strange] + [
        f"{FIRST}plots/{kind}.svg?task=x" for kind in KINDS
    ]:
        response = pages().get(address)
        assert response.status_code in (200, 404), address
        list(response)
    assert pages().get(f"/tracks/trees/results/{'9' * 30}/").status_code == 404
    assert pages().get(f"{FIRST}?measure=RR").status_code == 404


@pytest.mark.django_db
def test_a_classification_track_has_no_curves():
    cast = Cast(kind="classification", measures=["MicroF1", "MacroF1"])
    cast.submit("7 ash\n7 birch\n8 oak\n")
    cast.submit("7 fir\n8 oak\n", by=cast.rival, name="second")
    cast.add_qrels()
    publish(cast, **EVERYTHING)
    run = ids()["first"]
    assert api().get(f"{API}results/").json()["results"][0]["scores"]["MicroF1"] == pytest.approx(2 / 3)
    for page in ("", f"run/?run={run}", f"topic/?run={run}&topic=7", "compare/", "pairs/", "trust/"):
        assert b"11-point" not in content(pages().get(FIRST + page))
    assert pages().get(f"{FIRST}plots/11-point.svg").status_code == 404
    assert api().get(f"{PUBLISHED}ranking/?run={run}&topic=7").json()["count"] == 2


def test_a_leaderboard_is_live_for_participants_and_for_visitors_once_opened(cast):
    Track.objects.update(leaderboard=True, listed=True)
    score_two_teams(cast)
    assert runs_on(pages(cast.rival).get("/tracks/trees/results/")) == ["larkrun", "owlrun"]
    assert api(cast.rival).get(f"{API}results/").json()["results"][1]["ranks"] == {"AP": 2, "P@2": 2}
    assert b"0.6667" not in content(pages().get("/tracks/trees/"))
    assert api().get(f"{API}leaderboard/").status_code == api(cast.outsider).get(f"{API}results/").status_code == 404

    assert api(cast.member).put(f"{API}leaderboard/", {"public": True}).status_code == 404
    pages(cast.organiser).post("/tracks/trees/manage/publish/", {"step": "leaderboard", "public": "1"})
    assert b"0.6667" in content(pages().get("/tracks/trees/"))
    Run.objects.filter(name="larkrun").update(state="withdrawn")
    assert runs_on(pages().get("/tracks/trees/results/live/")) == ["owlrun"]


def test_runs_sent_after_a_publication_follow_its_audience_and_its_anonymity(cast):
    score_two_teams(cast)
    publish(cast, anonymous=True)
    cast.submit(by=cast.organiser, name="latecomer", team="Larks")
    assert api().get(f"{API}leaderboard/").status_code == 404, "the track has not been reopened"

    Track.objects.update(leaderboard=True)
    (row,) = api().get(f"{API}leaderboard/").json()["results"]
    assert row["late"] and row["run"] == "–" and re.fullmatch(r"T0[12]", row["team"])
    assert b"latecomer" not in content(pages(cast.rival).get(FIRST))
    assert b"latecomer" in content(pages(cast.member).get(FIRST))
    assert len(api().get(f"{API}results/").json()["results"]) == 2
    for moved in ({"audience": "teams"}, {"audience": "public", "taken_down": True}):
        switch(cast, **moved)
        assert api(cast.rival).get(f"{API}leaderboard/").status_code == 404
