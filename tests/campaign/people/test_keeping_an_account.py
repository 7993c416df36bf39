import pytest
from django.test import Client

from tests.cast import api, pages, person
from tests.people import PASSWORD, bearer, link_in, newcomer, sign_in, signed_in, with_password
from tracks.actions.passwords import issue_reset_link_from_server
from tracks.actions.tokens import create_token, issue_token_from_server
from tracks.models import Token, User
from tracks.refusals import Forbidden

pytestmark = pytest.mark.django_db


def test_signing_up_signs_in_gives_no_role_and_leads_back():
    client = pages()
    assert "/accounts/signup/?next=%2Faccount%2F" in client.get("/accounts/login/?next=/account/").text
    answer = client.post("/accounts/signup/?next=/account/", newcomer("member") | {"email": " Member@Example.org"})
    assert answer.url == "/account/" and signed_in(client)
    user = User.objects.get(email="member@example.org")
    assert not (user.verified or user.may_organise or user.is_operator)
    client.post("/accounts/logout/")
    assert not signed_in(client)
    assert signed_in(sign_in("MEMBER")[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"password": "password"}, "too common"), ({"email": "TAKEN@example.org"}, "has this address already")],
)
def test_signing_up_is_refused_with_the_reason(change, message):
    person("taken")
    assert message in pages().post("/accounts/signup/", newcomer("member") | change).text
    assert User.objects.count() == 1


@pytest.mark.parametrize(
    "elsewhere", ["https://example.org/", "//example.org/", "http://localhost:9/", "/\\example.org"]
)
def test_nobody_is_sent_on_to_another_site(elsewhere):
    assert pages().post("/accounts/signup/", newcomer("member") | {"next": elsewhere}).url == "/"
    credentials = {"login": "member@example.org", "password": PASSWORD}
    assert pages().post("/accounts/login/", credentials | {"next": elsewhere}).url == "/"
    assert pages().post("/language/", {"language": "ru", "next": elsewhere}).url == "/"


def test_five_wrong_passwords_stop_the_right_one_too():
    with_password("member")
    for _ in range(5):
        assert "not correct" in sign_in("member", "wrong")[1].text
    client, answer = sign_in("member")
    assert "Too many failed" in answer.text and not signed_in(client)


def test_sign_ups_from_one_address_are_limited():
    answers = [pages().post("/accounts/signup/", newcomer(f"member{number}")) for number in range(21)]
    assert [answer.status_code for answer in answers] == [302] * 20 + [429]
    assert answers[-1]["Retry-After"] == "60"


def test_changing_the_password_takes_the_old_one_and_ends_other_sessions():
    user = with_password("member")
    here, elsewhere = pages(user), pages(user)
    change = {"do": "password", "password": "rowan and willow"}
    assert "not your current password" in here.post("/account/", change | {"current_password": "wrong"}).text
    assert here.post("/account/", change | {"current_password": PASSWORD}).status_code == 302
    assert signed_in(here) and not signed_in(elsewhere)
    assert signed_in(sign_in("member", "rowan and willow")[0])


def test_a_new_address_is_unverified_and_ends_links_to_the_old_one():
    user = with_password("member", verified=True)
    reset = issue_reset_link_from_server(user.email)
    pages(user).post("/account/", {"do": "address", "email": "Moved@example.org", "current_password": PASSWORD})
    assert pages().get(f"/link/{reset}/").status_code == 404
    assert signed_in(sign_in("moved")[0]) and not signed_in(sign_in("member")[0])
    with pytest.raises(Forbidden):
        issue_token_from_server("moved@example.org", organiser=True)


def test_the_server_does_not_promote_whoever_signed_up_with_an_address():
    pages().post("/accounts/signup/", newcomer("organiser"))
    with pytest.raises(Forbidden):
        issue_token_from_server("Organiser@example.org", organiser=True)
    assert not User.objects.get().may_organise


def test_a_token_is_shown_once_kept_as_a_hash_and_revoked():
    user = person("member")
    client = pages(user)
    secret = client.post("/account/tokens/", {"name": "laptop"}).context["secret"]
    assert secret not in client.get("/account/tokens/").text + str(Token.objects.values().get())
    assert pages().get("/api/v1/campaigns/", **bearer(secret)).status_code == 200
    revoke = f"/account/tokens/{user.tokens.get().pk}/revoke/"
    assert pages(person("outsider")).post(revoke).status_code == 404
    client.post(revoke)
    assert pages().get("/api/v1/campaigns/", **bearer(secret)).status_code == 401


@pytest.mark.parametrize("token", ["", "a b", "\xff\xfe", "\0", "x" * 10_000])
def test_a_mangled_token_is_a_401(token):
    assert pages().get("/api/v1/campaigns/", **bearer(token)).status_code == 401


def test_without_mail_only_the_operator_gives_a_reset_link(cast):
    user, operator = with_password("forgetful", may_organise=True), person("operator", is_operator=True)
    old_session, token = pages(user), create_token(user, name="laptop")[1]
    answer = pages().post("/accounts/password/reset/", {"email": user.email})
    assert "Ask its operator" in answer.text and not user.links.exists()
    assert pages(cast.organiser).post(f"/site/people/{user.pk}/", {"do": "reset"}).status_code == 404

    link, client = link_in(pages(operator).post(f"/site/people/{user.pk}/", {"do": "reset"}).text), pages()
    assert "too short" in client.post(link, {"password": "ash"}).text
    assert client.post(link, {"password": "rowan and willow"}).status_code == 302
    assert signed_in(client) and not signed_in(old_session)
    assert pages().get("/api/v1/campaigns/", **bearer(token)).status_code == 401
    assert pages().post(link, {"password": "a second try"}).status_code == 404
    assert not User.objects.get(pk=user.pk).verified


def test_the_language_is_kept_in_the_browser_and_in_the_account():
    visitor = Client(enforce_csrf_checks=True)
    assert "csrftoken" not in visitor.get("/").cookies
    assert visitor.post("/language/", {"language": "ru", "next": "/?page=1"}).url == "/?page=1"
    assert '<html lang="ru">' in visitor.get("/").text
    user = person("member")
    pages(user).post("/language/", {"language": "ru"})
    assert '<html lang="ru">' in pages(user).get("/").text
    assert api(user).get("/api/v1/campaigns/")["Content-Language"] == "en"


def test_a_form_without_its_token_changes_nothing_and_says_what_to_do():
    client = Client(enforce_csrf_checks=True)
    client.force_login(person("member"))
    for address in ("/account/", "/language/"):
        answer = client.post(address, {"do": "profile", "name": "Changed", "language": "ru"})
        assert answer.status_code == 403 and "reload the page" in answer.text
    assert User.objects.values_list("name", "language").get() == ("Member", "")
