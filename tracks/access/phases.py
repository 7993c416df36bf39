"""What the calendar permits."""

from datetime import datetime

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tracks.models import Entry, PoolExtension, Publication, Track
from tracks.prepared import prepared


class Stage(models.TextChoices):
    PREPARING = "preparing", _("In preparation")
    TOPICS_OUT = "topics_out", _("Topics released")
    OPEN = "open", _("Open for runs")
    CLOSED = "closed", _("Closed for runs")
    JUDGING = "judging", _("Being judged")
    PUBLISHED = "published", _("Results released")
    LEADERBOARD = "leaderboard", _("Open as a leaderboard")


def topics_released(track: Track, now: datetime | None = None) -> bool:
    if track.reopened_at:
        return True
    return track.topics_released_at is not None and track.topics_released_at <= (now or timezone.now())


def has_opened(track: Track, now: datetime) -> bool:
    return topics_released(track, now) and (track.opens_at is None or track.opens_at <= now)


def deadline_for(track: Track, entry: Entry | None) -> datetime | None:
    """An extension never shortens the time that a team has. A reopened track has no deadline."""
    if track.reopened_at:
        return None
    if track.deadline and entry and entry.extended_deadline:
        return max(track.deadline, entry.extended_deadline)
    return track.deadline


def with_stage(tracks: QuerySet[Track]) -> QuerySet[Track]:
    """For a list: `stage` then needs no query of its own for each track."""
    return tracks.annotate(
        has_release=Exists(_releases().filter(track=OuterRef("pk"))),
        has_pool=Exists(PoolExtension.objects.filter(track=OuterRef("pk"))),
    )


def _releases() -> QuerySet[Publication]:
    return Publication.objects.exclude(audience=Publication.Audience.ORGANISERS)


@prepared
def _a_release(track: int) -> QuerySet[Publication, int]:
    return _releases().filter(track=track).order_by().values_list("pk", flat=True)[:1]


def results_released(track: Track) -> bool:
    return bool(track.has_release if hasattr(track, "has_release") else _a_release(track.pk))


def why_closed(track: Track, entry: Entry | None, now: datetime) -> str:
    """Why the team can neither send nor change runs at this time. Empty if it can."""
    if (deadline := deadline_for(track, entry)) and now > deadline:
        return gettext("The deadline has passed.")
    if not track.leaderboard and results_released(track):
        return gettext("The track's results are out, so it takes no more runs.")
    return "" if has_opened(track, now) else gettext("The track is not open for runs yet.")


def running_extensions(track: Track) -> int:
    """How many teams can still send runs although the others' deadline has passed."""
    now = timezone.now()
    if not (deadline := deadline_for(track, None)) or now <= deadline:
        return 0
    if not track.leaderboard and results_released(track):
        return 0
    return track.entries.filter(state=Entry.State.APPROVED, extended_deadline__gte=now).count()


def awaits_runs(track: Track) -> bool:
    """Whether pooling or releasing results now would leave out runs that are still to come in time."""
    return not track.leaderboard and (not why_closed(track, None, timezone.now()) or bool(running_extensions(track)))


def stage(track: Track) -> Stage:
    now = timezone.now()
    if track.leaderboard and not why_closed(track, None, now):
        return Stage.LEADERBOARD
    if results_released(track):
        return Stage.PUBLISHED
    if track.has_pool if hasattr(track, "has_pool") else track.pool_extensions.exists():
        return Stage.JUDGING
    if track.deadline and track.deadline < now:
        return Stage.CLOSED
    if has_opened(track, now):
        return Stage.OPEN
    return Stage.TOPICS_OUT if topics_released(track, now) else Stage.PREPARING
