"""Clearing away archives that are no longer any publication's. They can be made again, and may be gigabytes each."""

import io

from django.apps import apps
from django.core.files.storage import default_storage
from django.utils import timezone

from tracks import files, jobs
from tracks.models import Job
from tracks.models.fields import StoredFileField
from tracks.models.jobs import OPEN_STATES
from tracks.storage import site_storage

REPLACED = "replaced"
"""The folder with an empty file for each archive that is to go, whose date says since when."""


def let_go(archive: str) -> None:
    """It stays a day longer, for whoever is downloading it or taking a backup that names it."""
    if archive:
        default_storage.delete(f"{REPLACED}/{archive}")
        default_storage.save(f"{REPLACED}/{archive}", io.BytesIO())


@jobs.chore
def clear_replaced_archives() -> None:
    for archive, since in site_storage().listing(REPLACED).items():
        if timezone.now() - since > files.LONGEST_HOLD:
            # A job that makes the same bytes again finds them stored already, and names them only when it ends.
            if Job.objects.filter(kind="archive", state__in=OPEN_STATES).exists():
                return
            if not _is_named(archive):
                default_storage.delete(files.kept_name(archive))
            default_storage.delete(f"{REPLACED}/{archive}")


def _is_named(sha256: str) -> bool:
    """A switch may have moved back, or somebody may have uploaded the archive as a file of their own."""
    return any(
        model._base_manager.filter(**{field.name: sha256}).exists()
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, StoredFileField)
    )
