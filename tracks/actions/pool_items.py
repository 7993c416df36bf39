"""Writing pairs into the pool. Many are written out of sight, in short transactions, and then shown at once."""

from collections.abc import Callable

import polars as pl
from django.db.models import F

from tracks import jobs
from tracks.actions.locks import lock_track
from tracks.actions.tallies import tally_pooled
from tracks.actions.worklists import lock_topics
from tracks.bulk import give_way, insert_new, listed, recount
from tracks.models import Job, PoolExtension, PoolItem, Track
from tracks.models.jobs import OPEN_STATES

ITEM = ["topic_id", "document", "best_rank", "lot"]
"""The columns of the frames here. None of their pairs is in the pool yet."""
ROWS_IN_A_BATCH = 10_000


def add_items(extension: PoolExtension, items: pl.DataFrame) -> None:
    """In the caller's transaction, which holds the topics' locks."""
    hidden = PoolExtension.all_steps.filter(track=extension.track_id, ready=False)
    if hidden.exists():
        # A build that is under way notices that it has lost them.
        for topic, documents in items.group_by("topic_id").agg("document").iter_rows():
            PoolItem.all_items.filter(extension__in=hidden, topic=topic, document__in=listed(documents)).delete()
    _insert(extension, items)
    _count(extension, items)


def write_hidden(
    attempt: jobs.Attempt, track: Track, items: pl.DataFrame, progress: Callable[[float], None]
) -> PoolExtension:
    """A step that nothing shows until it is made `ready`."""
    with attempt.holding():
        extension = track.pool_extensions.create(ready=False, settings={"job": attempt.job.pk})
    _clear_abandoned(extension)
    for start in range(0, len(items), ROWS_IN_A_BATCH):
        batch = items.slice(start, ROWS_IN_A_BATCH)
        if start:
            give_way()
        progress(start / len(items))
        with attempt.holding():
            lock_track(track)
            lock_topics(batch["topic_id"].unique().to_list())
            _insert(extension, batch)
    if len(items) > ROWS_IN_A_BATCH:
        recount(PoolItem)
    return extension


def is_whole(extension: PoolExtension, items: pl.DataFrame) -> bool:
    """Whether it holds all that was written. It does not if another step took any of the pairs meanwhile."""
    return PoolItem.all_items.filter(extension=extension).count() == len(items)


def show_items(extension: PoolExtension, items: pl.DataFrame, *, rewrite: bool) -> None:
    """In the caller's transaction, which holds the topics' locks and has made the step ready.

    With `rewrite`, these items replace those that were written.
    """
    if rewrite:
        PoolItem.all_items.filter(extension=extension).delete()
    (add_items if rewrite else _count)(extension, items)


@jobs.chore
def clear_abandoned_steps() -> None:
    _clear_abandoned(None)


def _clear_abandoned(successor: PoolExtension | None) -> None:
    """Those that a job left hidden when it failed, or in an attempt before the one that is making `successor`."""
    for step in PoolExtension.all_steps.filter(ready=False):
        replaced = successor and successor.settings == step.settings and step.pk < successor.pk
        if replaced or not Job.objects.filter(pk=step.settings["job"], state__in=OPEN_STATES).exists():
            # Its job may have ended well since the step was read.
            rows = PoolItem.all_items.filter(extension=step, extension__ready=False)
            while PoolItem.all_items.filter(pk__in=rows.values("pk")[:ROWS_IN_A_BATCH]).delete()[0]:
                give_way()
            PoolExtension.all_steps.filter(pk=step.pk, ready=False).delete()


def _insert(extension: PoolExtension, items: pl.DataFrame) -> None:
    rows = items.select(*ITEM, extension_id=extension.pk, shared=False)
    insert_new(PoolItem, rows.columns, rows.rows())


def _count(extension: PoolExtension, items: pl.DataFrame) -> None:
    extension.added += len(items)
    PoolExtension.objects.filter(pk=extension.pk).update(added=F("added") + len(items))
    tally_pooled(extension.track_id, dict(items["topic_id"].value_counts().iter_rows()))
