from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.standing import CampaignStanding
from tracks.actions import audit
from tracks.actions.notices import Notice, notify
from tracks.actions.teams import agreement_version
from tracks.models import Campaign, Organiser, User
from tracks.refusals import Forbidden, unique, validate


@transaction.atomic
def create_campaign(user: User, *, slug: str, title: str, description: str = "", agreement: str = "") -> Campaign:
    if not user.may_organise:
        raise Forbidden(_("Your account cannot create campaigns. Ask the site's operator for an invitation."))
    campaign = Campaign(slug=slug, title=title, description=description, agreement=_plain(agreement))
    validate(campaign)
    with unique(_("Another campaign has this short name. Choose a different one."), "slug"):
        campaign.save()
    Organiser.objects.create(user=user, campaign=campaign)
    audit.record(user, campaign, "create_campaign", title=title, agreement=campaign.agreement)
    return campaign


@transaction.atomic
def update_campaign(
    who: CampaignStanding,
    *,
    title: str | None = None,
    description: str | None = None,
    agreement: str | None = None,
    sign_again: bool = False,
) -> Campaign:
    """Signatures outlast an edit of the agreement unless `sign_again`: mending a typo must not lock every team out."""
    who.require_campaign_organiser()
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=who.campaign.pk)
    had_agreement = bool(campaign.agreement)
    given = {"title": title, "description": description, "agreement": agreement}
    new = {field: _plain(text) for field, text in given.items() if text is not None}
    changes = {field: text for field, text in new.items() if text != getattr(campaign, field)}
    for field, text in changes.items():
        setattr(campaign, field, text)
    validate(campaign)
    campaign.save(update_fields=list(changes))
    if changes:
        version = {"version": agreement_version(campaign)} if "agreement" in changes else {}
        audit.record(who.user, campaign, "update_campaign", **changes, **version)
    if campaign.agreement and (sign_again or not had_agreement):
        campaign.teams.update(signed_at=None, signed_by=None)
        audit.record(who.user, campaign, "ask_for_signatures", version=agreement_version(campaign))
        notify(User.objects.filter(memberships__campaign=campaign), Notice.AGREEMENT_CHANGED, campaign=campaign.slug)
    return campaign


def _plain(text: str) -> str:
    """Browsers send line ends as CRLF, which would make an untouched agreement a new version."""
    return text.replace("\r\n", "\n").strip()
