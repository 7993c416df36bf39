"""What a user is to a track or a campaign. Every view starts from a standing, and every action asks for one."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from tracks.models import Assessor, Campaign, Entry, Membership, Organiser, Publication, Team, Track, User
from tracks.prepared import prepared
from tracks.refusals import Forbidden, Hidden, Refused

Visitor = User | AnonymousUser
NOBODY = 0
"""An id that no account has. None would not do: it matches the assessors who have no account."""


@dataclass
class CampaignStanding:
    """Roles are looked up when first asked for, so a request pays only for those it needs."""

    visitor: Visitor
    campaign: Campaign

    @property
    def user(self) -> User:
        if not isinstance(self.visitor, User):
            raise Forbidden(_("Sign in first."))
        return self.visitor

    @property
    def signed_in(self) -> bool:
        return self.visitor.is_authenticated

    @cached_property
    def organises_campaign(self) -> bool:
        return self.signed_in and bool(_organising_campaign(self.campaign.pk, self.user.pk))

    @cached_property
    def team(self) -> Team | None:
        return _team.first(self.campaign.pk, self.user.pk) if self.signed_in else None

    def require_campaign_organiser(self) -> None:
        if not self.organises_campaign:
            raise Hidden


@dataclass
class Standing(CampaignStanding):
    track: Track

    @cached_property
    def organises(self) -> bool:
        return self.signed_in and bool(_organising(self.campaign.pk, self.track.pk, self.user.pk))

    @cached_property
    def entry(self) -> Entry | None:
        """The entry of the user's team, in whatever state."""
        if self.team is None:
            return None
        if entry := _entry.first(self.track.pk, self.team.pk):
            entry.track, entry.team = self.track, self.team
        return entry

    @property
    def participates(self) -> bool:
        """The user's team is admitted to the track and has signed what it must."""
        if not (self.team and self.entry and self.entry.state == Entry.State.APPROVED):
            return False
        return not self.campaign.agreement or self.team.signed_at is not None

    @cached_property
    def assessor(self) -> Assessor | None:
        """The user's row as an assessor, on duty or not."""
        return _assessor.first(self.track.pk, self.user.pk) if self.signed_in else None

    def require_organiser(self) -> None:
        if not self.organises:
            raise Hidden


def visible_tracks(visitor: Visitor) -> QuerySet[Track]:
    """The tracks whose existence, description and dates the visitor may know."""
    return _tracks_of(visitor.pk or NOBODY).select_related("campaign")


def visible_track_ids(visitor: Visitor) -> list[int]:
    return _track_ids(visitor.pk or NOBODY)


def visible_campaigns(visitor: Visitor) -> QuerySet[Campaign]:
    return _campaigns_of(visitor.pk or NOBODY)


def visible_campaign_ids(visitor: Visitor) -> list[int]:
    return _campaign_ids(visitor.pk or NOBODY)


def _tracks_of(user: int) -> QuerySet[Track]:
    track, campaign = OuterRef("pk"), OuterRef("campaign")
    published = Publication.objects.filter(track=track, audience=Publication.Audience.PUBLIC, taken_down=False)
    visible = Q(listed=True) | Q(Exists(published))
    visible |= Q(Exists(Organiser.objects.filter(Q(track=None) | Q(track=track), user=user, campaign=campaign)))
    visible |= Q(Exists(Entry.objects.filter(track=track, team__memberships__user=user)))
    visible |= Q(Exists(Assessor.objects.filter(track=track, user=user)))
    return Track.objects.filter(visible)


def _campaigns_of(user: int) -> QuerySet[Campaign]:
    visible = Q(pk__in=_tracks_of(user).values("campaign"))
    visible |= Q(pk__in=Organiser.objects.filter(user=user).values("campaign"))
    visible |= Q(pk__in=Membership.objects.filter(user=user).values("campaign"))
    return Campaign.objects.filter(visible)


@prepared
def _track_ids(user: int) -> QuerySet[Track, int]:
    return _tracks_of(user).order_by("pk").values_list("pk", flat=True)


@prepared
def _campaign_ids(user: int) -> QuerySet[Campaign, int]:
    return _campaigns_of(user).order_by("pk").values_list("pk", flat=True)


@prepared
def _campaign(user: int, campaign_slug: str) -> QuerySet[Campaign]:
    return _campaigns_of(user).filter(slug=campaign_slug)


@prepared
def _organising_campaign(campaign: int, organiser: int) -> QuerySet[Organiser, int]:
    return Organiser.objects.filter(campaign=campaign, track=None, user=organiser).values_list("pk", flat=True)


@prepared
def _organising(campaign: int, track: int, organiser: int) -> QuerySet[Organiser, int]:
    roles = Organiser.objects.filter(Q(track=None) | Q(track=track), campaign=campaign, user=organiser)
    return roles.values_list("pk", flat=True)


@prepared
def _team(campaign: int, member: int) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=member, memberships__campaign=campaign)


@prepared
def _entry(track: int, team: int) -> QuerySet[Entry]:
    return Entry.objects.filter(track=track, team=team)


@prepared
def _assessor(track: int, user: int) -> QuerySet[Assessor]:
    return Assessor.objects.filter(track=track, user=user)


@prepared
def _track(slug: str) -> QuerySet[Track]:
    return Track.objects.select_related("campaign", "collection").filter(slug=slug)


def in_track(visitor: Visitor, slug: str) -> Standing:
    track = _track.first(slug)
    if track is None:
        raise Hidden
    who = Standing(visitor, track.campaign, track)
    # The first three settle most requests with a lookup that the view would need anyway.
    if not (track.listed or who.assessor or who.organises or track.pk in visible_track_ids(visitor)):
        raise Hidden
    return who


def as_organiser(visitor: Visitor, slug: str) -> Standing:
    who = in_track(visitor, slug)
    who.require_organiser()
    return who


def organised_tracks(visitor: Visitor) -> QuerySet[Track]:
    roles = Organiser.objects.filter(Q(track=None) | Q(track=OuterRef("pk")), campaign=OuterRef("campaign"))
    return (
        Track.objects.filter(Exists(roles.filter(user=visitor))) if isinstance(visitor, User) else Track.objects.none()
    )


def organised_track(visitor: Visitor, slug: str, field: str) -> Track:
    """Another track that a request names in `field`."""
    if track := organised_tracks(visitor).filter(slug=slug).first():
        return track
    raise Refused(_("You organise no track with the short name “%(slug)s”.") % {"slug": slug}, field)


def in_campaign(visitor: Visitor, slug: str) -> CampaignStanding:
    campaign = _campaign.first(visitor.pk or NOBODY, slug)
    if campaign is None:
        raise Hidden
    return CampaignStanding(visitor, campaign)
