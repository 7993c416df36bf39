"""Who may see accounts, teams, invitations and the audit log. Addresses are shown only through these."""

from dataclasses import dataclass

from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from tracks import keys
from tracks.access.standing import CampaignStanding, Standing, Visitor
from tracks.models import AuditEntry, Entry, Invitation, Membership, Organiser, Team, Track, User
from tracks.models.teams import BASELINE_TEAM
from tracks.refusals import Hidden

Purpose = Invitation.Purpose


def require_operator(visitor: Visitor) -> User:
    if not (isinstance(visitor, User) and visitor.is_operator):
        raise Hidden
    return visitor


def visible_accounts(visitor: Visitor, search: str = "") -> QuerySet[User]:
    require_operator(visitor)
    search = search.replace("\0", "").strip()[:254]
    return User.objects.filter(Q(email__icontains=search) | Q(name__icontains=search), is_active=True).order_by("email")


def visible_account(visitor: Visitor, account_id: int) -> User:
    if account := visible_accounts(visitor).filter(pk=account_id).first():
        return account
    raise Hidden


def visible_organisers(who: CampaignStanding) -> QuerySet[Organiser]:
    who.require_campaign_organiser()
    return who.campaign.organisers.select_related("user", "track").order_by("pk")


def visible_organiser(who: CampaignStanding, organiser_id: int) -> Organiser:
    if organiser := visible_organisers(who).filter(pk=organiser_id).first():
        return organiser
    raise Hidden


def _with_members(path: str) -> Prefetch:
    return Prefetch(path, Membership.objects.select_related("user").order_by("pk"))


def visible_teams(who: CampaignStanding) -> QuerySet[Team]:
    """One's own team, and those that have entered a track that one organises."""
    teams = who.campaign.teams.prefetch_related(_with_members("memberships")).order_by("name")
    if who.organises_campaign:
        return teams
    if not who.signed_in:
        return teams.none()
    entered = Entry.objects.filter(track__organisers__user=who.user).values("team")
    return teams.filter(Q(pk__in=entered) | Q(pk__in=who.user.memberships.values("team")))


def visible_team(visitor: Visitor, team_id: int) -> tuple[CampaignStanding, Team]:
    if found := Team.objects.select_related("campaign").filter(pk=team_id).first():
        who = CampaignStanding(visitor, found.campaign)
        if team := visible_teams(who).filter(pk=team_id).first():
            return who, team
    raise Hidden


def manages_team(who: CampaignStanding, team: Team) -> bool:
    return team == who.team or (who.organises_campaign and team.campaign_id == who.campaign.pk)


def may_invite_to(who: CampaignStanding, team: Team) -> bool:
    """A track's organiser may only find a first member, or they could join a team and read its runs in other tracks."""
    if manages_team(who, team):
        return True
    elsewhere = team.entries.exclude(track__organisers__user=who.user)
    return team.entries.exists() and not elsewhere.exists() and not team.memberships.exists()


def visible_entries(who: Standing) -> QuerySet[Entry]:
    who.require_organiser()
    return who.track.entries.select_related("team").prefetch_related(_with_members("team__memberships"))


def without_baselines(entries: QuerySet[Entry], track: Track) -> QuerySet[Entry]:
    """The organisers' own runs have an entry too, but it is no team to count, approve or give more time."""
    own = track.runs.filter(baseline=True, team__name__startswith=BASELINE_TEAM, team__memberships=None)
    return entries.exclude(team__in=own.values("team"))


def visible_entry(who: Standing, team_id: int) -> Entry:
    if entry := visible_entries(who).filter(team__in=Team.objects.filter(pk=team_id)).first():
        return entry
    raise Hidden


def unused_links() -> QuerySet[Invitation]:
    return Invitation.objects.filter(used_at=None, expires_at__gt=timezone.now())


@dataclass(frozen=True)
class OpenedLink:
    invitation: Invitation
    by_mail: bool

    def proves(self, email: str) -> bool:
        """Whether holding this link shows that one reads that address's mail."""
        return self.by_mail and self.invitation.email == email


def open_link(secret: str) -> OpenedLink:
    """Look at a link without spending it."""
    digest = keys.digest(secret)
    links = unused_links().select_related("user", "campaign", "track", "team", "assessor")
    if link := links.filter(Q(digest=digest) | Q(mailed_digest=digest)).first():
        return OpenedLink(link, by_mail=link.mailed_digest == digest)
    raise Hidden


def visible_invitations(visitor: Visitor) -> QuerySet[Invitation]:
    """The unused invitations that the visitor may see and cancel."""
    if not isinstance(visitor, User):
        return Invitation.objects.none()
    mine = (
        Q(campaign__in=visitor.organising.filter(track=None).values("campaign"))
        | Q(purpose=Purpose.ASSESSOR, track__in=visitor.organising.exclude(track=None).values("track"))
        | Q(team__in=visitor.memberships.values("team"))
        | Q(purpose=Purpose.TEAM, created_by=visitor)
    )
    if visitor.is_operator:
        mine |= Q(purpose=Purpose.CAMPAIGNS)
    return unused_links().filter(mine).select_related("campaign", "track", "team", "created_by").order_by("pk")


def _log(**where: object) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(**where).select_related("user", "track").order_by("-pk")


def track_log(who: Standing) -> QuerySet[AuditEntry]:
    who.require_organiser()
    return _log(track=who.track)


def campaign_log(who: CampaignStanding) -> QuerySet[AuditEntry]:
    who.require_campaign_organiser()
    return _log(campaign=who.campaign)


def site_log(visitor: Visitor) -> QuerySet[AuditEntry]:
    """What was done to accounts and to the site. It holds nothing of any campaign."""
    require_operator(visitor)
    return _log(campaign=None)
