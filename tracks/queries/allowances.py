"""How many more runs a team may send."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet

from tracks.models import Run, Task, Team, Track
from tracks.models.runs import STANDING_STATES
from tracks.prepared import prepared


@dataclass(frozen=True)
class Allowance:
    task: Task
    used: int
    renews_at: datetime | None = None
    """On a leaderboard with none left: when the next run can be sent."""

    @property
    def left(self) -> int:
        return max(self.task.allowance - self.used, 0)


@prepared
def tasks_of(track: int) -> QuerySet[Task]:
    return Task.objects.filter(track=track)


@prepared
def _holding_places(track: int, team: int) -> QuerySet[Run, tuple[int, datetime]]:
    """A replacement that is being checked shares its predecessor's place."""
    runs = Run.objects.filter(track=track, team=team, state__in=STANDING_STATES)
    return runs.exclude(replaces__state=Run.State.ACCEPTED, state="checking").values_list("task_id", "received_at")


def allowances(track: Track, team: Team, now: datetime) -> list[Allowance]:
    period = timedelta(days=track.allowance_days)
    if track.leaderboard:
        spent = [*STANDING_STATES, Run.State.WITHDRAWN]
        runs = track.runs.filter(team=team, metered=True, state__in=spent, received_at__gt=now - period)
        received = list(runs.order_by("-received_at").values_list("task_id", "received_at"))
    else:
        received = _holding_places(track.pk, team.pk)
    found = []
    for task in tasks_of(track.pk):
        times = [time for task_id, time in received if task_id == task.pk]
        waits = track.leaderboard and 0 < task.allowance <= len(times)
        found.append(Allowance(task, len(times), times[task.allowance - 1] + period if waits else None))
    return found
