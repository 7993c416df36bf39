import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from tests.cast import Cast, api, pages, person
from tests.people import PASSWORD, bearer, link_in, newcomer, sign_in, signed_in, with_password
from tracks.actions import invitations, links
from tracks.actions.tokens import create_token
from tracks.models import Assessor, AuditEntry, Invitation, Organiser, Track, User


def team_link(cast, by=None):
    return link_in(api(by or cast.member).post(f"/api/v1/teams/{cast.team.pk}/invitations/").text)


def accept(user, link):
    return api(user).post("/api/v1/links/accept/", {"link": link}).status_code


def test_the_first_link_makes_the_operator_who_invites_a_campaign_organiser(db):
    stale, secret, operator = links.issue_first_account_link(), links.issue_first_account_link(), pages()
    assert operator.post(f"/link/{stale}/", newcomer("operator")).status_code == 404
    assert operator.post(f"/link/{secret}/", newcomer("operator")).url == "/new-campaign/"
    assert links.issue_first_account_link() is None

    organiser = pages(person("organiser"))
    assert organiser.get("/new-campaign/").status_code == 403
    assert organiser.post("/site/people/").status_code == 404
    organiser.post(link_in(operator.post("/site/people/").text))
    assert "New track" in organiser.post("/new-campaign/", {"title": "Fen", "slug": "fen"}, follow=True).text
    assert operator.get("/campaigns/fen/").status_code == 404
    log = operator.get("/site/log/").text
    assert "Accepted an invitation" in log and "Fen" not in log


def test_looking_at_a_link_spends_nothing_and_passes_its_secret_nowhere(cast):
    for link in (team_link(cast), f"/link/{links.issue_sign_in_link(cast.member)}/"):
        secret, client = link.split("/")[2], pages()
        for page in (client.get(link), pages(cast.outsider).get(link), client.head(link)):
            assert page.status_code == 200 and page["Referrer-Policy"] == "strict-origin"
            assert not [part for part in page.text.split('href="')[1:] if secret in part.split('"')[0]]
        assert not signed_in(client)
        assert secret not in str([*Invitation.objects.values(), *AuditEntry.objects.values()])
        client.post(link, newcomer("joiner"))
        assert signed_in(client)
        assert "no longer works" in pages().post(link, newcomer("second")).text
    assert cast.team.memberships.count() == 2


def test_the_log_hides_a_links_secret():
    handler = next(one for one in logging.getLogger().handlers if type(one) is logging.StreamHandler)
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/link/0a1b2c/",)})
    handler.filter(record)
    assert "/link/" in handler.format(record) and "0a1b2c" not in handler.format(record)


def test_a_person_signs_in_and_accepts_on_the_links_page(cast):
    link, user = team_link(cast), with_password("joiner")
    form = {"do": "sign_in", "login": user.email}
    assert "not correct" in pages().post(link, form | {"password": "wrong"}).text
    assert pages().post(link, form | {"password": PASSWORD}).status_code == 302
    assert cast.who(user).team == cast.team


def test_a_refused_link_stays_good_and_an_expired_or_cancelled_one_does_not(cast):
    link, cancelled = team_link(cast), team_link(cast)
    assert "in a team of this campaign already" in pages(cast.rival).post(link).text
    cancel = f"/api/v1/invitations/{Invitation.objects.latest('pk').pk}/"
    assert [api(user).delete(cancel).status_code for user in (cast.rival, cast.member)] == [404, 204]
    assert accept(cast.outsider, cancelled) == 404
    token = api().post("/api/v1/links/sign-up/", newcomer("joiner") | {"link": link}).json()["token"]
    assert pages().get("/api/v1/tracks/trees/registration/", **bearer(token)).json()["team"]["name"] == "Larks"
    expired = team_link(cast)
    Invitation.objects.update(expires_at=timezone.now())
    assert accept(cast.outsider, expired) == 404


def test_a_link_does_only_what_it_was_made_for(cast):
    sign_in_link = links.issue_sign_in_link(cast.member)
    for link in (team_link(cast), sign_in_link):
        assert api().post("/api/v1/links/reset/", {"link": link, "password": PASSWORD}).status_code == 404
    assert accept(cast.outsider, sign_in_link) == 404


@pytest.mark.django_db(transaction=True)
def test_of_six_people_who_bring_one_link_at_once_one_gets_in():
    cast = Cast()
    link = team_link(cast)

    def bring(user):
        try:
            return accept(user, link)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(bring, [person(f"joiner{number}") for number in range(6)])) == [200] + [404] * 5
    assert cast.team.memberships.count() == 2


def test_whoever_is_removed_cannot_come_back_by_a_link_that_they_kept(cast):
    assert accept(cast.outsider, team_link(cast)) == 200
    kept = team_link(cast, cast.outsider)
    pages(cast.member).post(f"/teams/{cast.team.pk}/members/{cast.outsider.pk}/remove/")
    assert accept(cast.outsider, kept) == 404

    campaign = "/api/v1/campaigns/forest/"
    assert api(cast.organiser).delete(f"{campaign}organisers/{Organiser.objects.get().pk}/").status_code == 409
    assert accept(cast.outsider, link_in(pages(cast.organiser).post("/campaigns/forest/organisers/").text)) == 200
    kept = link_in(api(cast.outsider).post(f"{campaign}invitations/").text)
    pages(cast.organiser).post(f"/campaigns/forest/organisers/{cast.outsider.organising.get().pk}/remove/")
    assert accept(cast.outsider, kept) == 404 and not cast.outsider.organising.exists()


def test_a_tracks_organiser_reaches_neither_the_campaign_nor_into_a_team(cast):
    Track.objects.create(campaign=cast.campaign, slug="shrubs", title="Shrubs")
    accept(cast.outsider, invitations.invite_organiser(cast.who(cast.organiser), track="trees"))
    client = api(cast.outsider)
    assert client.get("/api/v1/tracks/trees/log/").status_code == 200
    for address in ("tracks/shrubs/log/", "campaigns/forest/log/", "campaigns/forest/organisers/", "site/log/"):
        assert client.get(f"/api/v1/{address}").status_code == 404
    assert client.post("/api/v1/campaigns/forest/invitations/").status_code == 404
    assert client.post(f"/api/v1/teams/{cast.team.pk}/invitations/").status_code == 403

    team = client.post("/api/v1/tracks/trees/teams/", {"name": "Wrens"}).json()["team"]["id"]
    first, spare = (link_in(client.post(f"/api/v1/teams/{team}/invitations/").text) for _ in range(2))
    assert (accept(person("wren"), first), accept(cast.outsider, spare)) == (200, 404)

    team = client.post("/api/v1/tracks/trees/teams/", {"name": "Jays"}).json()["team"]["id"]
    kept = link_in(client.post(f"/api/v1/teams/{team}/invitations/").text)
    assert api(cast.organiser).post("/api/v1/tracks/shrubs/teams/", {"name": "Jays"}).status_code == 201
    assert accept(cast.outsider, kept) == 409


def test_an_erased_assessor_and_member_is_named_nowhere_and_their_runs_stay(cast):
    user = with_password("leaver")
    assessor = Assessor.objects.create(track=cast.track, name="Leaver")
    assert accept(user, invitations.invite_assessor(cast.who(cast.organiser), assessor, email=user.email)) == 200
    assert cast.who(user).assessor == assessor
    accept(user, team_link(cast))
    run, token, session = cast.submit(by=user), create_token(user, name="laptop")[1], pages(user)
    log = pages(cast.organiser).get("/tracks/trees/manage/log/").text
    assert "Leaver" in log and "Submitted a run" in log

    assert api(user).post("/api/v1/account/erasure/", {"current_password": "wrong"}).status_code == 400
    pages(user).post("/account/", {"do": "erase", "current_password": PASSWORD})
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert "leaver" not in str(cursor.fetchall()).lower(), table
    assert f"Erased account {user.pk}" in pages(cast.organiser).get("/campaigns/forest/log/").text
    assert cast.track.runs.get(state="accepted") == run
    assert not signed_in(session) and not signed_in(sign_in("leaver")[0])
    assert pages().get("/api/v1/account/", **bearer(token)).status_code == 401
    assert api().post("/api/v1/account/sign-up/", newcomer("leaver")).status_code == 201


def test_the_last_organiser_or_operator_is_not_erased(cast):
    operator = person("operator", is_operator=True)
    for account in (cast.organiser, operator):
        assert api(operator).delete(f"/api/v1/site/accounts/{account.pk}/").status_code == 409
    assert api(operator).delete(f"/api/v1/site/accounts/{cast.rival.pk}/").status_code == 204
    assert list(User.objects.filter(is_active=False)) == [cast.rival]
