"""Offering a role by a link, and taking it up. Each `invite` returns the link's secret."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.people import OpenedLink, may_invite_to, require_operator, unused_links, visible_invitations
from tracks.access.standing import CampaignStanding, Standing
from tracks.actions import accounts, audit, links
from tracks.actions.teams import add_member
from tracks.models import Assessor, Invitation, Organiser, Team, User
from tracks.refusals import Conflict, Forbidden, Hidden, Refused, unique

Purpose = Invitation.Purpose
MOST_FOR_A_TEAM = 30


@transaction.atomic
def invite_to_create_campaigns(operator: User, *, email: str = "") -> str:
    return _invite(require_operator(operator), Purpose.CAMPAIGNS, email=email)


@transaction.atomic
def invite_organiser(who: CampaignStanding, *, track: str = "", email: str = "") -> str:
    """To the whole campaign or, given a track's slug, to that track alone."""
    who.require_campaign_organiser()
    one = who.campaign.tracks.filter(slug=track).first()
    if track and one is None:
        raise Refused(_("The campaign has no such track."), "track")
    return _invite(who.user, Purpose.ORGANISER, campaign=who.campaign, track=one, email=email)


@transaction.atomic
def invite_to_team(who: CampaignStanding, team: Team, *, email: str = "") -> str:
    if not may_invite_to(who, team):
        raise Forbidden(_("Only the team's members and the organisers of the whole campaign can invite to this team."))
    if unused_links().filter(team=team).count() >= MOST_FOR_A_TEAM:
        raise Conflict(_("The team has too many unused invitations. Cancel some first."))
    return _invite(who.user, Purpose.TEAM, campaign=who.campaign, team=team, email=email)


@transaction.atomic
def invite_assessor(who: Standing, assessor: Assessor, *, email: str = "") -> str:
    """Whoever uses the link becomes this assessor. Earlier links to the same place stop working."""
    who.require_organiser()
    if assessor.track_id != who.track.pk:
        raise Hidden
    if assessor.kind != Assessor.Kind.PERSON or assessor.user_id:
        raise Conflict(_("Only a person who has no account in this place yet can be invited."))
    links.cancel_links(assessor=assessor)
    return _invite(who.user, Purpose.ASSESSOR, campaign=who.campaign, track=who.track, assessor=assessor, email=email)


def _invite(user: User, purpose: Purpose, **fields: Any) -> str:
    secret = links.issue_link(purpose, created_by=user, **fields)
    _record(user, Invitation(purpose=purpose, **fields), "invite")
    return secret


@transaction.atomic
def cancel_invitation(user: User, invitation_id: int) -> None:
    link = visible_invitations(user).filter(pk=invitation_id).first()
    if link is None:
        raise Hidden
    links.cancel_links(pk=link.pk)
    _record(user, link, "cancel_invitation")


@transaction.atomic
def accept_invitation(link: OpenedLink, user: User) -> None:
    """A refusal leaves the link unspent."""
    invitation = link.invitation
    if invitation.purpose not in GRANTS:
        raise Hidden
    links.spend(link, Purpose(invitation.purpose), user)
    GRANTS[invitation.purpose](invitation, user)
    _record(user, invitation, "accept_invitation")


def accept_as_newcomer(link: OpenedLink, *, email: str, name: str, password: str) -> User:
    """Make an account and take the invitation up: both, or neither."""
    user = accounts.draft_account(email=email, name=name, password=password)
    # The first account's link is printed on the server, so its holder is the operator who vouches for addresses.
    user.verified = link.proves(user.email) or link.invitation.purpose == Purpose.FIRST_ACCOUNT
    with transaction.atomic():
        accounts.store_account(user)
        accept_invitation(link, user)
    return user


def _record(user: User, link: Invitation, action: str) -> None:
    team = {"team": link.team.name} if link.team else {}
    assessor = {"assessor": link.assessor_id} if link.assessor_id else {}
    audit.record(user, link.track or link.campaign, action, role=link.purpose, **team, **assessor)


def _make_operator(link: Invitation, user: User) -> None:
    user.is_operator = user.may_organise = True
    user.save(update_fields=["is_operator", "may_organise"])


def _let_create_campaigns(link: Invitation, user: User) -> None:
    if user.may_organise:
        raise Conflict(_("You can create campaigns already. The link is still unused."))
    user.may_organise = True
    user.save(update_fields=["may_organise"])


def _make_organiser(link: Invitation, user: User) -> None:
    assert link.campaign
    already = _("You are an organiser here already. The link is still unused.")
    if user.organising.filter(campaign=link.campaign, track=None).exists():
        raise Conflict(already)
    with unique(already):
        Organiser.objects.create(user=user, campaign=link.campaign, track=link.track)


def _make_member(link: Invitation, user: User) -> None:
    assert link.team and link.created_by
    # The team may since have been entered in a track that whoever made the link does not organise.
    if not may_invite_to(CampaignStanding(link.created_by, link.team.campaign), link.team):
        raise Conflict(_("This place is no longer open. Ask the organisers for a new link."))
    add_member(link.team, user)
    # A track's organiser may invite a team's first member. Their spare links must not outlive that.
    inviters = link.team.memberships.values("user")
    organisers = link.team.campaign.organisers.filter(track=None).values("user")
    unused_links().filter(team=link.team).exclude(created_by__in=inviters).exclude(created_by__in=organisers).delete()


def _make_assessor(link: Invitation, user: User) -> None:
    assert link.assessor
    with unique(_("You are an assessor in this track already. The link is still unused.")):
        if not Assessor.objects.filter(pk=link.assessor.pk, user=None, on_duty=True).update(user=user):
            raise Conflict(_("This place is no longer open. Ask the organisers for a new link."))


GRANTS: dict[str, Callable[[Invitation, User], None]] = {
    Purpose.FIRST_ACCOUNT: _make_operator,
    Purpose.CAMPAIGNS: _let_create_campaigns,
    Purpose.ORGANISER: _make_organiser,
    Purpose.TEAM: _make_member,
    Purpose.ASSESSOR: _make_assessor,
}
