import hashlib
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.cast import RUN, api, pages, work
from tests.people import PASSWORD, link_in, newcomer, sign_in, signed_in
from tests.services import free_port, wait_for
from tests.sites import Site
from tracks.models import Job, Track, User


class Postbox:
    """What an SMTP server on loopback receives."""

    def __init__(self):
        self.letters, self.port = [], free_port()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def only(self, to):
        work()
        (letter,), self.letters = self.letters, []
        assert letter["To"] == f"{to}@example.org"
        return f"{letter['Subject']}\n{letter.get_content()}"


@pytest.fixture
def post(settings):
    box = Postbox()
    server = Controller(box, hostname="127.0.0.1", port=box.port, ready_timeout=30)
    server.start()
    settings.SENDS_MAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", box.port
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    yield box
    server.stop()


def test_without_a_mail_server_no_mail_is_queued(cast):
    cast.submit()
    assert not Job.objects.filter(kind__startswith="send").exists()


def test_confirming_an_address_takes_both_the_mail_and_the_account(cast, post):
    client = pages()
    client.post("/accounts/signup/", newcomer("joiner"))
    link = link_in(post.only("joiner"))
    assert link.split("/")[2] not in str(list(Job.objects.values()))
    pages().post(link, newcomer("another"))
    assert "for another account" in pages(cast.outsider).post(link).text
    assert not User.objects.filter(verified=True).exists()
    client.post(link)
    assert User.objects.get(verified=True).email == "joiner@example.org"


def test_a_password_is_reset_by_mail_and_strangers_learn_nothing(cast, post):
    for email in ("Member@example.org", "unknown@example.org"):
        assert "If an account has this address" in pages().post("/accounts/password/reset/", {"email": email}).text
    pages().post(link_in(post.only("member")), {"password": PASSWORD})
    assert "password was changed" in post.only("member")
    assert signed_in(sign_in("member")[0])
    again = [api().post("/api/v1/account/reset/", {"email": "member@example.org"}).status_code for _ in range(3)]
    assert again == [204, 204, 429]


@pytest.mark.parametrize("mailed", [True, False])
def test_only_the_mailed_copy_of_an_invitation_proves_the_address(cast, post, mailed):
    shown = api(cast.member).post(f"/api/v1/teams/{cast.team.pk}/invitations/", {"email": "joiner@example.org"}).text
    used, other = (link_in(post.only("joiner")), link_in(shown))[:: 1 if mailed else -1]
    pages().post(used, newcomer("joiner"))
    assert User.objects.get(email="joiner@example.org", memberships__team=cast.team).verified == mailed
    assert pages().get(other).status_code == 404


def test_a_team_hears_of_its_approval_its_run_and_the_results(cast, post):
    Track.objects.update(listed=True, title="Деревья\nBcc: other@example.org")
    entry = api(cast.outsider).post("/api/v1/tracks/trees/registration/", {"name": "Wrens"}).json()
    assert "Wrens asks to enter Деревья Bcc" in post.only("organiser")
    api(cast.organiser).patch(f"/api/v1/tracks/trees/teams/{entry['team']['id']}/", {"state": "approved"})
    assert "Wrens is admitted" in post.only("outsider")
    cast.submit(by=cast.outsider)
    receipt = post.only("outsider")
    assert "first was accepted" in receipt and hashlib.sha256(RUN.encode()).hexdigest() in receipt
    cast.submit("not a run\n", name="second")
    assert "second was rejected" in post.only("member")
    cast.add_qrels()
    assert api(cast.organiser).post("/api/v1/tracks/trees/publications/", {"audience": "teams"}).status_code == 202
    assert "/tracks/trees/results/" in post.only("outsider")


def test_mail_that_cannot_be_sent_fails_its_own_job_and_nothing_else(cast, post):
    User.objects.filter(pk=cast.member.pk).update(email="nobody@example.org")
    assert cast.submit().state == "accepted"
    assert "refused the recipient" in str(Job.objects.get(state="failed", kind="send_notice").problems)


def test_a_site_with_email_url_sends_through_its_worker_and_the_server_gives_reset_links(post, tmp_path):
    with Site(tmp_path, EMAIL_URL=f"smtp://127.0.0.1:{post.port}", EMAIL_FROM="desk@example.org") as site:
        anyone = site.api()
        anyone.do("account/sign-up/", json=newcomer("member"))
        (letter,) = wait_for(lambda: post.letters)
        assert letter["From"] == "desk@example.org" and f"{site.url}/link/" in letter.get_content()
        credentials = {"email": "member@example.org", "password": "rowan and willow"}
        anyone.do(
            "links/reset/", json={"link": site.run("reset", "member@example.org"), "password": credentials["password"]}
        )
        assert anyone.do("account/sign-in/", json=credentials)["token"]
