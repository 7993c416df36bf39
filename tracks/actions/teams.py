"""Teams, their members and their signatures. A team belongs to a campaign; `entries` takes it into a track."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks import keys
from tracks.access.people import manages_team
from tracks.access.standing import CampaignStanding
from tracks.actions import audit, links
from tracks.models import Campaign, Membership, Team, User
from tracks.refusals import Conflict, Forbidden, Hidden, unique, validate


@transaction.atomic
def create_team(who: CampaignStanding, *, name: str, affiliation: str = "") -> Team:
    """With the user as its first member."""
    team = Team(campaign=who.campaign, name=name, affiliation=affiliation)
    store_team(team)
    add_member(team, who.user)
    audit.record(who.user, who.campaign, "create_team", team=team.name)
    who.team = team
    return team


@transaction.atomic
def update_team(who: CampaignStanding, team: Team, *, name: str | None = None, affiliation: str | None = None) -> Team:
    _require_manager(who, team)
    team = Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    before = team.name
    team.name = team.name if name is None else name
    team.affiliation = team.affiliation if affiliation is None else affiliation
    store_team(team)
    audit.record(who.user, who.campaign, "update_team", team=before, name=team.name, affiliation=team.affiliation)
    return team


def store_team(team: Team) -> None:
    team.name = " ".join(team.name.split())
    validate(team)
    with unique(_("The campaign has a team of this name. Ask it for an invitation, or choose another name."), "name"):
        team.save()


def add_member(team: Team, user: User) -> None:
    with unique(_("You are in a team of this campaign already, and can be in only one. Leave it first.")):
        Membership.objects.create(user=user, team=team, campaign_id=team.campaign_id)


@transaction.atomic
def remove_member(who: CampaignStanding, team: Team, account_id: int) -> None:
    """Members are equals: each may leave, or remove another. The runs stay with the team."""
    _require_manager(who, team)
    if not team.memberships.filter(user__in=User.objects.filter(pk=account_id)).delete()[0]:
        raise Hidden
    # They may have kept a copy of a link that would let them back in.
    links.cancel_links(team=team)
    audit.record(who.user, who.campaign, "remove_member", team=team.name, account=account_id)


def agreement_version(campaign: Campaign) -> str:
    return keys.digest(campaign.agreement)[:12] if campaign.agreement else ""


@transaction.atomic
def sign_agreement(who: CampaignStanding, team: Team, *, version: str = "") -> Team:
    """Keep the text as it is signed. Given the `version` that was read, refuse if the text has changed since."""
    if team != who.team:
        raise Forbidden(_("Only a member can sign for a team."))
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=team.campaign_id)
    if not campaign.agreement:
        raise Conflict(_("This campaign has no agreement to sign."))
    if version and version != agreement_version(campaign):
        raise Conflict(_("The agreement changed while you were reading it. Read it again, then sign."))
    team.refresh_from_db()
    if not (team.signed_at and team.signed_agreement == campaign.agreement):
        team.signed_agreement, team.signed_by, team.signed_at = campaign.agreement, who.user, timezone.now()
        team.save(update_fields=["signed_agreement", "signed_by", "signed_at"])
        audit.record(who.user, campaign, "sign_agreement", team=team.name, version=agreement_version(campaign))
    return team


def _require_manager(who: CampaignStanding, team: Team) -> None:
    if not manages_team(who, team):
        raise Forbidden(_("Only the team's members and the organisers of the whole campaign can change a team."))
