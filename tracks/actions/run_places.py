"""A run's place among its team's: its name, its share of the allowance, and its priority."""

from django.db.models import F, QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from tracks.actions import audit
from tracks.models import Entry, Run, User
from tracks.models.runs import STANDING_STATES
from tracks.prepared import prepared
from tracks.queries.allowances import allowances
from tracks.refusals import Conflict, Forbidden, Refused


def standing(track: int, team: int) -> QuerySet[Run]:
    return Run.objects.filter(track=track, team=team, state__in=STANDING_STATES)


@prepared
def standing_under(track: int, team: int, run_name: str) -> QuerySet[Run]:
    return standing(track, team).filter(name=run_name)


@prepared
def _priorities(track: int, team: int, task: int) -> QuerySet[Run, tuple[int, int, str]]:
    return standing(track, team).filter(task=task).values_list("pk", "priority", "state")


@prepared
def _locked_entry(track: int, team: int) -> QuerySet[Entry]:
    return Entry.objects.select_for_update(no_key=True).filter(track=track, team=team)


def lock_entry(run: Run) -> Entry:
    """Everything here is decided under this lock, so that two requests cannot both take the last place."""
    return _locked_entry.one(run.track_id, run.team_id)


def others_standing(run: Run) -> QuerySet[Run]:
    return standing(run.track_id, run.team_id).exclude(pk=run.pk)


def being_replaced(run: Run) -> Run | None:
    """The run's predecessor, while that still holds its place."""
    return (
        others_standing(run).filter(pk=run.replaces_id, state=Run.State.ACCEPTED).first() if run.replaces_id else None
    )


def require_free_name(run: Run) -> None:
    predecessor = being_replaced(run) if run.state != Run.State.ACCEPTED else None
    if any(other not in (run, predecessor) for other in standing_under(run.track_id, run.team_id, run.name)):
        message = _("The team already has a run named “%(name)s”. Choose another name, or replace that run.")
        raise Refused(message % {"name": run.name}, "name")


def require_place(run: Run, *, bound: bool) -> None:
    """Refuse a run that is about to stand and has no room. An organiser's is not `bound` by the allowance."""
    replacing = being_replaced(run)
    if replacing and others_standing(run).filter(replaces=replacing, state=Run.State.CHECKING).exists():
        raise Conflict(_("Another replacement for that run is being checked. Wait for its verdict."), "replaces")
    require_free_name(run)
    if bound and (run.track.leaderboard or not replacing):
        require_allowance(run)


def require_allowance(run: Run) -> None:
    [allowance] = (each for each in allowances(run.track, run.team, timezone.now()) if each.task.pk == run.task_id)
    if allowance.left:
        return
    if allowance.renews_at:
        time = formats.date_format(timezone.localtime(allowance.renews_at), "j E Y, H:i e")
        raise Forbidden(_("Your team has used its allowance. It can send another run after %(time)s.") % {"time": time})
    if not allowance.task.allowance:
        raise Forbidden(_("This task takes no runs."))
    raise Forbidden(_("Your team has used its allowance for this task. Withdraw or replace a run."))


def last_priority(run: Run) -> int:
    """The priority that puts the run after the team's others."""
    return max((priority for priority, _state in _others_priorities(run)), default=0) + 1


def make_way(run: Run) -> None:
    """If an accepted run holds this one's priority, move it and those after it down."""
    if (run.priority, Run.State.ACCEPTED) in _others_priorities(run):
        others_standing(run).filter(task=run.task_id, priority__gte=run.priority).update(priority=F("priority") + 1)


def _others_priorities(run: Run) -> list[tuple[int, str]]:
    held = _priorities(run.track_id, run.team_id, run.task_id)
    return [(priority, state) for pk, priority, state in held if pk != run.pk]


def give_up_place(user: User | None, run: Run, *, to: Run | None = None) -> None:
    """Withdraw the run, perhaps `to` a replacement. Those after it move up, unless another has its priority."""
    run.state, run.withdrawn_at = Run.State.WITHDRAWN, timezone.now()
    run.save(update_fields=["state", "withdrawn_at"])
    others = others_standing(run).filter(task=run.task_id)
    if not others.filter(priority=run.priority).exists():
        others.filter(priority__gt=run.priority).update(priority=F("priority") - 1)
    audit.record(user, run.track, "withdraw_run", run=run.pk, name=run.name, **({"replaced_by": to.pk} if to else {}))
