"""Changing a password, and resetting a forgotten one: by mail where there is mail, and otherwise by the operator."""

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.people import OpenedLink, require_operator
from tracks.actions import audit, links
from tracks.actions.notices import Notice, notify
from tracks.models import Invitation, User
from tracks.refusals import Conflict, Refused

Purpose = Invitation.Purpose


def set_password(user: User, password: str) -> None:
    """On the object only."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages), "password") from error
    user.set_password(password)


def require_password(user: User, current_password: str) -> None:
    """An account that was made on the server has none until its owner sets one."""
    if user.has_usable_password() and not user.check_password(current_password):
        raise Refused(_("This is not your current password."), "current_password")


def change_password(user: User, *, password: str, current_password: str = "") -> None:
    """It ends the account's other sessions, and leaves its tokens."""
    require_password(user, current_password)
    set_password(user, password)
    with transaction.atomic():
        _store_password(user, "change_password")


@transaction.atomic
def request_reset(email: str) -> None:
    """Mail a link if the address has an account. The caller learns neither the link nor whether it has."""
    if not settings.SENDS_MAIL:
        raise Conflict(_("This site sends no mail. Ask its operator for a link to reset your password."))
    if account := User.objects.filter(email=email.strip().lower(), is_active=True).first():
        links.issue_link(Purpose.RESET, user=account, email=account.email)


def issue_reset_link(operator: User, account: User) -> str:
    return _issue_reset_link(require_operator(operator), account)


def issue_reset_link_from_server(email: str) -> str:
    """For whoever has a shell on the server. It is how an operator gets back in."""
    account = User.objects.filter(email=email.strip().lower(), is_active=True).first()
    if account is None:
        raise Refused(_("No account has this address."))
    return _issue_reset_link(None, account)


@transaction.atomic
def _issue_reset_link(operator: User | None, account: User) -> str:
    links.cancel_links(purpose=Purpose.RESET, user=account)
    audit.record(operator, None, "issue_reset_link", account=account.pk)
    return links.issue_link(Purpose.RESET, user=account, created_by=operator)


def reset_password(link: OpenedLink, password: str) -> User:
    """Whoever held the account before keeps no way in: its sessions, tokens and unused links all end."""
    user = links.account_of(link)
    set_password(user, password)
    with transaction.atomic():
        links.spend(link, Purpose.RESET, user)
        user.tokens.all().delete()
        links.cancel_links(created_by=user)
        _store_password(user, "reset_password")
    return user


def _store_password(user: User, action: str) -> None:
    user.save(update_fields=["password"])
    links.cancel_links(user=user, purpose__in=[Purpose.RESET, Purpose.SIGN_IN])
    audit.record(user, None, action)
    notify([user], Notice.PASSWORD_CHANGED)
