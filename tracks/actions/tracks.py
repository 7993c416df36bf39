"""Creating a track and changing its settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks.access import phases
from tracks.access.standing import CampaignStanding, Standing, organised_track
from tracks.actions import audit, track_checks
from tracks.actions.locks import lock_track
from tracks.actions.rounds import follow_rounds
from tracks.actions.scores import score_missing
from tracks.models import Run, Task, Track
from tracks.presets import PRESETS, scale_of
from tracks.refusals import Conflict, Refused, unique, validate

COPIED = (
    *("kind", "description", "guidelines", "registration_open", "grades", "relevant_from", "measures"),
    *("pool_depth", "assessors_per_pair", "merge_rule", "anonymous", "allowance_days"),
    *("run_types", "questions", "max_depth", "missing_topics_fail"),
)
"""What next year's track inherits. Dates, topics, teams and runs belong to one year."""
SCORED_BY = {"kind", "measures", "grades", "relevant_from"}
MOST_TASKS = 50


@transaction.atomic
def create_track(
    who: CampaignStanding,
    *,
    slug: str,
    title: str,
    preset: str = "",
    copy_of: str = "",
    tasks: Sequence[Mapping[str, Any]] = (),
    follows: Sequence[str] = (),
    **settings: Any,
) -> Track:
    """Settings that are given win over those of a preset or of the track to copy, and those over the kind's."""
    who.require_campaign_organiser()
    if preset and copy_of:
        raise Refused(_("Start from a preset or from another track, not from both."), "preset")
    settings = {name: value for name, value in settings.items() if name != "measures" or value}
    if copy_of:
        model = organised_track(who.visitor, copy_of, "copy_of")
        settings = {**_inherited(model, who), **settings}
        tasks = tasks or [dict(task) for task in model.tasks.values("slug", "title", "allowance")]
    kind = track_checks.known_kind(settings.get("kind", "ranked"))
    if preset:
        if preset not in PRESETS:
            raise Refused(_("The preset must be one of: %(presets)s.") % {"presets": ", ".join(PRESETS)}, "preset")
        settings = {**PRESETS[preset].settings(ranked=kind.ranked), **settings}
    settings = {"measures": kind.default_measures, "max_depth": kind.default_depth, **settings}
    if kind.default_grades:
        settings.setdefault("grades", scale_of(kind.default_grades))

    track = Track(campaign=who.campaign, slug=slug, title=title, **track_checks.tidied(settings))
    track_checks.check_settings(track)
    with unique(_("Another track on this site has this short name. Choose a different one."), "slug"):
        track.save()
    _set_tasks(track, tasks or [{"slug": "main", "title": _("Main task")}])
    audit.record(who.user, track, "create_track", title=title, preset=preset, copy_of=copy_of)
    follow_rounds(who.user, track, follows)
    return track


@transaction.atomic
def change_track(
    who: Standing,
    *,
    tasks: Sequence[Mapping[str, Any]] | None = None,
    follows: Sequence[str] | None = None,
    **settings: Any,
) -> Track:
    """Change the settings that are given. `tasks` and `follows`, if given, are the whole new lists."""
    who.require_organiser()
    track = lock_track(who.track)
    changes = {name: value for name, value in track_checks.tidied(settings).items() if getattr(track, name) != value}
    if "leaderboard" in changes:
        reopening = changes["leaderboard"] and phases.results_released(track)
        changes["reopened_at"] = timezone.now() if reopening else None
    if "kind" in changes and track.runs.exclude(state=Run.State.REJECTED).exists():
        raise Conflict(_("The track has runs, which were read for its present kind. Make a new track."), "kind")
    grades = set(track.grade_values)
    for name, value in changes.items():
        setattr(track, name, value)
    if changes:
        track_checks.check_settings(track)
        track_checks.refuse_losing_grades(track, grades.difference(track.grade_values))
        if changes.keys() & SCORED_BY:
            track_checks.refuse_measures_unsuited_to_qrels(track)
        track.save(update_fields=list(changes))
        audit.record(who.user, track, "change_track", **changes)
    if tasks is not None and _set_tasks(track, tasks):
        audit.record(who.user, track, "change_track", tasks=list(track.tasks.values("slug", "title", "allowance")))
    if follows is not None:
        follow_rounds(who.user, track, follows)
    if changes.keys() & SCORED_BY:
        score_missing(track)
    who.track = track
    return track


@transaction.atomic
def open_now(who: Standing) -> Track:
    """Release the topics, if they are not out yet, and take runs from this moment."""
    who.require_organiser()
    track, now = lock_track(who.track), timezone.now()
    if not track.topics.exists():
        raise Conflict(_("The track has no topics yet. Import them first."))
    if (deadline := phases.deadline_for(track, None)) and deadline < now:
        raise Conflict(_("The deadline has passed. Move it to take more runs."))
    released = min(track.topics_released_at or now, now)
    return change_track(who, topics_released_at=released, opens_at=track.opens_at and min(track.opens_at, now))


@transaction.atomic
def close_now(who: Standing) -> Track:
    """Bring the deadline forward to this moment. A team's extension still holds."""
    who.require_organiser()
    track, now = lock_track(who.track), timezone.now()
    if track.reopened_at:
        return change_track(who, leaderboard=False)
    opens = track.opens_at and min(track.opens_at, now)
    return change_track(who, opens_at=opens, deadline=min(track.deadline or now, now))


@transaction.atomic
def reopen(who: Standing) -> Track:
    """Take runs again after the results are out, as a leaderboard. They are marked late."""
    who.require_organiser()
    track, now = lock_track(who.track), timezone.now()
    if not phases.results_released(track):
        raise Conflict(_("Only a track whose results are out can be reopened."))
    return change_track(who, leaderboard=True, reopened_at=track.reopened_at or now)


def _inherited(model: Track, who: CampaignStanding) -> dict[str, Any]:
    settings = {name: getattr(model, name) for name in COPIED}
    settings["leaderboard"] = model.leaderboard and not model.reopened_at
    if model.campaign_id == who.campaign.pk:
        settings["collection_id"] = model.collection_id
    return settings


def _set_tasks(track: Track, wanted: Sequence[Mapping[str, Any]]) -> bool:
    """Make these the track's tasks, matched by short name. Say whether anything changed."""
    if not 0 < len(wanted) <= MOST_TASKS:
        raise Refused(_("A track has from 1 to %(limit)s tasks.") % {"limit": MOST_TASKS}, "tasks")
    if twice := track_checks.repeated(task["slug"] for task in wanted):
        raise Refused(_("“%(name)s” is listed twice. Remove one.") % {"name": twice[0]}, "tasks")
    present = {task.slug: task for task in track.tasks.select_for_update()}
    changed = False
    for fields in wanted:
        task = present.pop(fields["slug"], None) or Task(track=track, title=fields["slug"])
        if task.pk is None or any(getattr(task, name) != value for name, value in fields.items()):
            for name, value in fields.items():
                setattr(task, name, value)
            validate(task)
            task.save()
            changed = True
    for task in present.values():
        if task.runs.exists():
            message = _("The task “%(task)s” has runs, so it must stay. To close it, set its allowance to 0.")
            raise Conflict(message % {"task": task.slug}, "tasks")
        task.delete()
    return changed or bool(present)
