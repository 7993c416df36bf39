"""A track's pool only grows: by a method, by hand, or by the record of one that was judged elsewhere."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation import pooling
from evaluation.merging import PAIR
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.adaptive import draw_next, shuffle_lot
from tracks.actions.locks import lock_track
from tracks.actions.worklists import batches, fill_worklists, lock_topics
from tracks.bulk import insert_new
from tracks.models import AdaptivePlan, Job, PoolExtension, PoolItem, Run, Track, User
from tracks.queries import pool_plans
from tracks.queries.pool_plans import PoolPlan
from tracks.queries.pools import sampled_topics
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
    loaded = pool_plans.labelled(track, runs, list(topics), attempt.progress)
    adaptive = plan.method == Method.ADAPTIVE
    if adaptive:
        tops = [(team, run.cut(max(plan.horizon, plan.depth or 1))) for team, run in loaded]
        rankings = pooling.adaptive_topics(tops, plan.horizon)
        candidates = files.keep_written(pooling.depth_pool(tops, plan.horizon).write_parquet)
        loaded = iter(tops)
    pairs = pool_plans.planned_pairs(track, plan, loaded)
    if pairs.is_empty() and plan.method != Method.BUDGET:
        raise Conflict(_("These runs have no documents for these topics."))
    static = replace(plan, method=Method.DEPTH) if adaptive else plan
    file, last_step = files.keep_written(pairs.write_parquet), track.pool_extensions.last()
    new = _new_items(track, pairs, plan.seed)
    with attempt.finishing() as result:
        track = lock_track(track)
        lock_topics(topics.values())
        pool_plans.refuse_bias(track, plan, topics)
        if track.pool_extensions.last() != last_step:
            new = _new_items(track, pairs, plan.seed)
        extension = _record(user, track, static.method, static.settings(), runs, file, len(topics))
        _add_items(extension, new, topics)
        result.update(pool=extension.pk, added=extension.added)
        audit.record(user, track, "build_pool", method=plan.method, runs=len(runs), **plan.settings(), **result)
        if adaptive:
            extension = _record(user, track, plan.method, plan.settings(), runs, candidates, len(topics))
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
    file = files.keep_written(pairs.write_parquet)
    with transaction.atomic():
        lock_track(who.track)
        lock_topics(topics.values())
        new = _new_items(who.track, pairs, 0)
        extension = _record(who.user, who.track, Method.MANUAL, {"topic": topic}, [], file, 1)
        _add_items(extension, new, topics)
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
    file = files.keep_written(pairs.write_parquet)
    with transaction.atomic():
        audit.record(who.user, who.track, "record_past_pool", depth=depth, runs=len(feeding))
        return _record(who.user, who.track, Method.PAST, {"depth": depth}, feeding, file, pairs["topic"].n_unique())


def _record(
    user: User | None, track: Track, method: str, settings: dict[str, Any], runs: list[Run], pairs: str, topics: int
) -> PoolExtension:
    extension = track.pool_extensions.create(
        method=method, settings=settings, pairs=pairs, topic_count=topics, created_by=user
    )
    extension.runs.set(runs)
    return extension


def _new_items(track: Track, chosen: pl.DataFrame, seed: int) -> pl.DataFrame:
    pairs = pool_plans.new_pairs(track, chosen, seed)
    lots = [shuffle_lot(seed, *pair) for pair in pairs.select(PAIR).iter_rows()]
    return pairs.select(*PAIR, "best_rank", lot=pl.Series(lots, dtype=pl.Int64))


def _add_items(extension: PoolExtension, pairs: pl.DataFrame, topics: Mapping[str, int]) -> None:
    rows = [(extension.pk, topics[topic], *rest, False) for topic, *rest in pairs.iter_rows()]
    insert_new(PoolItem, ["extension_id", "topic_id", "document", "best_rank", "lot", "shared"], rows)
    extension.added = extension.items.count()
    extension.save(update_fields=["added"])
    fill_worklists(topics.values())


def _plan_draws(extension: PoolExtension, rankings: Mapping[int, pooling.AdaptiveTopic]) -> None:
    """A new plan takes the place of what is left of an earlier one."""
    budget = extension.settings["budget"]
    for batch in batches(rankings, 100):
        AdaptivePlan.objects.filter(topic__in=batch).delete()
        AdaptivePlan.objects.bulk_create(
            AdaptivePlan(topic_id=topic, extension=extension, rankings=rankings[topic].to_bytes(), to_come=budget)
            for topic in batch
        )
