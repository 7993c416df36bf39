"""The pairs on which people disagree. A model's label starts no dispute."""

from typing import Any

import polars as pl
from django.db import models
from django.utils.translation import gettext_lazy as _

from evaluation.merging import PAIR, disagreements
from evaluation.pooling.tops import without
from tracks.access.standing import Standing
from tracks.models import Topic
from tracks.queries.judgments import pairs_of
from tracks.queries.votes import adjudications, judgments_by, picked_assessors


class Among(models.TextChoices):
    OPEN = "open", _("Not yet adjudicated")
    RELEVANCE = "relevance", _("Not yet adjudicated, and disputed as relevant or not")
    ADJUDICATED = "adjudicated", _("Adjudicated")


def disputes(who: Standing, among: str = Among.OPEN, topic: Topic | None = None) -> pl.DataFrame:
    """`topic`, `document`, the matching lists `assessors` (ids) and `grades`, and the `adjudicated` grade or null.

    The grades are in rising order, which says nothing of who gave them. An appointed adjudicator is not shown a pair
    that still waits for their own judgment.
    """
    track = who.track
    judgments = judgments_by(track, picked_assessors(track), topic).sort("grade", "assessor")
    if who.assessor and not who.organises:
        judgments = without(judgments, pairs_of(who.assessor.waiting.all()))
    settled = adjudications(track, topic).select(*PAIR, adjudicated="grade")
    if among == Among.ADJUDICATED:
        # The assessors may have come to agree since, and the adjudicator's grade still stands.
        given = judgments.drop_nulls("grade").group_by(PAIR).agg(assessors="assessor", grades="grade")
        return given.join(settled, on=PAIR).sort(PAIR)
    found = disagreements(judgments, track.relevant_from if among == Among.RELEVANCE else None)
    found = found.select(*PAIR, "assessors", "grades").join(settled, on=PAIR, how="left", maintain_order="left")
    return found.filter(pl.col("adjudicated").is_null())


def dispute_over(who: Standing, topic: Topic, document: str) -> dict[str, Any] | None:
    """The row of `disputes` for a pair that is open or has been adjudicated."""
    for among in (Among.OPEN, Among.ADJUDICATED):
        if len(found := disputes(who, among, topic).filter(document=document)):
            return found.row(0, named=True)
    return None


def next_dispute(who: Standing, among: str, topic: Topic | None = None, after: str = "") -> tuple[str, str] | None:
    """The topic's name and the document that follow that pair. Only at a topic's end is the whole track read."""
    if topic and len(rest := disputes(who, among, topic).filter(pl.col("document") > after)):
        return topic.name, rest["document"][0]
    every = disputes(who, among)
    later = every.filter(pl.col("topic") > topic.name) if topic else every
    return next(((row[0], row[1]) for rows in (later, every) for row in rows.head(1).select(PAIR).rows()), None)
