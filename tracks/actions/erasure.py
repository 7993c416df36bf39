"""Erasing an account. Runs, judgments and the audit log stay, and point to a row that no longer says who it was."""

from django.db import transaction
from django.utils.translation import gettext as _

from tracks import keys
from tracks.access.people import require_operator
from tracks.actions import assessors, audit, links
from tracks.actions.organisers import require_another_organiser
from tracks.actions.passwords import require_password
from tracks.models import Invitation, User
from tracks.refusals import Conflict


def erase_own_account(user: User, *, current_password: str = "") -> None:
    require_password(user, current_password)
    _erase(user, by=user)


def erase_account(operator: User, account: User) -> None:
    _erase(account, by=require_operator(operator))


@transaction.atomic
def _erase(user: User, by: User) -> None:
    if list(User.objects.select_for_update(no_key=True).filter(is_operator=True).order_by("pk")) == [user]:
        raise Conflict(_("This is the account of the site's only operator, so it cannot be erased."))
    for role in user.organising.filter(track=None).order_by("campaign"):
        require_another_organiser(role)

    user.organising.all().delete()
    user.memberships.all().delete()
    user.tokens.all().delete()
    links.cancel_links(user=user)
    links.cancel_links(created_by=user)
    Invitation.objects.filter(email=user.email).update(email="", mailed_digest="")
    for assessor in user.assessing.order_by("track"):
        assessors.take_off_duty(assessor)
        assessors.rename(assessor, f"erased-{keys.new_secret()[:8]}")

    user.email = f"{keys.new_secret()}@erased.invalid"
    user.name = user.language = ""
    user.is_active = user.is_operator = user.may_organise = user.verified = False
    user.last_login = None
    user.set_unusable_password()
    user.save()
    audit.record(by, None, "erase_account", account=user.pk)
