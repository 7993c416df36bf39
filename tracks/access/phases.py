"""What the calendar permits."""

from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tracks.models import Entry, Publication, Track


class Stage(models.TextChoices):
    PREPARING = "preparing", _("In preparation")
    TOPICS_OUT = "topics_out", _("Topics released")
    OPEN = "open", _("Open for runs")
    CLOSED = "closed", _("Closed for runs")
    JUDGING = "judging", _("Being judged")
    PUBLISHED = "published", _("Results released")


def topics_released(track: Track, now: datetime | None = None) -> bool:
    return track.topics_released_at is not None and track.topics_released_at <= (now or timezone.now())


def has_opened(track: Track, now: datetime) -> bool:
    return topics_released(track, now) and (track.opens_at is None or track.opens_at <= now)


def deadline_for(track: Track, entry: Entry | None) -> datetime | None:
    """An extension never shortens the time that a team has."""
    if track.deadline and entry and entry.extended_deadline:
        return max(track.deadline, entry.extended_deadline)
    return track.deadline


def results_released(track: Track) -> bool:
    return track.publications.exclude(audience=Publication.Audience.ORGANISERS).exists()


def stage(track: Track) -> Stage:
    now = timezone.now()
    if results_released(track):
        return Stage.PUBLISHED
    if track.pool_extensions.exists():
        return Stage.JUDGING
    if track.deadline and track.deadline < now:
        return Stage.CLOSED
    if has_opened(track, now):
        return Stage.OPEN
    return Stage.TOPICS_OUT if topics_released(track, now) else Stage.PREPARING
