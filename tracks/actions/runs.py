"""Taking a run in. `tracks.actions.verdicts` checks it."""

from collections.abc import Sequence
from datetime import datetime

from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tracks import files, jobs
from tracks.access import phases
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.models import Entry, Job, Run, RunFile, Task, Team
from tracks.models.runs import STANDING_STATES
from tracks.refusals import Forbidden, Refused, validate


def submit_run(
    who: Standing,
    sent: Sequence[File],
    *,
    name: str,
    team: str = "",
    description: str = "",
    encoding: str = "",
) -> Run:
    """Store the files and queue their check. An organiser names a team, and is bound by neither phase nor allowance."""
    received_at = timezone.now()
    for_team = who.organises and bool(team)
    if not for_team:
        _require_open(who, received_at)
    task = who.track.tasks.earliest("pk")
    run = Run(track=who.track, task=task, submitted_by=who.user, received_at=received_at, name=name)
    run.description, run.encoding = description, encoding
    validate(run)
    uploads = [files.receive(file) for file in sent]
    try:
        with transaction.atomic():
            entry = _enter(who, team) if for_team else who.entry
            assert entry is not None
            run.team = Entry.objects.select_for_update(no_key=True).get(pk=entry.pk).team
            standing = who.track.runs.filter(team=run.team, state__in=STANDING_STATES)
            if standing.filter(name=name).exists():
                raise Refused(_("The team already has a run of this name. Choose another."), "name")
            if not for_team:
                _require_allowance(task, standing.filter(task=task).count())
            run.priority = standing.filter(task=task).count() + 1
            run.save()
            RunFile.objects.bulk_create(
                RunFile(run=run, name=up.name, size=up.size, sha256=up.sha256, upload=up.key) for up in uploads
            )
            jobs.enqueue("check_run", {"run_id": run.pk}, track=who.track, user=who.user, queue=Job.Queue.PROMPT)
            audit.record(who.user, who.track, "submit_run", run=run.pk, name=name, team=run.team.name)
    except Refused:
        for upload in uploads:
            files.discard_upload(upload.key)
        raise
    return run


def _require_open(who: Standing, now: datetime) -> None:
    if not who.participates:
        if who.organises:
            raise Refused(_("Name the team that the run belongs to."), "team")
        raise Forbidden(_("Only a team that is admitted to the track and has signed the agreement can submit."))
    deadline = phases.deadline_for(who.track, who.entry)
    if not phases.has_opened(who.track, now):
        raise Forbidden(_("The track is not open for runs yet."))
    if deadline and now > deadline:
        raise Forbidden(_("The deadline has passed."))
    if phases.results_released(who.track):
        raise Forbidden(_("The track's results are out, so it takes no more runs."))


def _require_allowance(task: Task, used: int) -> None:
    if used >= task.allowance:
        raise Forbidden(_("Your team has used its allowance for this task. Withdraw or replace a run."))


def _enter(who: Standing, name: str) -> Entry:
    validate(Team(name=name))
    team = Team.objects.get_or_create(campaign=who.campaign, name=name)[0]
    return Entry.objects.get_or_create(track=who.track, team=team, defaults={"state": Entry.State.APPROVED})[0]
