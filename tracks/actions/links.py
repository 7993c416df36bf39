"""Single-use links. An address proves nothing until it is verified, so roles come only from these."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from tracks.actions import audit
from tracks.models import Invitation, User
from tracks.refusals import Hidden, validate

LIFETIME = timedelta(days=14)


def issue_link(purpose: Invitation.Purpose, **fields: Any) -> str:
    """The link's secret. It is shown once and not kept."""
    secret = secrets.token_urlsafe(32)
    Invitation.objects.create(digest=_digest(secret), purpose=purpose, expires_at=timezone.now() + LIFETIME, **fields)
    return secret


def open_link(secret: str) -> Invitation:
    link = Invitation.objects.filter(digest=_digest(secret), used_at=None, expires_at__gt=timezone.now()).first()
    if link is None:
        raise Hidden
    return link


def use_link(link: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=link.pk, used_at=None).update(used_at=timezone.now(), used_by=user):
        raise Hidden


@transaction.atomic
def issue_first_account_link() -> str | None:
    """A fresh link for as long as the site has no operator. Earlier ones stop working."""
    if User.objects.filter(is_operator=True).exists():
        return None
    Invitation.objects.filter(purpose=Invitation.Purpose.FIRST_ACCOUNT, used_at=None).delete()
    return issue_link(Invitation.Purpose.FIRST_ACCOUNT)


@transaction.atomic
def create_first_account(link: Invitation, *, email: str, name: str, password: str) -> User:
    user = User(email=email.lower(), name=name, is_operator=True, may_organise=True, vouched=True)
    user.set_password(password)
    validate(user)
    user.save()
    use_link(link, user)
    audit.record(user, None, "create_first_account")
    return user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
