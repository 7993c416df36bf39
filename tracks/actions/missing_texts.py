"""Finding a large pool's documents that have no text, which takes too long for a page."""

from collections.abc import Iterable

from django.db.models import Max, Min, Sum
from django.utils.translation import gettext_lazy as _

from tracks import files, jobs
from tracks.actions.locks import lock_track
from tracks.models import MissingTexts, PoolExtension, PoolItem, Track
from tracks.queries.missing_texts import basis_of, in_order, look_up_missing

FOUND_AT_ONCE = 2000
"""In a pool of no more pairs than this, a page looks for itself."""
ITEMS_IN_A_QUERY = 100_000


def find_missing_texts(tracks: Iterable[Track]) -> None:
    """Call it in the transaction that changes their pool, their collection, or which topics are dropped."""
    for track in tracks:
        if track.pool_extensions.aggregate(size=Sum("added", default=0))["size"] > FOUND_AT_ONCE:
            jobs.enqueue("find_missing_texts", {}, track=track)


@jobs.handler("find_missing_texts", _("Looking for pooled documents that have no text"))
def _find_missing_texts(attempt: jobs.Attempt) -> None:
    assert attempt.job.track is not None
    track = Track.objects.select_related("collection").get(pk=attempt.job.track.pk)
    basis, found, pairs = basis_of(track), set(), 0
    # An adaptive step is left out, because it goes on growing.
    steps = list(track.pool_extensions.exclude(method=PoolExtension.Method.ADAPTIVE).values_list("pk", flat=True))
    if MissingTexts.objects.filter(track=track, basis=basis, steps=steps).exists():
        return
    ends = PoolItem.objects.filter(extension__in=steps).aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    starts = range(ends["first"], ends["last"] + 1, ITEMS_IN_A_QUERY)
    for done, start in enumerate(starts, 1):
        some = look_up_missing(track, extension__in=steps, pk__gte=start, pk__lt=start + ITEMS_IN_A_QUERY)
        found.update(some)
        pairs += len(some)
        attempt.progress(done / len(starts))
    file = files.keep_written(in_order(list(found)).to_frame().write_parquet)
    with attempt.finishing():
        if basis_of(lock_track(track)) == basis:
            values = {"basis": basis, "steps": steps, "count": len(found), "pairs": pairs, "file": file}
            MissingTexts.objects.update_or_create(track=track, defaults=values)
        else:
            find_missing_texts([track])
