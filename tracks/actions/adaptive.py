"""Adaptive judging: each next document of a topic is chosen from all the judgments so far."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from evaluation.pooling import AdaptiveTopic
from evaluation.pooling.sampling import lot
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.pool_items import ITEM, add_items
from tracks.actions.worklists import lock_topics
from tracks.models import AdaptivePlan, Assessor, Track
from tracks.prepared import prepared
from tracks.queries.progress import documents_to_come


def shuffle_lot(seed: int, topic: str, document: str) -> int:
    return int.from_bytes(lot(seed, "order", topic, document)[:4]) >> 1


def draw_next(track: Track, topic_ids: Iterable[int]) -> None:
    """Add a document to each of these locked topics that is adaptive and judged to its end. Models do not steer."""
    for topic_id in topic_ids:
        if _unjudged_if_adaptive(topic_id) == [0]:
            _draw(AdaptivePlan.objects.get(topic=topic_id), track.relevant_from)


@prepared
def _unjudged_if_adaptive(topic: int) -> QuerySet[AdaptivePlan, int]:
    return AdaptivePlan.objects.filter(topic=topic).values_list("topic__tally__unjudged", flat=True)


def _draw(plan: AdaptivePlan, relevant_from: int) -> None:
    votes: dict[str, list[bool]] = defaultdict(list)
    made_here = plan.topic.judgments.filter(assessor__kind=Assessor.Kind.PERSON, successor=None)
    for document, grade in made_here.values_list("document", "grade"):
        votes[document] += [] if grade is None else [grade >= relevant_from]
    if not all(document in votes for document in plan.topic.pool.values_list("document", flat=True)):
        return
    rankings = AdaptiveTopic.from_bytes(plan.rankings)
    judged = {document: 2 * sum(cast) >= len(cast) if cast else None for document, cast in votes.items()}
    drawn = rankings.next_documents(judged)
    seed = plan.extension.settings["seed"]
    for document in drawn:
        item = (plan.topic_id, document, rankings.origin(document)[0], shuffle_lot(seed, plan.topic.name, document))
        add_items(plan.extension, pl.DataFrame([item], ITEM, orient="row"))
    if drawn and plan.to_come > 1:
        plan.to_come -= 1
        plan.save(update_fields=["to_come"])
    else:
        plan.delete()


@transaction.atomic
def stop_adaptive_judging(who: Standing) -> int:
    """Draw no more documents. Those already drawn stay. Returns how many were still to come."""
    who.require_organiser()
    lock_track(who.track)
    lock_topics(documents_to_come(who.track))
    forgone = sum(documents_to_come(who.track).values())
    AdaptivePlan.objects.filter(topic__track=who.track).delete()
    audit.record(who.user, who.track, "stop_adaptive_judging", forgone=forgone)
    return forgone
