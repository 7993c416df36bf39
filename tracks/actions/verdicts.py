"""Checking an uploaded run, in a worker."""

from contextlib import ExitStack

from django.utils.translation import gettext_lazy as _

from evaluation.checking import check_run
from tracks import files, jobs
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.scores import score_missing
from tracks.models import Job, Run, RunFile
from tracks.queries.runs import run_rules


def _mark_failed(job: Job) -> None:
    """The fault is the server's, so the run frees its place in the allowance, and its files wait for a retry."""
    checking = Run.objects.filter(pk=job.arguments["run_id"], state=Run.State.CHECKING)
    checking.update(state=Run.State.FAILED, problems=job.problems)


@jobs.handler("check_run", _("Checking a run"), on_failure=_mark_failed)
def give_verdict(attempt: jobs.Attempt, run_id: int) -> None:
    run = Run.objects.select_related("track").get(pk=run_id)
    parts = list(run.files.all())
    uploads = [part.upload for part in parts]
    with ExitStack() as stack:
        sources = [stack.enter_context(files.upload_source(part.upload, part.name, run.encoding)) for part in parts]
        verdict = check_run(sources, run_rules(run.track))
    run.problems = [problem.as_json() for problem in verdict.problems]
    run.state = Run.State.REJECTED if verdict.run is None else Run.State.ACCEPTED
    if verdict.run is not None:
        run.copy = files.keep_written(verdict.run.write_parquet)
        run.lines, run.topic_count = len(verdict.run), len(verdict.run.topics)
    for part in parts:
        part.stored = "" if verdict.run is None else files.keep_upload(part.upload)
        part.upload = ""

    with attempt.finishing():
        track = lock_track(run.track)
        run.save(update_fields=["state", "problems", "copy", "lines", "topic_count"])
        RunFile.objects.bulk_update(parts, ["stored", "upload"])
        audit.record(None, track, "check_run", run=run.pk, name=run.name, state=run.state)
        score_missing(track, only=run)
    for key in uploads:
        files.discard_upload(key)
