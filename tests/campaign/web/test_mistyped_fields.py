"""A mistyped field is refused, and the API takes back what it gave."""

import pytest

from tests.cast import RUN, Cast, api, pages, upload

pytestmark = pytest.mark.django_db
TRACK = "/api/v1/tracks/trees/"


@pytest.fixture
def cast():
    return Cast()


@pytest.mark.parametrize(
    ("body", "encoding", "typo"),
    [
        ({"title": "Bushes", "deadlin": "2040-01-01T00:00:00Z"}, "json", "deadlin"),
        ({"title": "Bushes", "deadlin": "2040-01-01T00:00:00Z"}, "multipart", "deadlin"),
        ({"title": "Bushes", "tasks": [{"slug": "main", "alowance": 9}]}, "json", "alowance"),
    ],
)
def test_a_mistyped_setting_changes_nothing(cast, body, encoding, typo):
    answer = api(cast.organiser).patch(TRACK, body, format=encoding)
    assert answer.status_code == 400
    assert f"no field “{typo}”" in answer.json()["detail"]
    cast.track.refresh_from_db()
    assert cast.track.title == "Trees"


def test_a_run_with_a_mistyped_field_is_not_taken_but_answers_in_a_form_are():
    cast = Cast(questions=[{"key": "model", "text": "Which model?"}])

    def send(fields):
        body = {"file": upload(RUN), "name": "first", **fields}
        return api(cast.member).post(TRACK + "runs/", body, format="multipart")

    assert send({"priorty": 1}).status_code == 400
    assert not cast.track.runs.exists()
    assert send({"answers.model": "BM25"}).json()["answers"] == {"model": "BM25"}


def test_what_was_read_can_be_sent_back_with_a_change(cast):
    client, run = api(cast.organiser), cast.submit()
    client.post(TRACK + "assessors/", {"name": "Second"})
    assessor = cast.track.assessors.get()

    def first_row(address):
        return client.get(address).json()["results"][0]

    for address, read, change in [
        (TRACK, None, {"title": "Bushes"}),
        ("/api/v1/campaigns/forest/", None, {"title": "Heath"}),
        ("/api/v1/account/", None, {"name": "Chair"}),
        (f"/api/v1/runs/{run.pk}/", None, {"name": "second"}),
        (f"/api/v1/teams/{cast.team.pk}/", None, {"name": "Wrens"}),
        (f"{TRACK}teams/{cast.team.pk}/", first_row(TRACK + "teams/"), {"state": "declined"}),
        (TRACK + "topics/", first_row(TRACK + "topics/"), {"title": "Dark bark"}),
        (f"{TRACK}assessors/{assessor.pk}/", first_row(TRACK + "assessors/"), {"on_duty": False}),
    ]:
        answer = client.patch(address, (read or client.get(address).json()) | change)
        assert answer.status_code == 200, (address, answer.json())
        assert answer.json().items() >= change.items()


def test_a_change_of_nothing_but_a_fixed_field_is_refused(cast):
    answer = api(cast.organiser).patch(TRACK, {"slug": "bushes"})
    assert (answer.status_code, answer.json()["detail"]) == (400, "The field “slug” cannot be changed.")


def test_an_item_comes_back_with_its_grade_but_not_with_a_typo(cast):
    client = api(cast.organiser)
    client.post(TRACK + "pools/documents/", {"topic": "7", "documents": ["ash"]})
    item = client.get(TRACK + "next/").json()
    assert client.post(TRACK + "judgments/", {**item, "grade": 1, "notes": "Unsure"}).status_code == 400
    assert client.post(TRACK + "judgments/", {**item, "grade": 1}).status_code == 201


def test_a_short_name_with_a_space_is_explained_in_plain_words(cast):
    page = pages(cast.organiser).post("/campaigns/forest/new-track/", {"title": "Moss", "slug": "moss 27"})
    assert "Use only Latin letters" in page.text
