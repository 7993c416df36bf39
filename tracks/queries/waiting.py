"""What waits for an assessor: the pooled documents of their topics that nobody has judged from their seat."""

import polars as pl
from django.db import connection
from django.db.models import BooleanField, Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from tracks.models import AssessorTally, Assignment

# A cross join makes SQLite keep the order of the tables.
_WAITING = """
    FROM tracks_assignment mine CROSS JOIN tracks_topic topic CROSS JOIN tracks_poolitem item
    CROSS JOIN tracks_poolextension step
    WHERE topic.id = mine.topic_id AND item.topic_id = mine.topic_id AND step.id = item.extension_id AND step.ready
      AND mine.ended_at IS NULL AND (item.shared OR NOT mine.sample_only)
      AND NOT EXISTS (
          SELECT 1 FROM tracks_judgment judgment CROSS JOIN tracks_assignment holder
          WHERE judgment.topic_id = mine.topic_id AND judgment.document = item.document
            AND judgment.topic_revision >= topic.judge_from_revision
            AND holder.topic_id = mine.topic_id AND holder.assessor_id = judgment.assessor_id
            AND (holder.id = mine.id OR holder.seat = mine.seat))
"""
_ORDERS: dict[str, str] = {
    Assignment.Order.ID: "item.document",
    Assignment.Order.SHUFFLE: "item.lot, item.document",
    Assignment.Order.LIKELY: "item.best_rank, item.lot, item.document",
}


def waiting_documents(assignment: Assignment) -> list[str]:
    """In the order in which they are offered: those left for later come last. It reads the topic's whole pool."""
    with connection.cursor() as cursor:
        order = _ORDERS[assignment.order]
        cursor.execute(f"SELECT item.document {_WAITING} AND mine.id = %s ORDER BY {order}", [assignment.pk])
        documents = dict.fromkeys(document for (document,) in cursor.fetchall())
    for document in assignment.postponed:
        if document in documents:
            documents[document] = documents.pop(document)
    return list(documents)


def next_document(assignment: Assignment) -> str | None:
    return next(iter(assignment.upcoming or waiting_documents(assignment)), None)


def list_served(assignment: Assignment, document: str, revision: int) -> Assignment | None:
    """The list that a judgment on this wording would shorten: the assessor's own, or that of their successor."""
    if revision < assignment.topic.judge_from_revision:
        return None
    if document in assignment.upcoming:
        return assignment
    same_seat = "mine.topic_id = %s AND (mine.id = %s OR mine.seat = %s)"
    with connection.cursor() as cursor:
        arguments = [assignment.topic_id, assignment.pk, assignment.seat, document]
        cursor.execute(f"SELECT mine.id {_WAITING} AND {same_seat} AND item.document = %s", arguments)
        found = cursor.fetchall()
    return Assignment.objects.get(pk=found[0][0]) if found else None


def waiting_pairs(assignments: QuerySet[Assignment]) -> pl.DataFrame:
    """`topic` and `document` of all that waits on these lists."""
    ids, arguments = assignments.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT topic.name, item.document {_WAITING} AND mine.id IN ({ids})", arguments)
        return pl.DataFrame(cursor.fetchall(), {"topic": pl.String, "document": pl.String}, orient="row")


def dispute_waits_for(assessor: int) -> RawSQL:
    """A condition on `Dispute`."""
    same_pair = "mine.topic_id = tracks_dispute.topic_id AND item.document = tracks_dispute.document"
    return RawSQL(f"EXISTS (SELECT 1 {_WAITING} AND mine.assessor_id = %s AND {same_pair})", [assessor], BooleanField())


def untouched(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those for which the topic's whole pool waits, since nothing of it was ever judged from their seat."""
    seated = Q(assessor__assignments__topic=OuterRef("topic"), assessor__assignments__seat=OuterRef("seat"))
    begun = AssessorTally.objects.filter(Q(assessor=OuterRef("assessor")) | seated, topic=OuterRef("topic"))
    return assignments.filter(~Exists(begun), sample_only=False)
