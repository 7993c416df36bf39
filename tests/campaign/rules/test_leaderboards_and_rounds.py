from datetime import timedelta

import pytest
from django.utils import timezone

from tests.cast import QRELS, RUN, api, pages, upload, work
from tests.importing import Importer
from tests.publishing import publish
from tests.rules import BROKEN, TRACK, act, allow, change, left, patch, seen, send, verdict
from tracks.models import Score
from tracks.queries.runs import load_run

AP = (5 / 6 + 1 / 2) / 2


def test_a_score_comes_on_arrival_only_on_a_leaderboard(cast):
    cast.add_qrels()
    run = verdict(cast.member)
    assert (run["scores"], run["scoring"]) == (None, False)
    assert "0.6667" not in pages(cast.member).get(f"/runs/{run['id']}/").text
    change(cast, leaderboard=True)
    assert verdict(cast.rival)["scores"] == pytest.approx({"AP": AP, "P@2": 0.5})
    assert "0.6667" in pages(cast.rival).get("/tracks/trees/participate/runs/").text


def test_a_leaderboard_does_not_tell_which_topics_are_judged(cast):
    change(cast, leaderboard=True)
    cast.add_qrels("8 0 hidden-oak 1\n")
    for name, text in (("seven", "7 Q0 ash 1 1 t\n"), ("eight", "8 Q0 ash 1 1 t\n")):
        run = verdict(cast.member, name, text)
        assert Score.objects.get(run=run["id"]).warnings
        assert ([each["code"] for each in run["problems"]], run["scores"]) == (["missing-topics"], {"AP": 0, "P@2": 0})
        page = pages(cast.member).get(f"/runs/{run['id']}/").text
        assert page.count('class="notice') == 1
        assert "hidden-oak" not in page
    assert api(cast.member).get(f"{TRACK}rules/").json()["topics"] == ["7", "8"]


def test_a_leaderboards_allowance_returns_with_time_and_not_by_withdrawing(cast, monkeypatch):
    change(cast, leaderboard=True, deadline=None)
    allow(cast, 2)
    verdict(cast.member, content=BROKEN)
    first, start = verdict(cast.member), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(days=10))
    second = verdict(cast.member, "second", replaces=first["id"])
    act(cast.member, second, "withdraw")
    refusal = send(cast.member, "third")
    assert (refusal.status_code, str((start + timedelta(days=30)).year) in refusal.json()["detail"]) == (403, True)
    assert act(cast.member, second, "restore").status_code == 200
    assert send(cast.member, "third", replaces=second["id"]).status_code == 403
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(days=30, seconds=1))
    assert left(cast.member) == [1]


def test_a_published_track_reopens_with_late_runs_and_its_official_ones_fixed(cast):
    allow(cast, 1)
    official = verdict(cast.member)
    cast.add_qrels()
    assert api(cast.organiser).post(f"{TRACK}reopen/").status_code == 409
    publish(cast)
    assert "results are out" in send(cast.rival).json()["detail"]
    change(cast, deadline=timezone.now())
    assert api(cast.organiser).post(f"{TRACK}reopen/").json()["stage"] == "leaderboard"
    assert act(cast.member, official, "withdraw").status_code == 403
    assert send(cast.member, "new", replaces=official["id"]).status_code == 403
    late = verdict(cast.member, "new")
    assert (late["late"], late["scores"]["AP"]) == (True, pytest.approx(AP))
    assert seen(cast.member, official)["late"] is False
    assert api(cast.organiser).post(f"{TRACK}close/").json()["stage"] == "published"
    assert send(cast.rival).status_code == 403


def earlier_round(cast, slug, qrels="", **settings):
    organiser = api(cast.organiser)
    organiser.post("/api/v1/tracks/", {"campaign": "forest", "slug": slug, "title": slug, **settings})
    for kind, text in (("topics", "7\tBark\n8\tAcorns\n"), ("qrels", qrels)):
        if text:
            organiser.post(f"/api/v1/tracks/{slug}/{kind}/", {"file": upload(text)}, format="multipart")
            work()


def latest_means():
    means = Score.objects.latest("pk").means
    return means["AP"], means["P@2"]


def test_what_earlier_rounds_judged_is_removed_before_cut_offs_pooling_and_scoring(cast):
    run = cast.submit()
    cast.add_qrels()
    earlier_round(cast, "one", "8 0 elm 0\n8 0 fir 1\n8 0 oak -1\n")
    earlier_round(cast, "two", "7 0 birch 0\n7 0 oak 1\n", follows=["one"])
    change(cast, follows=["two"])
    assert latest_means() == (1, 0.75)
    api(cast.organiser).post(f"{TRACK}pools/", {"depth": 2})
    work()
    pooled = cast.track.topics.order_by("pool__document").values_list("pool__document", flat=True)
    assert list(pooled) == ["ash", "cedar", "oak"]
    assert len(load_run(run.copy, "")) == len(RUN.splitlines())
    assert api(cast.organiser).patch("/api/v1/tracks/one/", {"follows": ["trees"]}).status_code == 400
    assert patch(cast, follows=[]).status_code == 200
    cast.track.refresh_from_db()
    assert cast.track.removed_pairs == ""


def test_importing_qrels_that_repeat_an_earlier_round_is_warned_of(cast):
    earlier_round(cast, "one", "8 0 oak 1\n8 0 fir 0\n")
    change(cast, follows=["one"])
    importer = Importer(cast.organiser)
    assert importer.send("qrels", QRELS, preview=True)["problems"]["earlier-rounds"]["count"] == 1
    assert "earlier-rounds" not in importer.send("qrels", "7 0 oak 1\n8 0 elm 1\n", preview=True)["problems"]


def test_qrels_that_an_earlier_round_gets_later_are_removed_too(cast):
    earlier_round(cast, "one")
    change(cast, follows=["one"])
    cast.submit()
    cast.add_qrels(QRELS)
    assert latest_means() == (pytest.approx(AP), 0.5)
    file = upload("7 0 birch 0\n8 0 elm 1\n")
    api(cast.organiser).post("/api/v1/tracks/one/qrels/", {"file": file}, format="multipart")
    work()
    assert latest_means() == (1, 0.75)
