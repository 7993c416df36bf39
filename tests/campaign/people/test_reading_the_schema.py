import pytest
from django.core.management import call_command

from campaign.urls import urlpatterns
from tests.cast import api, pages, person
from tests.people import newcomer

pytestmark = pytest.mark.django_db


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_anyone_reads_a_schema_that_describes_every_route():
    schema = api().get("/api/v1/schema/").json()
    assert len(schema["paths"]) == len([route for route in urlpatterns[0].url_patterns if route.name != "schema"])
    for operations in schema["paths"].values():
        assert all(operation["operationId"] and "4XX" in operation["responses"] for operation in operations.values())
    assert [one["name"] for one in schema["paths"]["/api/v1/campaigns/"]["get"]["parameters"]] == ["page", "page_size"]
    assert 'data-schema="/api/v1/schema/"' in pages().get("/api/docs/").text


def test_signing_in_through_the_api_is_limited_like_the_page():
    api().post("/api/v1/account/sign-up/", newcomer("member"))
    wrong = {"email": newcomer("member")["email"], "password": "wrong"}
    assert [api().post("/api/v1/account/sign-in/", wrong).status_code for _ in range(6)] == [400] * 5 + [429]


def test_odd_numbers_and_text_are_refused_without_a_server_error(cast):
    huge, organiser, operator = 10**30, api(cast.organiser), api(person("operator", is_operator=True))
    for address in (f"teams/{cast.team.pk}/members/{huge}/", f"invitations/{huge}/", f"account/tokens/{huge}/"):
        assert organiser.delete(f"/api/v1/{address}").status_code == 404
    assert organiser.patch(f"/api/v1/tracks/trees/teams/{huge}/").status_code == 404
    assert organiser.get("/api/v1/tracks/trees/log/?action=a%00").json()["count"] == 0
    assert operator.get("/api/v1/site/accounts/?search=none%00").json()["count"] == 0
    assert organiser.patch("/api/v1/account/", {"language": "xx"}).status_code == 400
    assert organiser.patch("/api/v1/campaigns/forest/", {"title": "\0"}).status_code == 400
