"""Publishing a track's results, and the switches beside a publication. `snapshots` takes the snapshot itself."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks import jobs
from tracks.access.results import own_team, readable_publications, reading
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.notices import Notice, notify, participants_of
from tracks.models import Job, Publication, PublicLeaderboard, PublishedTeam, QrelsVersion, Run, Track, User
from tracks.models.jobs import OPEN_STATES
from tracks.models.publications import new_stamp
from tracks.queries.publishing import obstacles
from tracks.queries.qrels import current_versions
from tracks.queries.scores import ScoreSettings
from tracks.refusals import Conflict, Forbidden, Hidden, Refused

Audience = Publication.Audience
FILE_SWITCHES = ("release_topics", "release_qrels", "release_runs")
SWITCHES = ("audience", "anonymous", *FILE_SWITCHES, "taken_down")
LONGEST_NOTE = 5000


@transaction.atomic
def publish(who: Standing, *, qrels: Sequence[str] = (), note: str = "", **switches: Any) -> Job:
    """Start a snapshot of every accepted run under the named `qrels`, of which the first gives the main table.

    Unless the `switches` say otherwise it is a draft that releases no file, and is anonymous if the last one was.
    """
    who.require_organiser()
    track = lock_track(who.track)
    _check(switches)
    if len(note) > LONGEST_NOTE:
        raise Refused(_("Keep the note within %(most)s characters.") % {"most": LONGEST_NOTE}, "note")
    versions = _chosen_versions(track, qrels)
    switches = {"anonymous": anonymous_by_default(who), **switches}
    _keep_aliases_secret([*track.publications.order_by("number"), new := Publication(**switches)], new)
    if reasons := obstacles(track, versions):
        raise Conflict(" ".join(reasons))
    if Job.objects.filter(track=track, kind="publish", state__in=OPEN_STATES).exists():
        raise Conflict(_("Another publication of this track is being made. Wait until it is done."))
    arguments = {
        "run_ids": list(track.runs.filter(state=Run.State.ACCEPTED).values_list("pk", flat=True)),
        "tables": [(version.pk, asdict(ScoreSettings.of(track, version))) for version in versions],
        "measures": list(dict.fromkeys(track.measures)),
        "note": note,
        "switches": switches,
    }
    return jobs.enqueue("publish", arguments, track=track, user=who.user)


def anonymous_by_default(who: Standing) -> bool:
    publications = readable_publications(who)
    latest, released = next(iter(publications), None), next((each for each in publications if not each.is_draft), None)
    return bool(released and released.anonymous) or (latest.anonymous if latest else who.track.anonymous)


@transaction.atomic
def change_publication(who: Standing, number: int, **switches: Any) -> Publication:
    """Move any of `SWITCHES`: widen or narrow the audience, release or hold back files, take it down or restore it."""
    who.require_organiser()
    lock_track(who.track)
    _check(switches)
    publication = reading(who, number).publication
    if moved := {name: value for name, value in switches.items() if getattr(publication, name) != value}:
        move_switches(who.user, publication, moved)
        audit.record(who.user, who.track, "change_publication", number=number, **moved)
    return publication


def move_switches(user: User | None, publication: Publication, switches: dict[str, Any]) -> None:
    """The caller holds the track's lock."""
    before = Audience.values.index(publication.audience)
    for name, value in switches.items():
        setattr(publication, name, value)
    widened = Audience.values.index(publication.audience) > before
    if widened or switches.keys() & {"anonymous", "taken_down"}:
        others = publication.track.publications.exclude(pk=publication.pk)
        _keep_aliases_secret(sorted([*others, publication], key=lambda each: each.number), publication)
    if publication.audience != Audience.ORGANISERS and publication.is_draft:
        publication.released_at = timezone.now()
    _restamp(user, publication)
    if widened and not publication.taken_down:
        notify(participants_of(publication.track), Notice.RESULTS_RELEASED, track=publication.track.slug)


@transaction.atomic
def reveal_team(who: Standing, number: int, alias: str = "") -> None:
    """Name the user's team and its runs in every publication of the track, for good.

    An organiser may do so, by `alias`, only for a team with no members to ask, such as the owner of the baselines.
    """
    lock_track(who.track)
    publication = reading(who, number).publication
    team = own_team(who, publication)
    if alias and not (team and team.alias == alias):
        who.require_organiser()
        if (team := next((each for each in publication.teams.all() if each.alias == alias), None)) is None:
            raise Hidden
        if team.team.memberships.exists():
            raise Forbidden(_("This team has members, and only they can reveal it."))
    if team is None:
        raise Forbidden(_("Your team has no run in this publication."))
    unnamed = PublishedTeam.objects.filter(publication__track=who.track, team=team.team_id, revealed=False)
    if affected := list(who.track.publications.filter(teams__in=unnamed)):
        unnamed.update(revealed=True)
        for each in affected:
            _restamp(who.user, each)
        audit.record(who.user, who.track, "reveal_team", team=team.team_id)


@transaction.atomic
def make_archive(who: Standing, number: int) -> Job:
    who.require_organiser()
    lock_track(who.track)
    audit.record(who.user, who.track, "make_archive", number=number)
    return _queue_archive(who.user, reading(who, number).publication)


@transaction.atomic
def open_leaderboard(who: Standing, public: bool) -> None:
    """Decide whether visitors see a leaderboard's live table before there is a publication."""
    who.require_organiser()
    lock_track(who.track)
    PublicLeaderboard.objects.filter(track=who.track).delete()
    if public:
        PublicLeaderboard.objects.create(track=who.track)
    audit.record(who.user, who.track, "open_leaderboard", public=public)


def _check(switches: dict[str, Any]) -> None:
    if unknown := set(switches) - set(SWITCHES):
        raise TypeError(f"A publication has no switch {unknown.pop()}.")
    if switches.get("audience", Audience.ORGANISERS) not in Audience.values:
        raise Refused(_("Choose one of %(audiences)s.") % {"audiences": ", ".join(Audience.values)}, "audience")


def _keep_aliases_secret(oldest_first: Sequence[Publication], moved: Publication) -> None:
    """An earlier version that names the runs is the key to a later anonymous one, for whoever can read both."""
    reach = {Audience.PARTICIPANTS.value: 1, Audience.PUBLIC.value: 2}
    shown = [each for each in oldest_first if each.audience in reach and not each.taken_down]
    for earlier, later in combinations(shown, 2):
        gives_away = later.anonymous and not earlier.anonymous and reach[earlier.audience] >= reach[later.audience]
        if gives_away and (moved is earlier or moved is later):
            template = _(
                "Version %(number)s would give away the aliases of a later one, since it names the teams to the same "
                "readers. Make it anonymous too, or keep it taken down."
            )
            raise Conflict(template % {"number": earlier.number})


def _chosen_versions(track: Track, names: Sequence[str]) -> list[QrelsVersion]:
    current = {version.qrels.name: version for version in current_versions(track)}
    if unknown := [name for name in names if name not in current]:
        template = _("The track has no qrels “%(name)s”. It has: %(names)s.")
        raise Refused(template % {"name": unknown[0][:50], "names": ", ".join(current) or "–"}, "qrels")
    if not names and len(current) > 1:
        template = _("The track has several qrels. Say which to publish: %(names)s.")
        raise Refused(template % {"names": ", ".join(current)}, "qrels")
    return [current[name] for name in dict.fromkeys(names or current)]


def _restamp(user: User | None, publication: Publication) -> None:
    """Outdate every cached copy. An archive is made again if there was one, or if the public can now verify it."""
    publication.stamp = new_stamp()
    publication.save()
    verifiable = publication.is_public and publication.release_qrels and publication.release_runs
    if (publication.archive or verifiable) and not publication.taken_down:
        _queue_archive(user, publication)


def _queue_archive(user: User | None, publication: Publication) -> Job:
    """Its handler needs the templates, and so is in `campaign`."""
    return jobs.enqueue("archive", {"publication_id": publication.pk}, track=publication.track, user=user)
