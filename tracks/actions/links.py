"""Issuing and spending single-use links. An address proves nothing until it is verified, so roles come from these."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from tracks import keys
from tracks.access.people import OpenedLink, unused_links
from tracks.actions import audit, notices
from tracks.models import Invitation, User
from tracks.refusals import Hidden, validate

Purpose = Invitation.Purpose
LIFETIME = timedelta(days=14)
RESET_LIFETIME = timedelta(days=1)


def issue_link(purpose: Purpose, *, email: str = "", **fields: Any) -> str:
    """The link's secret, which is shown once and not kept. Given an address, it is mailed too, if the site can."""
    secret = keys.new_secret()
    expires_at = timezone.now() + (RESET_LIFETIME if purpose == Purpose.RESET else LIFETIME)
    link = Invitation(
        digest=keys.digest(secret), purpose=purpose, email=email.strip().lower(), expires_at=expires_at, **fields
    )
    validate(link)
    link.save()
    notices.mail_link(link)
    return secret


def issue_mailed_secret(link: Invitation) -> str:
    secret = keys.new_secret()
    Invitation.objects.filter(pk=link.pk).update(mailed_digest=keys.digest(secret))
    return secret


def spend(link: OpenedLink, purpose: Purpose, user: User) -> None:
    """Of two who bring one link at once, one is refused. Call it in the transaction that grants what it offers."""
    unused = unused_links().filter(pk=link.invitation.pk, purpose=purpose)
    if not unused.update(used_at=timezone.now(), used_by=user, email=""):
        raise Hidden
    if link.proves(user.email):
        user.verified = bool(User.objects.filter(pk=user.pk, email=user.email).update(verified=True))


def cancel_links(**which: Any) -> None:
    Invitation.objects.filter(used_at=None, **which).delete()


@transaction.atomic
def issue_first_account_link() -> str | None:
    """A fresh link for as long as the site has no operator. Earlier ones stop working."""
    if User.objects.filter(is_operator=True).exists():
        return None
    cancel_links(purpose=Purpose.FIRST_ACCOUNT)
    return issue_link(Purpose.FIRST_ACCOUNT)


@transaction.atomic
def issue_sign_in_link(user: User) -> str:
    """For code on the server, such as the demo: no page or route leads here. Earlier ones stop working."""
    cancel_links(purpose=Purpose.SIGN_IN, user=user)
    return issue_link(Purpose.SIGN_IN, user=user)


@transaction.atomic
def use_sign_in_link(link: OpenedLink) -> User:
    user = account_of(link)
    spend(link, Purpose.SIGN_IN, user)
    audit.record(user, None, "sign_in_by_link")
    return user


def account_of(link: OpenedLink) -> User:
    if link.invitation.user is None:
        raise Hidden
    return link.invitation.user
