"""Keeping each assessor's list of waiting pairs true to the pool, the assignments and the judgments.

Whatever changes one of those three holds the topic's lock. One that locks several topics locks the track first.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection

from tracks.models import Topic

Item = TypeVar("Item")

_FILL = """
    INSERT INTO tracks_waitingitem (assessor_id, topic_id, document, position)
    SELECT mine.assessor_id, mine.topic_id, item.document,
           CASE mine."order" WHEN 'id' THEN 0
               WHEN 'likely' THEN item.best_rank * 2147483648 + item.lot ELSE item.lot END
    FROM tracks_assignment mine JOIN tracks_poolitem item ON item.topic_id = mine.topic_id
    WHERE mine.topic_id = %s AND mine.ended_at IS NULL AND (item.shared OR NOT mine.sample_only)
      AND NOT EXISTS (
          SELECT 1 FROM tracks_assignment holder
          JOIN tracks_judgment judgment
            ON judgment.topic_id = holder.topic_id AND judgment.assessor_id = holder.assessor_id
          WHERE holder.topic_id = mine.topic_id AND judgment.document = item.document
            AND (holder.id = mine.id OR holder.seat = mine.seat))
    ON CONFLICT DO NOTHING
"""


def batches(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    """Few enough at a time for the parameters of one query."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def lock_topics(topic_ids: Collection[int]) -> None:
    for batch in batches(sorted(topic_ids)):
        list(Topic.objects.select_for_update(no_key=True).filter(pk__in=batch).order_by("pk").values_list("pk"))


def fill_worklists(topic_ids: Iterable[int]) -> None:
    """Give the assessors of these locked topics every pair that nobody has judged from their seat."""
    with connection.cursor() as cursor:
        cursor.executemany(_FILL, [(topic_id,) for topic_id in topic_ids])
