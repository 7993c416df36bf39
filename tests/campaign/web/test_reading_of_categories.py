"""A classification track speaks of categories, and judges whether a document belongs."""

import pytest
from django.utils import translation

from campaign.vocabulary import worded_for
from tests.cast import Cast, api, pages
from tests.publishing import publish

pytestmark = pytest.mark.django_db
TRACK = "/tracks/trees/"


def test_its_pages_say_category_and_leave_what_people_wrote_alone():
    cast = Cast(kind="classification", measures=["MicroF1"], description="One topic each.")
    front = pages(cast.member).get(TRACK).text
    assert "Most documents for a category" in front
    assert "One topic each." in front
    assert "1: Belongs" in front
    assert "The track has 2 categories." in pages(cast.organiser).get(f"{TRACK}manage/topics/").text
    assert "category 8 has no results" in pages(cast.member).get(f"/runs/{cast.submit('7 ash').pk}/").text
    russian = pages(cast.organiser).get(f"{TRACK}manage/topics/", headers={"Accept-Language": "ru"}).text
    assert "В дорожке 2 категории." in russian
    assert translation.gettext("Topics") in ("Topics", "Темы")


def test_its_front_page_goes_on_saying_so_below_the_results():
    cast = Cast(kind="classification", measures=["MicroF1"])
    cast.submit("7 ash\n8 oak\n")
    cast.add_qrels("7 0 ash 1\n8 0 elm 1\n")
    publish(cast)
    front = pages().get(TRACK).text
    assert "2 categories" in front
    assert "Most documents for a category" in front


def test_its_pool_offers_no_depth():
    cast = Cast(kind="classification", measures=["MicroF1"])
    cast.submit("7 ash\n8 oak\n")
    organiser = pages(cast.organiser)
    assert 'name="depth"' not in organiser.get(f"{TRACK}manage/pool/").text
    assert organiser.post(f"{TRACK}manage/pool/", {"do": "build", "method": "depth"}).status_code == 302


def test_a_scale_that_is_given_wins():
    cast = Cast(kind="classification", measures=["MicroF1"], preset="trec-adhoc")
    assert [grade["value"] for grade in api(cast.organiser).get(f"/api/v1{TRACK}").json()["grades"]] == [0, 1, 2]


def test_placeholders_and_what_a_file_must_spell_stay():
    message = "A topic (each topic) %(topic)s {topic} <topic> “topic” topics.txt subtopics. Topics' topic."
    with translation.override("en"), worded_for("classification"):
        assert translation.gettext(message) == (
            "A category (each category) %(topic)s {topic} <topic> “topic” topics.txt subtopics. Categories' category."
        )
    with translation.override("en"), worded_for("ranked"):
        assert translation.gettext(message) == message
