"""Clearing what nobody needs any more. Nothing that people made is touched."""

import json
import re
from collections.abc import Callable
from datetime import timedelta

from django.core.management import call_command
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from tracks import files
from tracks.models import Import, Job, RunFile
from tracks.models.jobs import OPEN_STATES, Worker
from tracks.storage import PARTIAL, site_storage

UPLOADS_WAIT = timedelta(days=7)
JOBS_STAY = timedelta(days=30)
JOBS_AT_ONCE = 500
CHORES: list[Callable[[], None]] = []


def chore(work: Callable[[], None]) -> Callable[[], None]:
    """Register more clearing, which is done about once an hour."""
    CHORES.append(work)
    return work


def tidy() -> None:
    for work in CHORES:
        work()
    _clear_jobs()
    _clear_files()
    Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
    call_command("clearsessions", skip_checks=True)


def _clear_jobs() -> None:
    """A job stays while it can be retried, and while anything else refers to it. So children go before parents."""
    old = Job.objects.filter(finished_at__lt=timezone.now() - JOBS_STAY, fault="")
    for relation in Job._meta.get_fields(include_hidden=True):
        if relation.auto_created and relation.related_model and relation.remote_field:
            referring = relation.related_model._base_manager.filter(**{relation.remote_field.name: OuterRef("pk")})
            old = old.exclude(Exists(referring))
    while job_ids := list(old.values_list("pk", flat=True)[:JOBS_AT_ONCE]):
        old.filter(pk__in=job_ids).delete()


def _clear_files() -> None:
    storage, now = site_storage(), timezone.now()
    for folder in (PARTIAL, files.HOLDS):
        for name, written in storage.listing(folder).items():
            if now - written > files.LONGEST_HOLD:
                storage.delete(f"{folder}/{name}")
    if old := {key for key, written in storage.listing(files.UPLOADS).items() if now - written > UPLOADS_WAIT}:
        for key in old - _awaited_uploads():
            files.discard_upload(key)


def _awaited_uploads() -> set[str]:
    """Those of runs with no verdict, of imports not yet confirmed, and those named in a job that may still run."""
    keys = set(RunFile.objects.exclude(upload="").values_list("upload", flat=True))
    keys.update(Import.objects.exclude(upload="").values_list("upload", flat=True))
    for arguments in Job.objects.filter(Q(state__in=OPEN_STATES) | ~Q(fault="")).values_list("arguments", flat=True):
        keys.update(re.findall("[0-9a-f]{32}", json.dumps(arguments)))
    return keys
