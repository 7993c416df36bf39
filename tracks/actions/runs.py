"""Taking a run in. `tracks.actions.verdicts` checks it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks import files, jobs
from tracks.access import phases
from tracks.access.runs import require_open, require_participant
from tracks.access.standing import Standing
from tracks.actions import audit, run_form, run_places
from tracks.models import Entry, Job, Run, RunFile, Task, Team, Topic
from tracks.models.teams import BASELINE_TEAM
from tracks.prepared import prepared
from tracks.refusals import Conflict, Forbidden, Refused, validate

SAID_OF_A_RUN = ("name", "task_id", "description", "type", "answers", "encoding", "replaces_id")


def submit_run(
    who: Standing,
    sent: Sequence[File],
    *,
    name: str,
    task: str = "",
    description: str = "",
    type: str = "",
    priority: int | None = None,
    answers: Mapping[str, str] | None = None,
    encoding: str = "",
    key: str = "",
    replaces: int | None = None,
    team: str = "",
    baseline: bool = False,
    late: bool | None = None,
    received_at: datetime | None = None,
) -> Run:
    """Store the files and queue their check. A request that repeats an earlier one gets that one's run.

    An organiser names a team or submits a baseline, and is then bound by neither phase nor allowance.
    """
    received_at = received_at or timezone.now()
    track = who.track
    bound = _acts_for_own_team(who, team, organisers_only=baseline or late is not None, replaces=replaces)
    predecessor = _predecessor(who, replaces, bound=bound)
    if not sent:
        raise Refused(_("Choose the run's file."), "file")
    run = Run(
        track=track,
        task=_task(who, task, predecessor),
        submitted_by=who.user,
        received_at=received_at,
        name=name.strip(),
        description=description,
        type=run_form.chosen_type(track, type),
        priority=1 if priority is None else priority,
        answers=run_form.checked_answers(track, answers or {}, complete=bound),
        encoding=encoding,
        key=key,
        replaces=predecessor,
        baseline=baseline or (predecessor.baseline if predecessor else not bound and not team),
        late=phases.results_released(track) if late is None else late,
        metered=bound and track.leaderboard,
    )
    run_form.check_details(run)
    uploads = [files.receive(file) for file in sent]
    taken = False
    try:
        with transaction.atomic():
            run.team = _team(who, team, predecessor, bound=bound)
            entry = run_places.lock_entry(run)
            if first := _first_time(run, uploads):
                return first
            if bound:
                require_open(track, entry, received_at, predecessor)
            _require_something_to_do(run)
            run_places.require_place(run, bound=bound)
            if priority is None:
                run.priority = predecessor.priority if predecessor else run_places.last_priority(run)
            _record(who, run, uploads, bound=bound)
            taken = True
    finally:
        if not taken:
            for upload in uploads:
                files.discard_upload(upload.key)
    return run


def _acts_for_own_team(who: Standing, team: str, *, organisers_only: bool, replaces: int | None) -> bool:
    """An organiser who is also in a team is a participant like any other, unless the request says otherwise."""
    if who.organises:
        of_another = replaces and who.track.runs.filter(pk=replaces).exclude(team=who.team).exists()
        if team or organisers_only or of_another or who.team is None:
            return False
        if not who.participates:
            raise Refused(_("Name the team that the run belongs to, or mark it as a baseline."), "team")
    require_participant(who)
    if organisers_only or (who.team and team not in ("", who.team.name)):
        raise Forbidden(_("Only an organiser can submit for another team, or mark a run as a baseline or as late."))
    return True


def _predecessor(who: Standing, run_id: int | None, *, bound: bool) -> Run | None:
    if run_id is None:
        return None
    runs = who.track.runs.filter(team=who.team) if bound else who.track.runs.all()
    if run := runs.filter(pk=run_id).first():
        return run
    raise Refused(_("The team has no such run to replace in this track."), "replaces")


def _task(who: Standing, slug: str, predecessor: Run | None) -> Task:
    if predecessor is None:
        return run_form.chosen_task(who.track, slug)
    if slug not in ("", predecessor.task.slug):
        raise Refused(_("A replacement stays in its predecessor's task."), "task")
    return predecessor.task


def _team(who: Standing, name: str, predecessor: Run | None, *, bound: bool) -> Team:
    if bound:
        assert who.team is not None
        return who.team
    if predecessor:
        if name not in ("", predecessor.team.name):
            raise Refused(_("The team has no such run to replace in this track."), "replaces")
        return predecessor.team
    name = " ".join(name.split()) or _baseline_team(who)
    validate(Team(name=name))
    team = Team.objects.get_or_create(campaign=who.campaign, name=name)[0]
    Entry.objects.get_or_create(track=who.track, team=team, defaults={"state": Entry.State.APPROVED})
    return team


def _baseline_team(who: Standing) -> str:
    """Never a team that people have given this name, since they would see the runs."""
    peopled = who.campaign.teams.filter(name__istartswith=BASELINE_TEAM, memberships__isnull=False)
    taken = {name.casefold() for name in peopled.values_list("name", flat=True)}
    names = (f"{BASELINE_TEAM} {number}" if number > 1 else BASELINE_TEAM for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


@prepared
def _under_key(track: int, team: int, key: str) -> QuerySet[Run]:
    return Run.objects.filter(track=track, team=team, key=key)


@prepared
def _a_topic(track: int) -> QuerySet[Topic, int]:
    return Topic.objects.filter(track=track).order_by().values_list("pk", flat=True)[:1]


def _first_time(run: Run, uploads: Sequence[files.Upload]) -> Run | None:
    """The run that this request has already made: by its key or, if that one still stands, by all that it says."""
    sent = sorted(upload.sha256 for upload in uploads)

    def same_files(earlier: Run) -> bool:
        return sorted(earlier.files.values_list("sha256", flat=True)) == sent

    if run.key and (first := _under_key.first(run.track_id, run.team_id, run.key)):
        if first.name != run.name or not same_files(first):
            raise Conflict(_("This key was used for a different run. Make a new key for each run."), "key")
        return first
    for first in run_places.standing_under(run.track_id, run.team_id, run.name):
        if all(getattr(first, field) == getattr(run, field) for field in SAID_OF_A_RUN) and same_files(first):
            return first
    return None


def _require_something_to_do(run: Run) -> None:
    if not _a_topic(run.track_id):
        raise Conflict(_("The track has no topics yet, so a run cannot be checked. An organiser must import them."))
    if run.replaces_id and not run_places.being_replaced(run):
        raise Conflict(_("Only an accepted run can be replaced. Submit this one as a new run."), "replaces")


def _record(who: Standing, run: Run, uploads: Sequence[files.Upload], *, bound: bool) -> None:
    run.save()
    RunFile.objects.bulk_create(
        RunFile(run=run, name=up.name, size=up.size, sha256=up.sha256, upload=up.key) for up in uploads
    )
    arguments = {"run_id": run.pk, "bound": bound}
    jobs.enqueue("check_run", arguments, track=run.track, user=who.user, queue=Job.Queue.PROMPT)
    audit.record(who.user, run.track, "submit_run", run=run.pk, name=run.name, team=run.team.name)
