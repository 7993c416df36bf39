"""Who may read a track's results, and how much of them."""

from dataclasses import dataclass

from django.db.models import QuerySet

from tracks.access.standing import Standing
from tracks.models import Publication, PublicLeaderboard, PublishedTeam
from tracks.prepared import prepared
from tracks.refusals import Hidden

Audience = Publication.Audience


@dataclass(frozen=True)
class Reading:
    """A publication as one reader may see it."""

    publication: Publication
    only_team: str = ""
    """The alias of the one team whose runs the reader sees, while the tables are closed."""
    previewed_as: str = ""

    @property
    def is_shared(self) -> bool:
        """Anybody at all would be shown the same, so a cache may keep it."""
        return self.publication.is_public and not self.previewed_as

    def require_tables(self) -> None:
        if self.only_team:
            raise Hidden


def readable_publications(who: Standing) -> list[Publication]:
    """The newest first."""
    return [each for each in _publications_of(who) if _may_read(who, each)]


def reading(who: Standing, number: int | None = None, previewed_as: str = "") -> Reading:
    """The publication with that number, or else the newest that the user may read."""
    return reading_among(who, readable_publications(who), number, previewed_as)


def reading_among(who: Standing, readable: list[Publication], number: int | None, previewed_as: str = "") -> Reading:
    """An organiser may preview it as `public`, as `participants` or as the team with some alias."""
    publication = next((each for each in readable if number in (None, each.number)), None)
    if publication is None:
        raise Hidden
    if previewed_as:
        who.require_organiser()
        if previewed_as in (Audience.PUBLIC, Audience.PARTICIPANTS):
            return Reading(publication, previewed_as=previewed_as)
        if previewed_as not in list(publication.teams.values_list("alias", flat=True)):
            raise Hidden
        return Reading(publication, previewed_as, previewed_as)
    if publication.audience == Audience.TEAMS and not who.organises:
        return Reading(publication, _own_teams(who, publication).get().alias)
    return Reading(publication)


def own_team(who: Standing, publication: Publication) -> PublishedTeam | None:
    return _own_teams(who, publication).first() if who.team else None


def may_see_live_table(who: Standing) -> bool:
    """A leaderboard's table is for its participants, and for visitors once the organisers have opened it to them.

    After a release it follows the latest one, so that it neither outruns the stages nor undoes a takedown.
    """
    if not who.track.leaderboard:
        return False
    if who.organises:
        return True
    if latest := latest_release(who):
        return latest.audience != Audience.TEAMS and _may_read(who, latest)
    return who.participates or PublicLeaderboard.objects.filter(track=who.track).exists()


def latest_release(who: Standing) -> Publication | None:
    return next((each for each in _publications_of(who) if not each.is_draft), None)


@prepared
def _publications(track: int) -> QuerySet[Publication]:
    return Publication.objects.filter(track=track).order_by("-number")


def _publications_of(who: Standing) -> list[Publication]:
    for each in (found := _publications(who.track.pk)):
        each.track = who.track
    return found


def _may_read(who: Standing, publication: Publication) -> bool:
    if publication.is_public or who.organises:
        return True
    if publication.taken_down or not who.participates:
        return False
    if publication.audience == Audience.TEAMS:
        return _own_teams(who, publication).exists()
    return publication.audience == Audience.PARTICIPANTS


def _own_teams(who: Standing, publication: Publication) -> QuerySet[PublishedTeam]:
    return publication.teams.filter(team=who.team)
