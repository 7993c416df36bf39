"""What an organiser asks of a pool, and the pairs that this would bring."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl
from django.utils.translation import gettext as _

from evaluation import pooling
from evaluation.merging import PAIR
from evaluation.parallel import in_order
from evaluation.pooling.sampling import lot
from evaluation.runs import Run as RankedRun
from tracks.kinds import KINDS
from tracks.models import PoolExtension, Run, Track
from tracks.queries.pools import pooled_pairs, pooled_topics, runs_that_fed, sampled_topics, unsampled_strata
from tracks.queries.progress import growing_topics
from tracks.queries.runs import load_run
from tracks.refusals import Conflict, Refused

Method = PoolExtension.Method
LARGEST = 100_000
"""No depth or budget is greater."""
SHALLOW_DEPTH = 5


@dataclass
class PoolPlan:
    method: str = Method.DEPTH
    depth: int | None = None
    """For `depth`, and for the shallow pool with which `adaptive` starts."""
    budget: int | None = None
    """Further documents for each topic, for `budget` and `adaptive`."""
    strata: Sequence[Sequence[float]] = ()
    horizon: int = pooling.adaptive.DEPTH
    """How much of each run adaptive judging draws on."""
    runs_per_team: int | None = None
    runs: list[int] = field(default_factory=list)
    """Ids. By default, the accepted runs that came in time or have fed the pool before."""
    topics: list[str] = field(default_factory=list)
    """By default, those already pooled or, for the first pool, all."""
    sample: int | None = None
    """Take a seeded sample of this many from `topics`, or from all the track's."""
    seed: int = 0

    def settings(self) -> dict[str, Any]:
        """What an extension records of it."""
        own = {Method.BUDGET: ["budget"], Method.STRATIFIED: ["strata"], Method.ADAPTIVE: ["budget", "horizon"]}
        names = [*own.get(Method(self.method), ["depth"]), "runs_per_team", "sample", "seed"]
        return {name: value for name, value in asdict(self).items() if name in names and value is not None}


def checked_plan(track: Track, **choices: Any) -> PoolPlan:
    """The plan with its defaults filled in. The method follows from what is given, if it is not named."""
    implied = Method.STRATIFIED if choices.get("strata") else Method.BUDGET if choices.get("budget") else Method.DEPTH
    plan = PoolPlan(**{"method": implied, **choices})
    if plan.method not in (Method.DEPTH, Method.BUDGET, Method.STRATIFIED, Method.ADAPTIVE):
        raise Refused(_("Choose depth, budget, stratified or adaptive."), "method")
    used = {
        "depth": (Method.DEPTH, Method.ADAPTIVE),
        "budget": (Method.BUDGET, Method.ADAPTIVE),
        "strata": (Method.STRATIFIED,),
    }
    for name, methods in used.items():
        if getattr(plan, name) and plan.method not in methods:
            raise Refused(_("The method %(method)s takes no %(name)s.") % {"method": plan.method, "name": name}, name)
    if plan.depth is None and plan.method in used["depth"]:
        plan.depth = SHALLOW_DEPTH if plan.method == Method.ADAPTIVE else track.pool_depth
    for name in ("depth", "budget", "horizon", "runs_per_team", "sample"):
        if (number := getattr(plan, name)) is not None and not 1 <= number <= LARGEST:
            raise Refused(_("Give a number from 1 to %(most)s.") % {"most": LARGEST}, name)
    if plan.method in (Method.BUDGET, Method.ADAPTIVE) and plan.budget is None:
        raise Refused(_("Say how many documents each topic may add."), "budget")
    if plan.method == Method.STRATIFIED:
        plan.strata = [(int(depth), rate) for depth, rate in plan.strata]
        if any(depth > LARGEST for depth, _rate in plan.strata):
            raise Refused(_("Give a number from 1 to %(most)s.") % {"most": LARGEST}, "strata")
        pooling.stratified_pool([], plan.strata)  # It refuses bad strata, and has nothing else to do.
    if plan.method != Method.DEPTH and not KINDS[track.kind].ranked:
        raise Refused(_("This track's runs are not ranked, so they can only be pooled by depth."), "method")
    refuse_bias(track, plan, chosen_topics(track, plan))
    return plan


def refuse_bias(track: Track, plan: PoolPlan, topics: Collection[str]) -> None:
    """A budget and adaptive judging pass over what is pooled, which would skew what is left of a sample."""
    if plan.method in (Method.BUDGET, Method.ADAPTIVE):
        if clash := sampled_topics(track).intersection(topics):
            message = _(
                "Topic %(topic)s has a stratified sample, which this method would bias. "
                "Add to it by depth, or sample it again."
            )
            raise Conflict(message % {"topic": min(clash)}, "method")
    elif plan.method == Method.STRATIFIED and (clash := growing_topics(track).intersection(topics)):
        message = _("Topic %(topic)s is being judged adaptively, which would bias a sample. Stop drawing first.")
        raise Conflict(message % {"topic": min(clash)}, "method")


def chosen_topics(track: Track, plan: PoolPlan) -> dict[str, int]:
    """The ids of the plan's topics, by name."""
    topics = dict(track.topics.filter(dropped=False).values_list("name", "pk"))
    if unknown := [name for name in plan.topics if name not in topics]:
        message = _("The track has no topic %(topic)s, or it was dropped.")
        raise Refused(message % {"topic": unknown[0][:100]}, "topics")
    if not topics:
        raise Conflict(_("The track has no topics to pool."))
    if plan.sample:
        names = pooling.sample_topics(plan.topics or topics, plan.sample, plan.seed)
    else:
        names = plan.topics or list(pooled_topics(track).values_list("name", flat=True) or topics)
    return {name: topics[name] for name in names}


def candidate_runs(track: Track, plan: PoolPlan) -> list[Run]:
    """The runs that may feed the pool, each team's in order of priority. A team's tasks take turns."""
    runs = list(track.runs.filter(state=Run.State.ACCEPTED).defer("problems").order_by("priority", "pk"))
    if named := set(plan.runs):
        if missing := named - {run.pk for run in runs}:
            raise Refused(_("The track has no accepted run with the id %(id)s.") % {"id": min(missing)}, "runs")
        runs = [run for run in runs if run.pk in named]
    elif not runs:
        raise Conflict(_("The track has no accepted runs to pool."))
    else:
        fed = set(runs_that_fed(track).values_list("pk", flat=True))
        if not (runs := [run for run in runs if not run.late or run.pk in fed]):
            raise Conflict(_("Every run came late. Name the runs that should feed the pool."), "runs")
    turns = _places([(run.team_id, run.task_id) for run in runs])
    return [run for _turn, run in sorted(zip(turns, runs, strict=True), key=lambda pair: pair[0])]


def feeding_runs(candidates: list[Run], plan: PoolPlan) -> list[Run]:
    places = _places([run.team_id for run in candidates])
    return [run for place, run in zip(places, candidates, strict=True) if place <= (plan.runs_per_team or place)]


def labelled(
    track: Track, runs: list[Run], topics: Sequence[str], progress: Callable[[float], None]
) -> Iterator[tuple[str, RankedRun]]:
    """A few runs at a time, each labelled with its team's id."""
    # Filtering by topic while reading costs more than it saves, unless it leaves out much.
    sought = topics if 2 * len(topics) < track.topics.count() else None
    wanted, removed = set(topics), track.removed_pairs
    loaded = in_order(lambda copy: load_run(copy, removed, sought).only(wanted), [run.copy for run in runs])
    for done, (run, ranked) in enumerate(zip(runs, loaded, strict=True)):
        progress(done / len(runs))
        yield str(run.team_id), ranked


def planned_pairs(track: Track, plan: PoolPlan, runs: Iterator[tuple[str, RankedRun]]) -> pl.DataFrame:
    """What the plan chooses before any judging. For adaptive judging, that is its shallow pool."""
    if plan.method == Method.STRATIFIED:
        return pooling.stratified_pool(runs, [(int(depth), rate) for depth, rate in plan.strata], seed=plan.seed)
    if plan.method == Method.BUDGET:
        return pooling.budget_pool(runs, plan.budget or 1, pooled=pooled_pairs(track))
    # A run that is not ranked has no top: all of it is pooled.
    return pooling.depth_pool(runs, (plan.depth or 1) if KINDS[track.kind].ranked else 2**31)


def new_pairs(track: Track, pairs: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Those that assessors would be asked about for the first time: `topic`, `document` and `best_rank`.

    A step can leave a stratum with no sampled pair to speak for it. One of its pairs is then drawn by lot.
    """
    pooled = pooled_pairs(track, pairs["topic"].unique())
    asked = pooling.tops.without(pairs.filter("sampled") if "sampled" in pairs else pairs, pooled)
    bare = unsampled_strata(track, pairs, asked)
    lots = pl.Series([lot(seed, *pair) for pair in bare.select(PAIR).iter_rows()], dtype=pl.Binary)
    drawn = bare.with_columns(lot=lots).sort("lot").unique(["topic", "stratum"], keep="first").sort(PAIR)
    return pl.concat(part.select(*PAIR, "best_rank") for part in (asked, drawn))


def _places(groups: Sequence[object]) -> list[int]:
    """Each item's place in its group, from 1."""
    seen: Counter[object] = Counter()
    places = []
    for group in groups:
        seen[group] += 1
        places.append(seen[group])
    return places
