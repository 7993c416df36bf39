"""Scoring whatever has no score yet. Accepting a run, new qrels and new measures all end here."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from evaluation.score_matrix import with_parts
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.models import Job, QrelsVersion, Run, Score, Track
from tracks.queries.qrels import versions_in_force
from tracks.queries.scores import ScoreSettings, prepared_scorer, score_run, unscored_runs

# Large enough that a job's own cost does not show, small enough that rescoring spreads over the workers.
LINES_IN_A_JOB = 2_500_000
RUNS_IN_A_JOB = 25


def score_missing(track: Track, *, only: Run | None = None, parent: Job | None = None) -> None:
    """Queue the scoring of accepted runs on each current qrels version. The caller holds the track's lock."""
    for version in versions_in_force(track.pk):
        settings = ScoreSettings.of(track, version)
        runs = unscored_runs(track, version, settings)
        if only:
            runs = runs.filter(pk=only.pk)
        for batch in _batches(runs.order_by("pk").values_list("pk", "lines")):
            arguments = {"version_id": version.pk, "settings": asdict(settings), "run_ids": batch}
            queue = Job.Queue.PROMPT if only else Job.Queue.BULK
            jobs.enqueue("score_runs", arguments, track=track, parent=parent, queue=queue)


@transaction.atomic
def rescore(who: Standing) -> Job:
    """Fill the gaps left by a failed job, or by an upgrade that changed the scorer."""
    who.require_organiser()
    audit.record(who.user, who.track, "rescore")
    return jobs.enqueue("score_missing", {}, track=who.track, user=who.user)


@jobs.handler("score_missing", _("Scoring runs"))
def _score_missing(attempt: jobs.Attempt) -> None:
    assert attempt.job.track is not None
    with attempt.finishing():
        score_missing(lock_track(attempt.job.track), parent=attempt.job)


@jobs.handler("score_runs", _("Scoring runs"))
def _score_runs(attempt: jobs.Attempt, version_id: int, settings: dict[str, Any], run_ids: list[int]) -> None:
    version = QrelsVersion.objects.get(pk=version_id)
    chosen = ScoreSettings.from_json(settings).under_this_scorer()
    assert attempt.job.track is not None
    scores = []
    for run in unscored_runs(attempt.job.track, version, chosen).filter(pk__in=run_ids).only("copy"):
        figures = score_run(prepared_scorer(version.file, chosen), run.copy, chosen)
        scores.append(
            Score(
                run=run,
                qrels=version,
                settings=chosen.digest,
                means=figures.means,
                by_topic=files.keep_written(with_parts(figures).write_parquet),
                warnings=[warning.as_json() for warning in figures.warnings],
            )
        )
        attempt.progress(len(scores) / len(run_ids))
    with attempt.finishing():
        Score.objects.bulk_create(scores, ignore_conflicts=True)


def _batches(runs: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for run_id, lines in runs:
        batch.append(run_id)
        total += lines
        if total >= LINES_IN_A_JOB or len(batch) >= RUNS_IN_A_JOB:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
