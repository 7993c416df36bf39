"""Personal API tokens. A token acts as its owner, and lasts until it is revoked."""

from django.db import transaction
from django.utils.translation import gettext as _

from tracks import keys
from tracks.actions import audit, links
from tracks.models import Invitation, Token, User
from tracks.refusals import Conflict, Forbidden, Hidden, validate

MOST_TOKENS = 100


@transaction.atomic
def create_token(user: User, *, name: str) -> tuple[Token, str]:
    """The token and its secret, which is shown once and not kept."""
    if user.tokens.count() >= MOST_TOKENS:
        raise Conflict(_("You have as many tokens as an account may have. Revoke one first."))
    token, secret = _store_token(user, name)
    audit.record(user, None, "create_token", token=token.pk)
    return token, secret


@transaction.atomic
def revoke_token(user: User, token_id: int) -> None:
    if not user.tokens.filter(pk=token_id).delete()[0]:
        raise Hidden
    audit.record(user, None, "revoke_token", token=token_id)


@transaction.atomic
def issue_token_from_server(email: str, *, organiser: bool, operator: bool = False) -> str:
    """For whoever has a shell on the server: make the account if it is new, and return an API token."""
    user = account_from_server(email, organiser=organiser, operator=operator)
    audit.record(None, None, "issue_token", account=user.pk, organiser=organiser, operator=operator)
    return _store_token(user, "runpool token")[1]


@transaction.atomic
def account_from_server(email: str, *, organiser: bool, operator: bool = False) -> User:
    email = email.strip().lower()
    user = User.objects.filter(email=email).first()
    if user is None:
        user = User(email=email, verified=True)
        validate(user)
    elif not user.verified:
        raise Forbidden(
            _("Somebody signed up with this address, and it was never verified. Send its owner an invitation instead.")
        )
    user.may_organise |= organiser
    user.is_operator |= operator
    user.save()
    if operator:
        links.cancel_links(purpose=Invitation.Purpose.FIRST_ACCOUNT)
    return user


def _store_token(user: User, name: str) -> tuple[Token, str]:
    secret = keys.new_secret()
    token = Token(user=user, name=name.strip(), digest=keys.digest(secret))
    validate(token)
    token.save()
    return token, secret
