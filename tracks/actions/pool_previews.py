"""What a plan would add to the pool and cost, worked out without committing to it."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy

from evaluation import pooling
from tracks import jobs
from tracks.access.standing import Standing
from tracks.actions.pools import start_pool_job, wait_for_verdicts
from tracks.kinds import KINDS
from tracks.models import Job, Judgment, PoolExtension, Track
from tracks.queries import pool_plans
from tracks.queries.documents import current_values
from tracks.queries.judgments import seconds_per_document
from tracks.queries.pools import pooled_pairs

KIND = "preview_pool"
SHALLOWEST_PLOT, DEEPEST_PLOT = 50, 500
MOST_RUNS_PER_TEAM = 10


@transaction.atomic
def preview_pool(who: Standing, **choices: Any) -> Job:
    """The job's result has `added`, `without_text`, `to_come`, `hours`, and `sizes` by depth and runs per team."""
    return start_pool_job(who, KIND, choices)


@jobs.handler(KIND, gettext_lazy("Previewing the pool"))
def _preview_pool(attempt: jobs.Attempt, **choices: Any) -> None:
    track, plan = wait_for_verdicts(attempt), pool_plans.PoolPlan(**choices)
    topics = list(pool_plans.chosen_topics(track, plan))
    candidates = pool_plans.candidate_runs(track, plan)
    feeding = pool_plans.feeding_runs(candidates, plan)
    runs = pool_plans.labelled(track, feeding, topics, lambda share: attempt.progress(share / 2))
    pairs = pool_plans.new_pairs(track, pool_plans.planned_pairs(track, plan, runs), plan.seed)
    readable = _with_text(track, pairs["document"].unique().to_list())
    sizes = []
    if KINDS[track.kind].ranked:
        table = pooling.pool_sizes(
            pool_plans.labelled(track, candidates, topics, lambda share: attempt.progress((1 + share) / 2)),
            min(max(2 * (plan.depth or track.pool_depth), SHALLOWEST_PLOT), DEEPEST_PLOT, track.max_depth),
            pooled=pooled_pairs(track),
            with_text=lambda documents: _with_text(track, documents),
        )
        counts = table["runs_per_team"]
        sizes = table.filter((counts < MOST_RUNS_PER_TEAM) | (counts == counts.max())).to_dicts()
    to_come = (plan.budget or 0) * len(topics) if plan.method == PoolExtension.Method.ADAPTIVE else 0
    per_pair = track.assessors_per_pair
    seconds = seconds_per_document(Judgment.objects.filter(assessor__track=track)) * per_pair
    with attempt.finishing() as result:
        result.update(
            topics=topics,
            runs=[run.pk for run in feeding],
            added=len(pairs),
            without_text=sum(document not in readable for document in pairs["document"]),
            to_come=to_come,
            seconds_per_document=seconds,
            hours=(len(pairs) + to_come) * seconds / 3600,
            sizes=sizes,
        )


def _with_text(track: Track, documents: list[str]) -> Collection[str]:
    return current_values(track.collection, documents) if track.collection else ()
