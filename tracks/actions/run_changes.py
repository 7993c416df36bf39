"""What can be done to a run once it is in: by its team until the deadline, and by an organiser at any time."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks.access.runs import require_open, require_participant
from tracks.access.standing import Standing
from tracks.actions import audit, run_form, run_places
from tracks.actions.locks import lock_track
from tracks.actions.scores import score_missing
from tracks.models import Run
from tracks.models.runs import STANDING_STATES
from tracks.refusals import Conflict, Forbidden, Hidden, Refused


@transaction.atomic
def withdraw_run(who: Standing, run: Run) -> Run:
    """Its files stay. If it is being checked, it still gets its verdict, but is not accepted."""
    run = _held(who, run)
    if run.state in STANDING_STATES:
        run_places.give_up_place(who.user, run)
    elif run.state != Run.State.WITHDRAWN:
        raise Conflict(_("This run was not accepted, so there is nothing to withdraw."))
    return run


@transaction.atomic
def restore_run(who: Standing, run: Run) -> Run:
    """Take back a withdrawal, if the run's name and a place in the allowance are still free."""
    run = _held(who, run)
    if run.state == Run.State.ACCEPTED:
        return run
    if run.state != Run.State.WITHDRAWN or not run.copy:
        raise Conflict(_("Only a withdrawn run that passed its check can be restored."))
    run.state, run.withdrawn_at, run.priority = Run.State.ACCEPTED, None, run_places.last_priority(run)
    run_places.require_free_name(run)
    if not who.organises and not (run.track.leaderboard and run.metered):
        if run.track.leaderboard:
            raise Conflict(_("This run is from before the leaderboard. Submit its file again."))
        run_places.require_allowance(run)
    run.save(update_fields=["state", "withdrawn_at", "priority"])
    audit.record(who.user, run.track, "restore_run", run=run.pk, name=run.name)
    score_missing(run.track, only=run)
    return run


@transaction.atomic
def change_run(who: Standing, run: Run, **details: Any) -> Run:
    """Change what is said about a run: name, description, type, answers or priority, and the organiser's flags."""
    run = _held(who, run)
    _require_standing(run)
    if details.keys() & {"baseline", "late"} and not who.organises:
        raise Forbidden(_("Only an organiser can submit for another team, or mark a run as a baseline or as late."))
    if details.get("type", run.type) != run.type:
        details["type"] = run_form.chosen_type(run.track, details["type"])
    if "answers" in details:
        details["answers"] = run_form.checked_answers(run.track, details["answers"], complete=not who.organises)
    changes = {name: value for name, value in details.items() if getattr(run, name) != value}
    if not changes:
        return run
    for name, value in changes.items():
        setattr(run, name, value)
    run_form.check_details(run)
    if "name" in changes:
        run_places.require_free_name(run)
    if "priority" in changes:
        order = list(run_places.others_standing(run).filter(task=run.task).order_by("priority", "pk"))
        order.insert(run.priority - 1, run)
        _number(order)
    run.save(update_fields=list(changes))
    audit.record(who.user, run.track, "change_run", run=run.pk, **{"name": run.name, **changes})
    return run


@transaction.atomic
def move_run(who: Standing, run: Run, places: int) -> Run:
    """Move a run down its team's order of judging, or up if `places` is negative."""
    run = _held(who, run)
    _require_standing(run)
    order = sorted(
        [run, *run_places.others_standing(run).filter(task=run.task)], key=lambda each: (each.priority, each.pk)
    )
    place = order.index(run)
    order.insert(max(place + places, 0), order.pop(place))
    _number(order)
    audit.record(who.user, run.track, "change_run", run=run.pk, name=run.name, priority=run.priority)
    return run


def _number(order: Sequence[Run]) -> None:
    for priority, run in enumerate(order, 1):
        run.priority = priority
    Run.objects.bulk_update(order, ["priority"], batch_size=500)


def _require_standing(run: Run) -> None:
    if run.state not in STANDING_STATES:
        raise Refused(_("Only a run that is accepted or being checked can be changed."))


def _held(who: Standing, run: Run) -> Run:
    """The run as it is now, locked, if this user may change it."""
    if run.track_id != who.track.pk or not (who.organises or run.team == who.team):
        raise Hidden
    track, entry = lock_track(who.track), run_places.lock_entry(run)
    run = Run.objects.select_related("team", "task").get(pk=run.pk)
    run.track = track
    if not who.organises:
        require_participant(who)
        require_open(track, entry, timezone.now(), run)
    return run
