from allauth.account.models import EmailAddress
from django.db import transaction
from django.utils.translation import gettext as _
from knox.models import AuthToken

from tracks.actions import audit
from tracks.models import User
from tracks.refusals import Forbidden, validate


@transaction.atomic
def issue_token_from_server(email: str, *, organiser: bool) -> str:
    """For whoever has a shell on the server: make the account if it is new, and return an API token."""
    user = User.objects.filter(email=email.lower()).first()
    if user is None:
        user = User(email=email.lower(), vouched=True)
        user.set_unusable_password()
        validate(user)
    elif not (user.vouched or EmailAddress.objects.filter(user=user, email=user.email, verified=True).exists()):
        raise Forbidden(
            _("Somebody signed up with this address, and it was never verified. Send its owner an invitation instead.")
        )
    user.may_organise |= organiser
    user.save()
    audit.record(None, None, "issue_token", account=user.pk, organiser=organiser)
    token: str = AuthToken.objects.create(user)[1]
    return token
