"""A track's pool only grows: by a method, by hand, or by the record of one that was judged elsewhere."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation import pooling
from evaluation.merging import PAIR
from evaluation.runs import Run as RankedRun
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.adaptive import draw_next, shuffle_lot
from tracks.actions.locks import lock_track
from tracks.actions.missing_texts import find_missing_texts
from tracks.actions.pool_items import add_items, is_whole, show_items, write_hidden
from tracks.actions.worklists import lock_topics
from tracks.bulk import batches
from tracks.models import AdaptivePlan, Job, PoolExtension, Run, Track, User
from tracks.queries import pool_plans
from tracks.queries.pool_plans import PoolPlan
from tracks.queries.pools import keep_pairs, sampled_topics
from tracks.queries.progress import count_pooled
from tracks.refusals import Conflict, Refused

Method = PoolExtension.Method
LONGEST_WAIT_SECONDS = 600
MOST_BY_HAND = 1000


@transaction.atomic
def build_pool(who: Standing, **choices: Any) -> Job:
    """Add to the pool. `choices` are the fields of `PoolPlan`."""
    return start_pool_job(who, "build_pool", choices)


def start_pool_job(who: Standing, kind: str, choices: Mapping[str, Any]) -> Job:
    who.require_organiser()
    plan = pool_plans.checked_plan(who.track, **choices)
    if not who.track.runs.filter(state=Run.State.CHECKING).exists():
        pool_plans.candidate_runs(who.track, plan)
    return jobs.enqueue(kind, asdict(plan), track=who.track, user=who.user)


def wait_for_verdicts(attempt: jobs.Attempt) -> Track:
    """Wait until the runs that were being checked when the job started have their verdicts."""
    track = attempt.job.track
    assert track is not None
    checking = track.runs.filter(state=Run.State.CHECKING)
    last = checking.order_by("pk").values_list("pk", flat=True).last() or 0
    give_up = time.monotonic() + LONGEST_WAIT_SECONDS
    while checking.filter(pk__lte=last).exists():
        if time.monotonic() > give_up:
            raise Conflict(_("Some runs are still being checked. Pool again when they have their verdicts."))
        attempt.progress(0)
        time.sleep(0.2)
    return track


@jobs.handler("build_pool", gettext_lazy("Building the pool"))
def _build_pool(attempt: jobs.Attempt, **choices: Any) -> None:
    track, plan, user = wait_for_verdicts(attempt), PoolPlan(**choices), attempt.job.user
    topics = pool_plans.chosen_topics(track, plan)
    runs = pool_plans.feeding_runs(pool_plans.candidate_runs(track, plan), plan)
    adaptive = plan.method == Method.ADAPTIVE
    stages = 4 if adaptive else 2

    def during(stage: int) -> Callable[[float], None]:
        return lambda share: attempt.progress((stage + share) / stages)

    def loaded(stage: int) -> Iterator[tuple[str, RankedRun]]:
        """Read anew each time, since a thousand runs' tops do not fit in memory."""
        return pool_plans.labelled(track, runs, list(topics), during(stage))

    if adaptive:
        rankings = pooling.adaptive_topics(loaded(0), plan.horizon)
        candidates = keep_pairs(pooling.depth_pool(loaded(1), plan.horizon))
    pairs = pool_plans.planned_pairs(track, plan, loaded(stages - 2))
    if pairs.is_empty() and plan.method != Method.BUDGET:
        raise Conflict(_("These runs have no documents for these topics."))
    static = replace(plan, method=Method.DEPTH) if adaptive else plan
    file, size = keep_pairs(pairs), _size(track)
    pairs = pairs.drop("sources")
    new = _new_items(track, pairs, plan.seed, topics)
    extension = write_hidden(attempt, track, new, during(stages - 1))
    with attempt.finishing() as result:
        track = lock_track(track)
        lock_topics(topics.values())
        pool_plans.refuse_bias(track, plan, topics)
        if outdated := _size(track) != size or not is_whole(extension, new):
            new = _new_items(track, pairs, plan.seed, topics)
        _record(extension, user, static.method, static.settings(), runs, file, len(topics))
        show_items(extension, new, rewrite=outdated)
        find_missing_texts([track])
        result.update(pool=extension.pk, added=extension.added)
        audit.record(user, track, "build_pool", method=plan.method, runs=len(runs), **plan.settings(), **result)
        if adaptive:
            extension = PoolExtension(track=track)
            _record(extension, user, plan.method, plan.settings(), runs, candidates, len(topics))
            _plan_draws(extension, {topics[name]: table for name, table in rankings.items()})
            draw_next(track, topics.values())


def add_documents(who: Standing, topic: str, documents: Sequence[str]) -> PoolExtension:
    """Pool documents that no run brought, such as those found while the topic was written."""
    who.require_organiser()
    topics = pool_plans.chosen_topics(who.track, PoolPlan(topics=[topic]))
    if not 1 <= len(documents) <= MOST_BY_HAND:
        raise Refused(_("Give from 1 to %(most)s document ids.") % {"most": MOST_BY_HAND}, "documents")
    for document in documents:
        if document.split() != [document] or not document.isprintable() or len(document.encode()) > 1000:
            message = _("“%(document)s” is not a document id. An id has no spaces and at most 1,000 bytes.")
            raise Refused(message % {"document": ascii(document[:60])[1:-1]}, "documents")
    pairs = pl.DataFrame({"document": sorted(set(documents))}).select(
        topic=pl.lit(topic), document="document", best_rank=pl.lit(1, pl.Int64), sources=pl.lit([], pl.List(pl.String))
    )
    if who.track.removed_pairs and len(old := pairs.join(files.read_frame(who.track.removed_pairs), on=PAIR)):
        message = _("%(document)s was judged for this topic in an earlier round.")
        raise Refused(message % {"document": old["document"][0]}, "documents")
    file = keep_pairs(pairs)
    with transaction.atomic():
        lock_track(who.track)
        lock_topics(topics.values())
        new, extension = _new_items(who.track, pairs, 0, topics), PoolExtension(track=who.track)
        _record(extension, who.user, Method.MANUAL, {"topic": topic}, [], file, 1)
        add_items(extension, new)
        # A chosen pair must leave its sample even if the lot fell on it, or it would speak for pairs unlike itself.
        if not extension.added and topic not in sampled_topics(who.track):
            raise Conflict(_("The topic's pool already holds all of these."), "documents")
        audit.record(who.user, who.track, "add_to_pool", topic=topic, added=extension.added)
    return extension


def record_past_pool(who: Standing, runs: Iterable[Run], depth: int) -> PoolExtension:
    """Note which runs fed a pool that was judged elsewhere, and how deep. Nobody is asked to judge it."""
    who.require_organiser()
    plan = pool_plans.checked_plan(who.track, depth=depth, runs=[run.pk for run in runs])
    feeding = pool_plans.candidate_runs(who.track, plan)
    topics = list(who.track.topics.values_list("name", flat=True))
    pairs = pool_plans.planned_pairs(who.track, plan, pool_plans.labelled(who.track, feeding, topics, lambda _: None))
    file = keep_pairs(pairs)
    with transaction.atomic():
        audit.record(who.user, who.track, "record_past_pool", depth=depth, runs=len(feeding))
        extension = PoolExtension(track=who.track)
        _record(extension, who.user, Method.PAST, {"depth": depth}, feeding, file, pairs["topic"].n_unique())
    return extension


def _record(
    step: PoolExtension, user: User | None, method: str, settings: dict, runs: list[Run], pairs: str, topics: int
) -> None:
    step.method, step.settings, step.pairs, step.topic_count = method, settings, pairs, topics
    step.created_by, step.created_at, step.ready = user, timezone.now(), True
    step.save()
    step.runs.set(runs)


def _size(track: Track) -> tuple[int, int]:
    """It changes whenever the pool does."""
    return track.pool_extensions.count(), count_pooled(track)


def _new_items(track: Track, chosen: pl.DataFrame, seed: int, topics: Mapping[str, int]) -> pl.DataFrame:
    pairs = pool_plans.new_pairs(track, chosen, seed)
    lots = pl.Series([shuffle_lot(seed, *pair) for pair in pairs.select(PAIR).iter_rows()], dtype=pl.Int64)
    ids = pl.col("topic").replace_strict(topics, return_dtype=pl.Int64)
    return pairs.select("document", "best_rank", topic_id=ids, lot=lots)


def _plan_draws(extension: PoolExtension, rankings: Mapping[int, pooling.AdaptiveTopic]) -> None:
    """A new plan takes the place of what is left of an earlier one."""
    budget = extension.settings["budget"]
    for batch in batches(rankings, 100):
        AdaptivePlan.objects.filter(topic__in=batch).delete()
        AdaptivePlan.objects.bulk_create(
            AdaptivePlan(topic_id=topic, extension=extension, rankings=rankings[topic].to_bytes(), to_come=budget)
            for topic in batch
        )
