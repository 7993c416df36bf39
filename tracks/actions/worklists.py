"""Keeping each assignment's `waiting` and `upcoming` true to the pool, the assignments and the judgments.

Whatever changes one of those three holds the topic's lock. One that locks several topics locks the track first.
"""

import json
from collections.abc import Collection, Mapping

from django.db import connection
from django.db.models import OuterRef, QuerySet, Subquery

from tracks.bulk import batches
from tracks.models import Assignment, Topic, TopicTally
from tracks.queries.waiting import untouched, waiting_documents

UPCOMING = 100


def lock_topics(topic_ids: Collection[int]) -> None:
    for batch in batches(sorted(topic_ids)):
        list(Topic.objects.select_for_update(no_key=True).filter(pk__in=batch).order_by("pk").values_list("pk"))


def recount_lists(assignments: QuerySet[Assignment]) -> None:
    assignments = assignments.filter(ended_at=None)
    whole = untouched(assignments)
    pooled = TopicTally.objects.filter(topic=OuterRef("topic")).values("pooled")
    whole.update(waiting=Subquery(pooled), upcoming=[])
    for assignment in assignments.exclude(pk__in=whole):
        recount_list(assignment)


def recount_list(assignment: Assignment) -> None:
    documents = waiting_documents(assignment)
    assignment.waiting, assignment.upcoming = len(documents), documents[:UPCOMING]
    assignment.postponed = list(filter(set(documents).__contains__, assignment.postponed))
    assignment.save(update_fields=["waiting", "upcoming", "postponed"])


def lengthen_lists(added: Mapping[int, int]) -> None:
    """The pools of these topics have grown by so many documents, none of which anybody has judged."""
    with connection.cursor() as cursor:
        cursor.executemany(
            """UPDATE tracks_assignment SET waiting = waiting + %s, upcoming = '[]'
            WHERE topic_id = %s AND ended_at IS NULL AND NOT sample_only""",
            [(count, topic) for topic, count in added.items()],
        )


def strike_off(assignment: Assignment, document: str) -> None:
    """The document was waiting, and has just been judged."""
    assignment.waiting -= 1
    assignment.upcoming = [other for other in assignment.upcoming if other != document]
    if assignment.waiting and not assignment.upcoming:
        recount_list(assignment)
        return
    with connection.cursor() as cursor:  # SQL, for the reason that `tracks.prepared` gives.
        update = "UPDATE tracks_assignment SET waiting = %s, upcoming = %s WHERE id = %s"
        cursor.execute(update, [assignment.waiting, json.dumps(assignment.upcoming), assignment.pk])
