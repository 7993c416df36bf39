"""Making an account, and what its owner and the site's operator change about it."""

from django.conf import settings
from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tracks.access.people import OpenedLink, require_operator
from tracks.actions import audit, links
from tracks.actions.passwords import require_password, set_password
from tracks.models import Invitation, User
from tracks.refusals import Conflict, Forbidden, Refused, unique, validate

Purpose = Invitation.Purpose


def draft_account(*, email: str, name: str, password: str) -> User:
    """Checked, but not saved. Hashing the password is slow, so it is done before any transaction."""
    user = User(email=email.strip().lower(), name=name.strip(), language=get_language() or "")
    set_password(user, password)
    validate(user)
    return user


def sign_up(*, email: str, name: str, password: str) -> User:
    """A new account, which holds no role."""
    user = draft_account(email=email, name=name, password=password)
    with transaction.atomic():
        store_account(user)
    return user


def store_account(user: User) -> None:
    with unique(_("An account has this address already. Sign in, or reset its password."), "email"):
        user.save()
    audit.record(user, None, "sign_up")
    _ask_to_verify(user)


@transaction.atomic
def update_account(user: User, *, name: str | None = None, language: str | None = None) -> None:
    if language and language not in dict(settings.LANGUAGES):
        raise Refused(_("The site does not speak this language."), "language")
    changes = {
        field: value.strip() for field, value in {"name": name, "language": language}.items() if value is not None
    }
    for field, value in changes.items():
        setattr(user, field, value)
    validate(user)
    user.save(update_fields=list(changes))


def change_email(user: User, *, email: str, current_password: str = "") -> None:
    require_password(user, current_password)
    email = email.strip().lower()
    if email == user.email:
        return
    validate(User(email=email))
    with transaction.atomic():
        with unique(_("Another account has this address."), "email"):
            User.objects.filter(pk=user.pk).update(email=email, verified=False)
        user.refresh_from_db()
        links.cancel_links(user=user)
        audit.record(user, None, "change_email")
        _ask_to_verify(user)


@transaction.atomic
def resend_verification(user: User) -> None:
    if not settings.SENDS_MAIL:
        raise Conflict(_("This site sends no mail, so it cannot confirm an address."))
    _ask_to_verify(user)


def _ask_to_verify(user: User) -> None:
    if settings.SENDS_MAIL and not user.verified:
        links.issue_link(Purpose.VERIFY, user=user, email=user.email)


@transaction.atomic
def verify_email(link: OpenedLink, user: User) -> None:
    """It takes both the mail and the account. Otherwise a stray click would vouch for whoever had taken the address."""
    if links.account_of(link) != user:
        raise Forbidden(_("This link is for another account. Sign in to the account that has this address."))
    links.spend(link, Purpose.VERIFY, user)
    audit.record(user, None, "verify_email")


@transaction.atomic
def stop_creating_campaigns(operator: User, account: User) -> None:
    """The campaigns that the account organises stay its own."""
    require_operator(operator)
    account.may_organise = False
    account.save(update_fields=["may_organise"])
    audit.record(operator, None, "stop_creating_campaigns", account=account.pk)
