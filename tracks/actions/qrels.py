"""A new version of a track's qrels, whether frozen from its judgments or imported."""

from collections.abc import Iterable
from typing import Any

from evaluation.problems import Problem
from evaluation.qrels import Qrels
from tracks import files, jobs
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.scores import score_missing
from tracks.models import QrelsSet, QrelsVersion

DEFAULT_NAME = "main"


def finish_with_qrels(
    attempt: jobs.Attempt, name: str, qrels: Qrels, warnings: Iterable[Problem] = (), **fields: Any
) -> None:
    """End a job by making `qrels` the current version of that name. The job is done when every run is scored.

    `fields` are those of `QrelsVersion`: its origin at least. The track's first qrels become its primary ones.
    """
    job = attempt.job
    assert job.track is not None
    fields = {"grades": job.track.grades, "size": len(qrels), "topic_count": len(qrels.topics), **fields}
    file = files.keep_written(qrels.write_parquet)
    with attempt.finishing(warnings) as result:
        track = lock_track(job.track)
        named = QrelsSet.objects.get_or_create(
            track=track, name=name, defaults={"primary": not track.qrels_sets.exists()}
        )[0]
        named.current = QrelsVersion.objects.create(
            qrels=named, number=named.versions.count() + 1, file=file, created_by=job.user, **fields
        )
        named.save(update_fields=["current"])
        result.update(qrels=name, version=named.current.number)
        audit.record(job.user, track, job.kind, **result)
        score_missing(track, parent=job)
