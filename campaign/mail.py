"""The words of each mail, and the jobs that send it. A mail holds no score: it points to a page behind the gate."""

from collections.abc import Callable
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from campaign.links import link_address, offer
from tracks import jobs
from tracks.access import phases
from tracks.access.people import unused_links, visible_entry
from tracks.access.results import reading
from tracks.access.runs import visible_run
from tracks.access.standing import in_campaign, in_track
from tracks.actions.links import issue_mailed_secret
from tracks.actions.notices import Notice
from tracks.models import Entry, Invitation, Run, User
from tracks.refusals import Hidden, Refused

Words = tuple[str, list[str]]
"""A subject and paragraphs."""
TIME = "%Y-%m-%d %H:%M:%S UTC"


@jobs.handler("send_link", gettext_lazy("Mailing a link"))
def send_link(attempt: jobs.Attempt, link_id: int, language: str) -> None:
    link = unused_links().exclude(email="").filter(pk=link_id).first()
    if link is None:
        return
    with translation.override(language):
        paragraphs = [
            offer(link),
            link_address(issue_mailed_secret(link)),
            _("The link works once, until %(time)s. If you did not expect it, ignore this mail.")
            % {"time": link.expires_at.strftime(TIME)},
        ]
        subject = Invitation.Purpose(link.purpose).label if link.user_id else _("Invitation")
        _send(link.email, str(subject), paragraphs)


@jobs.handler("send_notice", gettext_lazy("Mailing a notice"))
def send_notice(attempt: jobs.Attempt, user_id: int, notice: str, values: dict[str, int | str]) -> None:
    """Whoever has since lost the right to know is told nothing."""
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None:
        return
    with translation.override(user.language or settings.LANGUAGE_CODE):
        try:
            subject, paragraphs = WORDS[Notice(notice)](user, **values)
        except Hidden:
            return
        _send(user.email, subject, paragraphs)


def _send(address: str, subject: str, paragraphs: list[str]) -> None:
    one_line = " ".join(subject.split())  # Users name teams and runs, and a line break would start another header.
    message = EmailMessage(
        f"[Runpool] {one_line}",
        "\n\n".join(paragraphs) + "\n",
        to=[address],
        headers={"Auto-Submitted": "auto-generated"},
    )
    try:
        message.send()
    except SMTPRecipientsRefused as error:
        raise Refused(_("The mail server refused the recipient's address.")) from error


def _page(name: str, *arguments: int | str) -> str:
    return f"{settings.SITE_URL}{reverse(name, args=arguments)}"


def _entry_waiting(user: User, track: str, team: int) -> Words:
    who = in_track(user, track)
    names = {"team": visible_entry(who, team).team, "track": who.track}
    return _("%(team)s asks to enter %(track)s") % names, [_("Approve or decline it:"), _page("manage_teams", track)]


def _entry_decided(user: User, track: str) -> Words:
    who = in_track(user, track)
    if who.entry is None:
        raise Hidden
    admitted = who.entry.state == Entry.State.APPROVED
    said = _("%(team)s is admitted to %(track)s") if admitted else _("%(team)s was declined for %(track)s")
    return said % {"team": who.team, "track": who.track}, [_("See what comes next:"), _page("participate", track)]


def _deadline_extended(user: User, track: str) -> Words:
    who = in_track(user, track)
    if who.entry is None or (deadline := phases.deadline_for(who.track, who.entry)) is None:
        raise Hidden
    said = _("Your team's deadline is now %(time)s.") % {"time": deadline.strftime(TIME)}
    return _("A new deadline in %(track)s") % {"track": who.track}, [said, _page("participate", track)]


def _agreement_changed(user: User, campaign: str) -> Words:
    who = in_campaign(user, campaign)
    said = _("Until one of its members signs, your team gets no topics and can send no runs.")
    return _("Sign the agreement of %(campaign)s") % {"campaign": who.campaign}, [said, _page("own_team", campaign)]


def _run_checked(user: User, run: int) -> Words:
    who, found = visible_run(user, run)
    said = {
        Run.State.REJECTED: _("%(run)s was rejected in %(track)s"),
        Run.State.FAILED: _("%(run)s could not be checked in %(track)s"),
    }.get(Run.State(found.state), _("%(run)s was accepted in %(track)s"))
    receipt = [
        _("Team: %(team)s") % {"team": found.team},
        _("Received: %(time)s") % {"time": found.received_at.strftime(TIME)},
        *(f"SHA-256: {file.sha256}  {file.name}" for file in found.files.all()),
    ]
    paragraphs = ["\n".join(receipt), _("The verdict in full:"), _page("submitted_run", found.pk)]
    return said % {"run": found, "track": who.track}, paragraphs


def _results_released(user: User, track: str) -> Words:
    who = in_track(user, track)
    reading(who)
    return _("Results of %(track)s") % {"track": who.track}, [
        _("New results are open to you:"),
        _page("results", track),
    ]


def _password_changed(user: User) -> Words:
    said = _("The password of your account was changed. If that was not you, reset it now:")
    return _("Your password was changed"), [said, _page("account_reset_password")]


WORDS: dict[Notice, Callable[..., Words]] = {
    Notice.ENTRY_WAITING: _entry_waiting,
    Notice.ENTRY_DECIDED: _entry_decided,
    Notice.DEADLINE_EXTENDED: _deadline_extended,
    Notice.AGREEMENT_CHANGED: _agreement_changed,
    Notice.RUN_CHECKED: _run_checked,
    Notice.RESULTS_RELEASED: _results_released,
    Notice.PASSWORD_CHANGED: _password_changed,
}
