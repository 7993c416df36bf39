"""Taking an organiser's role away. It is given by an invitation."""

from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.standing import CampaignStanding, organised_tracks
from tracks.actions import assessors, audit, links
from tracks.models import Campaign, Organiser
from tracks.refusals import Conflict, Hidden


@transaction.atomic
def remove_organiser(who: CampaignStanding, role: Organiser) -> None:
    who.require_campaign_organiser()
    if role.campaign_id != who.campaign.pk:
        raise Hidden
    if role.track is None:
        require_another_organiser(role)
    role.delete()
    # They may have kept a copy of a link that would let them back in.
    links.cancel_links(campaign=who.campaign, created_by=role.user)
    by_that_role = role.user.assessing.filter(organiser=True, track__campaign=who.campaign)
    for assessor in by_that_role.exclude(track__in=organised_tracks(role.user)).order_by("track"):
        assessors.take_off_duty(assessor)
    audit.record(who.user, role.track or who.campaign, "remove_organiser", account=role.user_id)


def require_another_organiser(role: Organiser) -> None:
    """Under a lock, or two organisers could remove each other."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=role.campaign_id)
    if not campaign.organisers.filter(track=None).exclude(pk=role.pk).exists():
        raise Conflict(
            _("%(campaign)s would be left with no organiser. Invite another one first.") % {"campaign": campaign}
        )
