from django.db.models import QuerySet

from evaluation.qrels import Qrels
from tracks import files
from tracks.models import QrelsVersion, Track
from tracks.prepared import prepared


def current_versions(track: Track | int) -> QuerySet[QrelsVersion]:
    """The version in force of each of the track's qrels, the primary first."""
    versions = QrelsVersion.objects.filter(current_of__track=track).select_related("qrels")
    return versions.order_by("-qrels__primary", "qrels__name")


@prepared
def versions_in_force(track: int) -> QuerySet[QrelsVersion]:
    return current_versions(track)


def load_qrels(file: str) -> Qrels:
    with files.kept_path(file) as path:
        return Qrels.read_parquet(path)


def all_versions(track: Track) -> QuerySet[QrelsVersion]:
    """By qrels, the primary first, and within them the newest first."""
    versions = QrelsVersion.objects.filter(qrels__track=track).select_related("qrels")
    return versions.order_by("-qrels__primary", "qrels__name", "-number")
