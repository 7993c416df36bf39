"""Asking for mail. `campaign.mail` words and sends it. Without a mail server, these do nothing."""

from collections.abc import Iterable
from enum import StrEnum

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils.translation import get_language

from tracks import jobs
from tracks.models import Entry, Invitation, Job, Team, Track, User


class Notice(StrEnum):
    """Each with the values that `notify` needs. They are ids and slugs, read through `access` when the mail is sent."""

    ENTRY_WAITING = "entry_waiting"
    """track, team"""
    ENTRY_DECIDED = "entry_decided"
    """track"""
    DEADLINE_EXTENDED = "deadline_extended"
    """track"""
    AGREEMENT_CHANGED = "agreement_changed"
    """campaign"""
    RUN_CHECKED = "run_checked"
    """run"""
    RESULTS_RELEASED = "results_released"
    """track"""
    PASSWORD_CHANGED = "password_changed"


def notify(users: Iterable[User], notice: Notice, **values: int | str) -> None:
    """A job for each person, so that one bad address holds up nobody else. Call it in the action's transaction."""
    if settings.SENDS_MAIL:
        for user in users:
            jobs.enqueue("send_notice", {"user_id": user.pk, "notice": notice, "values": values}, track=None)


def mail_link(link: Invitation) -> None:
    """The job makes the secret that it sends, so no secret ever stands in a job's row."""
    if settings.SENDS_MAIL and link.email:
        arguments = {"link_id": link.pk, "language": (link.user and link.user.language) or get_language()}
        jobs.enqueue("send_link", arguments, track=None, queue=Job.Queue.PROMPT)


def members_of(team: Team | int) -> QuerySet[User]:
    return User.objects.filter(memberships__team=team)


def participants_of(track: Track) -> QuerySet[User]:
    return User.objects.filter(memberships__team__in=track.entries.filter(state=Entry.State.APPROVED).values("team"))


def organisers_of(track: Track) -> QuerySet[User]:
    roles = track.campaign.organisers.filter(Q(track=None) | Q(track=track))
    return User.objects.filter(pk__in=roles.values("user"))
