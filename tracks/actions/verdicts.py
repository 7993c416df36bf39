"""Checking an uploaded run, in a worker."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evaluation.checking import check_run
from evaluation.problems import Problem, gettext_noop
from tracks import files, jobs
from tracks.actions import audit, run_places
from tracks.actions.document_checks import check_documents_again
from tracks.actions.locks import lock_track
from tracks.actions.notices import Notice, members_of, notify
from tracks.actions.scores import score_missing
from tracks.models import Job, Run, RunFile
from tracks.prepared import prepared
from tracks.queries.runs import collection_ids, files_of, run_rules

SHARE_FOR_READING = 0.7
IDENTICAL = gettext_noop("This is the same as the team's run “%(name)s”. Check that you sent the file you meant.")


@prepared
def _run(run: int) -> QuerySet[Run]:
    return Run.objects.select_related("track__collection").filter(pk=run)


@prepared
def _changeable(run: int) -> QuerySet[Run, tuple[str, str, int]]:
    return Run.objects.filter(pk=run).values_list("state", "name", "priority")


@prepared
def _contents(track: int, team: int) -> QuerySet[Run, tuple[int, str, str, str | None]]:
    return run_places.standing(track, team).order_by("pk").values_list("pk", "name", "copy", "files__stored")


def _mark_failed(job: Job) -> None:
    """The fault is the server's, so the run frees its place in the allowance, and its files wait for a retry."""
    run = Run.objects.filter(pk=job.arguments["run_id"])
    if run.filter(state=Run.State.CHECKING).update(state=Run.State.FAILED, problems=job.problems):
        notify(members_of(run.get().team_id), Notice.RUN_CHECKED, run=job.arguments["run_id"])
    run.filter(state=Run.State.WITHDRAWN, copy="").update(metered=False, problems=job.problems)


@jobs.handler("check_run", _("Checking a run"), on_failure=_mark_failed)
def give_verdict(attempt: jobs.Attempt, run_id: int, bound: bool = True) -> None:
    """`bound` says that the team's allowance applies, which matters again if a failed check is retried."""
    run = _run.one(run_id)
    if run.state == Run.State.FAILED:
        with attempt.holding():
            _take_place_again(run, bound=bound)
    parts = files_of(run_id)
    uploads = [part.upload for part in parts]
    if not all(uploads):
        return
    with ExitStack() as stack:
        sources = [stack.enter_context(files.upload_source(part.upload, part.name, run.encoding)) for part in parts]
        sources = [
            replace(source, on_progress=partial(_reading, attempt, place, len(parts)))
            for place, source in enumerate(sources)
        ]
        ids = collection_ids(run.track)
        verdict = check_run(sources, run_rules(run.track, stack.enter_context(files.kept_path(ids)) if ids else None))
    if verdict.run is not None:
        run.copy = files.keep_written(verdict.run.write_parquet)
        run.lines, run.topic_count = len(verdict.run), len(verdict.run.topics)
    for part in parts:
        part.stored = "" if verdict.run is None else files.keep_upload(part.upload, part.sha256)
        part.upload = ""

    with attempt.finishing():
        run.track = lock_track(run.track)
        run_places.lock_entry(run)
        # Its team may have withdrawn, renamed or moved it meanwhile.
        run.state, run.name, run.priority = _changeable.one(run_id)
        run.problems = [problem.as_json() for problem in (*verdict.problems, *_identical(run, parts))]
        if verdict.run is None:
            run.state = Run.State.REJECTED
        elif run.state == Run.State.CHECKING:
            _accept(run)
        run.save(update_fields=["state", "problems", "copy", "lines", "topic_count"])
        for part in parts:
            part.save(update_fields=["stored", "upload"])
        audit.record(None, run.track, "check_run", run=run.pk, name=run.name, state=run.state)
        score_missing(run.track, only=run)
        if run.copy and collection_ids(run.track) not in ("", ids):
            check_documents_again(run.track, None)
        if run.state != Run.State.WITHDRAWN:
            notify(members_of(run.team_id), Notice.RUN_CHECKED, run=run.pk)
    for key in uploads:
        files.discard_upload(key)


def _reading(attempt: jobs.Attempt, place: int, parts: int, share: float) -> None:
    attempt.progress(SHARE_FOR_READING * (place + share) / parts)


def _take_place_again(run: Run, *, bound: bool) -> None:
    """The team may have given the failed run's name or place to another."""
    run_places.lock_entry(run)
    run_places.require_place(run, bound=bound)
    run.state, run.problems = Run.State.CHECKING, []
    run.save(update_fields=["state", "problems"])


def _accept(run: Run) -> None:
    if predecessor := run_places.being_replaced(run):
        run_places.give_up_place(run.submitted_by, predecessor, to=run)
        run.refresh_from_db(fields=["priority"])
    run_places.make_way(run)
    run.state = Run.State.ACCEPTED


def _identical(run: Run, parts: Sequence[RunFile]) -> list[Problem]:
    """The copy is compared too, so that the same run is recognised when it is packed or laid out differently."""
    if not run.copy:
        return []
    sent = {part.stored for part in parts}
    for pk, name, copy, stored in _contents(run.track_id, run.team_id):
        if pk != run.pk and (copy == run.copy or stored in sent):
            return [Problem("identical", IDENTICAL, {"name": name}, "warning")]
    return []
