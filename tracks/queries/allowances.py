"""How many more runs a team may send."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tracks.models import Run, Task, Team, Track
from tracks.models.runs import STANDING_STATES


@dataclass(frozen=True)
class Allowance:
    task: Task
    used: int
    renews_at: datetime | None = None
    """On a leaderboard with none left: when the next run can be sent."""

    @property
    def left(self) -> int:
        return max(self.task.allowance - self.used, 0)


def allowances(track: Track, team: Team, now: datetime) -> list[Allowance]:
    runs = track.runs.filter(team=team)
    period = timedelta(days=track.allowance_days)
    if track.leaderboard:
        spent = [*STANDING_STATES, Run.State.WITHDRAWN]
        runs = runs.filter(metered=True, state__in=spent, received_at__gt=now - period)
    else:
        # A replacement that is being checked shares its predecessor's place.
        runs = runs.filter(state__in=STANDING_STATES).exclude(replaces__state=Run.State.ACCEPTED, state="checking")
    received = list(runs.order_by("-received_at").values_list("task_id", "received_at"))
    found = []
    for task in track.tasks.all():
        times = [time for task_id, time in received if task_id == task.pk]
        waits = track.leaderboard and 0 < task.allowance <= len(times)
        found.append(Allowance(task, len(times), times[task.allowance - 1] + period if waits else None))
    return found
