from datetime import UTC, datetime

import pytest
from django.utils import timezone

from tests.cast import api, pages, person, upload, work
from tests.rules import TRACK, change, patch, send, verdict
from tracks.kinds import KINDS
from tracks.models import Organiser, Score, Track
from tracks.presets import PRESETS

SETTINGS = "/tracks/trees/manage/settings/"


def create(cast, **settings):
    return api(cast.organiser).post(
        "/api/v1/tracks/", {"campaign": "forest", "slug": "new", "title": "New", **settings}
    )


def scale(*values):
    return [{"value": value, "label": f"Grade {value}"} for value in values]


def as_shown(page):
    """What a browser would send if nothing were touched."""
    from lxml import html

    [form] = html.fromstring(page.text).xpath("//form[@class='settings']")
    return {name: value.lstrip("\n") for name, value in form.form_values() if "__prefix__" not in name}


def test_a_new_track_is_private_and_closed_with_the_usual_settings(cast):
    track = create(cast, measures=["AP", "P(rel=2)@10"]).json()
    assert [grade["value"] for grade in track["grades"]] == [0, 1, 2, 3]
    assert (track["relevant_from"], track["max_depth"], track["stage"]) == (1, 1000, "preparing")
    assert track["measures"] == ["AP", "P(rel=2)@10"]
    assert api(cast.member).get("/api/v1/tracks/new/").status_code == 404


@pytest.mark.parametrize("kind", KINDS)
def test_every_preset_suits_every_kind(cast, kind):
    for preset in PRESETS:
        assert create(cast, slug=preset, preset=preset, kind=kind).status_code == 201
    romip = Track.objects.get(slug="romip")
    assert (romip.pool_depth, romip.assessors_per_pair, romip.anonymous) == (50, 2, True)


def test_a_copy_takes_the_rules_but_not_the_year(cast):
    change(cast, relevant_from=2, listed=True, tasks=[{"slug": "main"}, {"slug": "rerank", "allowance": 5}])
    copy = create(cast, copy_of="trees", max_depth=7).json()
    assert (copy["relevant_from"], copy["measures"], copy["max_depth"]) == (2, ["AP", "P@2"], 7)
    assert [(task["slug"], task["allowance"]) for task in copy["tasks"]] == [("main", 3), ("rerank", 5)]
    assert (copy["deadline"], copy["listed"]) == (None, False)


@pytest.mark.parametrize("field", ["copy_of", "follows"])
def test_another_organisers_track_can_be_neither_copied_nor_followed(cast, field):
    change(cast, listed=True)
    stranger = api(person("stranger", may_organise=True))
    stranger.post("/api/v1/campaigns/", {"slug": "sea", "title": "Sea"})
    body = {"campaign": "sea", "slug": "fish", "title": "Fish", field: "trees" if field == "copy_of" else ["trees"]}
    assert field in stranger.post("/api/v1/tracks/", body).json()["fields"]
    assert Track.objects.count() == 1


@pytest.mark.parametrize(
    ("settings", "field", "says"),
    [
        ({"measures": ["nDGC@10"]}, "measures", "nDCG@10"),
        ({"measures": []}, "measures", "at least one"),
        ({"measures": ["AP(rel=4)"]}, "measures", "ends at 3"),
        ({"measures": ["ERR@20"], "grades": scale(0, 1, 5)}, "measures", "max_rel"),
        ({"kind": "unranked"}, "measures", "needs a ranking"),
        ({"grades": scale(1)}, "grades", "two grades"),
        ({"grades": scale(0, 1, 1)}, "grades", "twice"),
        ({"grades": scale(-1, 0, 1)}, "grades", "not judged"),
        ({"grades": scale(0, 1, 10**30)}, "grades", "1000"),
        ({"grades": scale(0, 2)}, "relevant_from", "of the scale"),
        ({"max_depth": 10**30}, "max_depth", "less than"),
        ({"opens_at": "2990-01-01T00:00Z"}, "deadline", "after the track opens"),
        ({"deadline": "9999-12-31T23:59Z"}, "deadline", "year"),
        ({"run_types": ["auto", "Auto"]}, "run_types", "twice"),
        ({"tasks": []}, "tasks", "from 1"),
        ({"follows": ["trees"]}, "follows", "itself"),
    ],
)
def test_settings_that_make_no_sense_are_refused_and_change_nothing(cast, settings, field, says):
    before = api(cast.organiser).get(TRACK).json()
    response = patch(cast, title="Changed", **settings)
    assert response.status_code == 400
    assert says in response.json()["fields"][field][0]
    assert api(cast.organiser).get(TRACK).json() == before


def test_a_scale_keeps_the_grades_that_qrels_and_judgments_use(cast):
    import polars as pl

    from tracks.actions.assessors import add_assessor
    from tracks.actions.judgments import append_judgments

    change(cast, grades=scale(0, 1, 2, 3, 4))
    cast.add_qrels()
    assessor = add_assessor(cast.who(cast.organiser), name="File", kind="import")
    append_judgments(assessor, pl.DataFrame({"topic": ["7"], "document": ["yew"], "grade": [3]}))
    assert "grade 2" in patch(cast, grades=scale(0, 1, 3)).json()["detail"]
    assert "grade 3" in patch(cast, grades=scale(0, 1, 2)).json()["detail"]
    change(cast, grades=scale(3, 2, 1, 0, -2))
    assert cast.track.grade_values == [-2, 0, 1, 2, 3]


@pytest.mark.parametrize("measure", ["alpha_nDCG@10", "AP(rel=3)"])
def test_a_measure_must_suit_the_qrels_in_force(cast, measure):
    cast.add_qrels()
    assert "qrels" in patch(cast, measures=[measure]).json()["fields"]["measures"][0]


def test_the_kind_and_a_task_stay_once_they_have_runs(cast):
    verdict(cast.member)
    assert patch(cast, kind="unranked", measures=["SetF"]).status_code == 409
    assert patch(cast, tasks=[{"slug": "other"}]).status_code == 409


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("unranked", {"SetP": (1 / 3 + 1) / 2, "SetR": 3 / 4, "SetF": (0.4 + 1) / 2}),
        ("classification", {"MicroP": 2 / 4, "MicroR": 2 / 3, "MacroP": (1 / 3 + 1) / 2, "MacroR": 3 / 4}),
    ],
)
def test_a_run_with_no_ranking_is_scored_as_its_kind_asks(cast, kind, expected):
    change(cast, kind=kind, measures=list(KINDS[kind].default_measures))
    cast.add_qrels()
    assert verdict(cast.member, content="7 ash\n7 birch\n7 yew\n8 oak\n")["problems"] == []
    means = Score.objects.get().means
    assert {name: means[name] for name in expected} == pytest.approx(expected)


def test_only_organisers_change_a_track_or_see_how_it_is_judged(cast):
    change(cast, guidelines="Secret hints")
    assert "Secret hints" not in api(cast.member).get(TRACK).text
    assert api(cast.member).patch(TRACK, {"title": "Ours"}).status_code == 404
    Organiser.objects.create(user=cast.outsider, campaign=cast.campaign, track=cast.track)
    assert api(cast.outsider).patch(TRACK, {"title": "Ours"}).json()["guidelines"] == "Secret hints"


def test_a_change_sent_as_a_form_leaves_the_other_settings_alone(cast):
    change(cast, listed=True, leaderboard=True)
    before = api(cast.organiser).get(TRACK).json()
    after = api(cast.organiser).patch(TRACK, {"title": "Shrubs"}, format="multipart").json()
    assert after == {**before, "title": "Shrubs"}


def test_the_status_page_leads_from_an_empty_track_to_its_pool(cast):
    organiser = pages(cast.organiser)
    made = organiser.post("/campaigns/forest/new-track/", {"title": "Moss", "slug": "moss", "start": "preset:trec-dl"})
    assert Track.objects.get(slug="moss").relevant_from == 2

    def step():
        code = api(cast.organiser).get("/api/v1/tracks/moss/status/").json()["next_step"]["code"]
        return code, organiser.get(made.url).text

    assert step()[0] == "import_topics"
    assert "no topics yet" in organiser.post(made.url, {"do": "open"}, follow=True).text
    api(cast.organiser).post("/api/v1/tracks/moss/topics/", {"file": upload("7\tBark\n")}, format="multipart")
    work()
    assert "Release topics and open now" in step()[1]
    organiser.post(made.url, {"do": "open"})
    assert step()[0] == "invite_teams"
    organiser.post("/tracks/moss/manage/runs/", {"file": upload("7 Q0 a 1 1 t\n"), "name": "bm25", "team": "Jays"})
    work()
    assert step()[0] == "close"
    organiser.post(made.url, {"do": "close"})
    code, page = step()
    assert (code, "Build the pool" in page) == ("build_pool", True)


def test_with_no_release_date_the_track_stays_closed_and_the_status_says_so(cast):
    change(cast, topics_released_at=None, opens_at=timezone.now())
    assert (send(cast.member).status_code, api(cast.member).get(f"{TRACK}rules/").status_code) == (403, 404)
    assert [note["code"] for note in api(cast.organiser).get(f"{TRACK}status/").json()["attention"]] == ["no_release"]


@pytest.mark.parametrize("section", ["general", "scoring", "runs", "judging", "mode"])
def test_saving_a_section_untouched_changes_nothing(cast, section):
    change(cast, questions=[{"key": "gpu", "text": "GPU?", "choices": ["Yes", "No"], "required": True}])
    change(cast, measures=["nDCG(gains={0:0,1:1,2:3})@10", "P@5"], description="One\n\nTwo")
    organiser, before = pages(cast.organiser), api(cast.organiser).get(TRACK).json()
    organiser.cookies["time_zone"] = "Asia/Kolkata"
    address = f"{SETTINGS}?section={section}"
    assert organiser.post(address, as_shown(organiser.get(address))).status_code == 302
    assert api(cast.organiser).get(TRACK).json() == before


def test_a_typed_date_is_read_in_the_zone_that_the_form_showed(cast):
    organiser = pages(cast.organiser)
    form = {**as_shown(organiser.get(SETTINGS)), "deadline": "2900-06-01T12:00"}
    released = cast.track.topics_released_at
    organiser.cookies["time_zone"] = "Asia/Tokyo"
    for zone, hour in ((form["zone"], 12), ("Asia/Tokyo", 3)):
        organiser.post(SETTINGS, {**form, "zone": zone})
        cast.track.refresh_from_db()
        assert cast.track.deadline == datetime(2900, 6, 1, hour, tzinfo=UTC)
        assert (cast.track.topics_released_at == released) == (zone == "UTC")
    assert "1 June 2900, 12:00 JST" in organiser.get("/tracks/trees/").text


def test_grades_are_added_and_removed_on_the_page(cast):
    organiser, address = pages(cast.organiser), f"{SETTINGS}?section=scoring"
    form = {**as_shown(organiser.get(address)), "grades-3-DELETE": "on", "grades-4-value": -2}
    assert "This field is required" in organiser.post(address, form).text
    organiser.post(address, {**form, "grades-4-label": "Junk", "measures": "RR; P.5,10"})
    cast.track.refresh_from_db()
    assert (cast.track.grade_values, cast.track.measures) == ([-2, 0, 1, 2], ["RR", "P_5", "P_10"])
