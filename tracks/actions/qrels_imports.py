from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from evaluation.formats.qrels import read_qrels
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions.qrels import DEFAULT_NAME, finish_with_qrels
from tracks.models import Job


def import_qrels(who: Standing, file: File, *, name: str = DEFAULT_NAME, encoding: str = "") -> Job:
    who.require_organiser()
    arguments = {"upload": asdict(files.receive(file)), "name": name, "encoding": encoding}
    with transaction.atomic():
        return jobs.enqueue("import_qrels", arguments, track=who.track, user=who.user)


@jobs.handler("import_qrels", _("Importing qrels and scoring the runs"))
def _import_qrels(attempt: jobs.Attempt, upload: dict[str, Any], name: str, encoding: str) -> None:
    track = attempt.job.track
    assert track is not None
    with files.upload_source(upload["key"], upload["name"], encoding) as source:
        qrels = read_qrels(source, grades=track.grade_values)
    origin = {"file": upload["name"], "sha256": upload["sha256"]}
    finish_with_qrels(attempt, name, qrels, qrels.warnings, origin=origin)
    files.discard_upload(upload["key"])
