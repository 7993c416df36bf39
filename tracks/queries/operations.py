"""How the site's machinery stands, for its operator and for monitoring."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db.models import Count, F, Max, Q
from django.db.models.functions import Now
from django.utils import timezone

from tracks.models import Job
from tracks.models.jobs import Worker

SILENCE_MEANS_GONE = timedelta(seconds=45)
LAST_BACKUP = "last_backup"


@dataclass(frozen=True)
class QueueState:
    name: str
    waiting: int
    running: int
    oldest_seconds: float
    """How long the oldest waiting job has waited, by the database's clock. 0 if none waits."""


def queue_states() -> list[QueueState]:
    """A parent that only awaits its children is not counted."""
    queued, running = Q(state=Job.State.QUEUED), Q(state=Job.State.RUNNING, lease_until__isnull=False)
    states = []
    for name in Job.Queue.values:
        found = Job.objects.filter(queued | running, queue=name).aggregate(
            waiting=Count("id", filter=queued),
            running=Count("id", filter=running),
            oldest=Max(Now() - F("queued_at"), filter=queued),
        )
        seconds = found["oldest"].total_seconds() if found["oldest"] else 0
        states.append(QueueState(name, found["waiting"], found["running"], round(seconds, 1)))
    return states


def live_workers() -> list[Worker]:
    return list(Worker.objects.filter(seen_at__gt=Now() - SILENCE_MEANS_GONE).order_by("name"))


def note_backup() -> None:
    cache.set(LAST_BACKUP, timezone.now(), None)


def last_backup() -> datetime | None:
    when: datetime | None = cache.get(LAST_BACKUP)
    return when
