from django.db import transaction
from django.utils.translation import gettext as _

from tracks.actions import audit
from tracks.models import Campaign, Organiser, User
from tracks.refusals import Forbidden, unique, validate


@transaction.atomic
def create_campaign(user: User, *, slug: str, title: str, description: str = "", agreement: str = "") -> Campaign:
    if not user.may_organise:
        raise Forbidden(_("Your account cannot create campaigns. Ask the site's operator for an invitation."))
    campaign = Campaign(slug=slug, title=title, description=description, agreement=agreement)
    validate(campaign)
    with unique(_("Another campaign has this short name. Choose a different one."), "slug"):
        campaign.save()
    Organiser.objects.create(user=user, campaign=campaign)
    audit.record(user, campaign, "create_campaign", title=title)
    return campaign
