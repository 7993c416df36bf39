from django.db.models import QuerySet

from tracks.models import Track
from tracks.prepared import prepared


@prepared
def _locked(track: int) -> QuerySet[Track]:
    return Track.objects.select_for_update(no_key=True).filter(pk=track)


def lock_track(track: Track) -> Track:
    """The track as it is now, held until the transaction ends. Take it before a team's entry, never after.

    Whatever changes a track's runs, qrels or measures takes this lock, so that none of them misses another's work.
    SQLite has no row locks and needs none: its transactions are IMMEDIATE, so they run one at a time.
    """
    return _locked.one(track.pk)
