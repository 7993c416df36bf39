from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.cast import RUN, Cast, api, pages, person, upload
from tests.people import link_in, newcomer
from tracks.actions.campaigns import update_campaign
from tracks.actions.teams import agreement_version
from tracks.models import Entry, Organiser, Team, Track

JOIN = "/tracks/trees/participate/"
TRACK = "/api/v1/tracks/trees/"


@pytest.fixture
def cast(db):
    return Cast(listed=True)


def gets_data(user):
    """Whether the user gets topics and may submit. The two go together."""
    topics = api(user).get(f"{TRACK}topics/").status_code
    name = f"run{Team.objects.get(memberships__user=user).runs.count()}"
    run = api(user).post(f"{TRACK}runs/", {"file": upload(RUN), "name": name}, format="multipart").status_code
    assert (topics, run) in [(200, 202), (404, 403)]
    return topics == 200


def test_a_team_registers_signs_and_is_approved_on_the_pages(cast):
    campaign = update_campaign(cast.who(cast.organiser), agreement="Keep the *data* to yourselves.")
    assert "Make an account" in pages().get(JOIN).text
    client = pages(cast.outsider)
    assert "has a team of this name" in client.post(JOIN, {"do": "register", "name": " Larks "}).text
    page = client.post(JOIN, {"do": "register", "name": "Wrens"}, follow=True).text
    assert "Waiting for approval" in page and "<em>data</em>" in page
    assert "Approve or decline 1 team" in pages(cast.organiser).get("/").text

    team = Team.objects.get(name="Wrens")
    pages(cast.organiser).post(f"/tracks/trees/manage/teams/{team.pk}/decision/", {"state": "approved"})
    assert not gets_data(cast.outsider)
    assert "Sign the agreement for Wrens" in client.get("/").text
    signature = {"do": "sign", "version": agreement_version(campaign)}
    assert "required" in client.post(JOIN, signature).text
    client.post(JOIN, signature | {"accepted": "on"})
    assert gets_data(cast.outsider)
    assert client.get(JOIN).url == "/tracks/trees/participate/runs/"
    assert "Submit runs by" in client.get("/").text


def test_a_team_registers_and_is_approved_then_declined_through_the_api(cast):
    assert api(cast.outsider).post(f"{TRACK}registration/").json()["fields"].keys() == {"name"}
    first, repeat = (api(cast.outsider).post(f"{TRACK}registration/", {"name": "Wrens"}).json() for _ in range(2))
    assert first == repeat and first["state"] == "pending" and not gets_data(cast.outsider)
    entry = f"{TRACK}teams/{first['team']['id']}/"
    assert api(cast.outsider).patch(entry, {"state": "approved"}).status_code == 404
    api(cast.organiser).patch(entry, {"state": "approved"})
    assert gets_data(cast.outsider)
    api(cast.organiser).patch(entry, {"state": "declined"})
    Track.objects.update(registration_open=True)
    assert api(cast.outsider).post(f"{TRACK}registration/").json()["state"] == "declined"
    assert not gets_data(cast.outsider)
    assert cast.track.runs.count() == 1


def test_open_registration_admits_at_once_until_the_deadline(cast):
    Track.objects.update(registration_open=True)
    assert api(cast.outsider).post(f"{TRACK}registration/", {"name": "Wrens"}).json()["state"] == "approved"
    Track.objects.update(deadline=timezone.now())
    assert api(person("latecomer")).post(f"{TRACK}registration/", {"name": "Jays"}).json()["state"] == "pending"


def test_a_person_is_in_one_team_of_a_campaign(cast):
    assert api(cast.member).post("/api/v1/campaigns/forest/teams/", {"name": "Second"}).status_code == 400
    assert api(cast.member).post(f"{TRACK}registration/", {"name": "Second"}).status_code == 400
    assert not Team.objects.filter(name="Second").exists()


def test_a_private_track_is_entered_by_the_organisers_link(cast):
    Track.objects.update(listed=False)
    assert api(cast.outsider).post(f"{TRACK}registration/", {"name": "Wrens"}).status_code == 404
    link = link_in(pages(cast.organiser).post("/tracks/trees/manage/teams/", {"name": "Wrens"}).text)
    assert pages().post(link, newcomer("wren")).url == JOIN
    assert gets_data(Team.objects.get(name="Wrens").memberships.get().user)


def test_a_signature_is_for_the_text_that_was_read(cast):
    organiser, campaign = api(cast.organiser), "/api/v1/campaigns/forest/"
    read = organiser.patch(campaign, {"agreement": "First\ntext"}).json()["agreement_version"]
    assert organiser.patch(campaign, {"agreement": "First\r\ntext\r\n"}).json()["agreement_version"] == read
    current = organiser.patch(campaign, {"agreement": "Second text"}).json()["agreement_version"]
    signature = f"/api/v1/teams/{cast.team.pk}/signature/"
    assert api(cast.member).post(signature, {"version": read}).status_code == 409
    page = pages(cast.member).post(JOIN, {"do": "sign", "accepted": "on", "version": read}).text
    assert "changed while you were reading" in page and current in page and "checked" not in page
    assert organiser.post(signature).status_code == 403
    assert api(cast.member).post(signature, {"version": current}).json()["signed_agreement"] == "Second text"

    organiser.patch(campaign, {"agreement": "Second text, mended"})
    assert gets_data(cast.member)
    assert "Signed an earlier text" in pages(cast.organiser).get("/tracks/trees/manage/teams/").text
    pages(cast.organiser).post("/campaigns/forest/settings/", {"title": "F", "agreement": "Third", "sign_again": "on"})
    assert not gets_data(cast.member)


def test_an_extension_is_for_one_team(cast):
    deadline = timezone.now() - timedelta(hours=1)
    Track.objects.update(deadline=deadline)
    until = (deadline + timedelta(days=2)).replace(second=0, microsecond=0)
    form = {"extended_deadline": f"{until - timedelta(hours=12):%Y-%m-%dT%H:%M}", "zone": "Etc/GMT+12"}
    pages(cast.organiser).post(f"/tracks/trees/manage/teams/{cast.team.pk}/extension/", form)
    assert Entry.objects.get(team=cast.team).extended_deadline == until

    def submits(user, name):
        return api(user).post(f"{TRACK}runs/", {"file": upload(RUN), "name": name}, format="multipart").status_code

    assert (submits(cast.member, "a"), submits(cast.rival, "a")) == (202, 403)
    entry = f"{TRACK}teams/{cast.team.pk}/"
    for wrong in ("2001-01-01T00:00Z", "9999-12-31T23:59Z", "soon"):
        assert api(cast.organiser).patch(entry, {"state": "declined", "extended_deadline": wrong}).status_code == 400
    assert api(cast.organiser).patch(entry, {"extended_deadline": None}).json()["state"] == "approved"
    assert submits(cast.member, "b") == 403


def test_members_and_addresses_are_seen_only_by_the_team_and_its_organisers(cast):
    other = Track.objects.create(campaign=cast.campaign, slug="shrubs", title="Shrubs")
    neighbour, operator = person("neighbour"), person("operator", is_operator=True)
    Organiser.objects.create(user=neighbour, campaign=cast.campaign, track=other)
    places = [f"/teams/{cast.team.pk}/", f"/api/v1/teams/{cast.team.pk}/", "/api/v1/campaigns/forest/teams/"]
    organisers_places = ["/campaigns/forest/teams/", "/tracks/trees/manage/teams/", f"{TRACK}teams/"]
    for address in places + organisers_places:
        assert cast.member.email in pages(cast.organiser).get(address).text
        assert (cast.member.email in pages(cast.member).get(address).text) == (address in places)
        for stranger in (None, cast.rival, cast.outsider, neighbour, operator):
            assert cast.member.email not in pages(stranger).get(address).text


def test_lists_take_the_same_number_of_queries_however_long(cast, django_assert_num_queries):
    client, counts = pages(cast.organiser), {}
    addresses = ["/", "/campaigns/forest/", "/campaigns/forest/teams/", "/tracks/trees/manage/teams/", f"{TRACK}teams/"]
    addresses += ["/campaigns/forest/log/", "/api/v1/campaigns/forest/log/", "/api/v1/campaigns/forest/teams/"]
    cast.submit()
    for address in addresses:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        counts[address] = len(queries)
    for number in range(3):
        cast.submit(by=cast.add_team(f"member{number}", f"Team {number}")[0])
        Track.objects.create(campaign=cast.campaign, slug=f"track{number}", title="Another")
    for address in addresses:
        with django_assert_num_queries(counts[address]):
            client.get(address)
