"""What is in a track's pool, and who brought it."""

from collections.abc import Iterator
from itertools import chain

import polars as pl
from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluation.merging import PAIR
from evaluation.tables import spreadsheet_csv
from tracks import files
from tracks.models import PoolExtension, PoolItem, Run, Topic, Track
from tracks.queries.judgments import frame_of

Method = PoolExtension.Method
CERTAIN = 0
"""The stratum of pairs that were pooled outright, beside a stratified sample."""
_SCHEMA = pl.Schema(
    {
        "topic": pl.String,
        "document": pl.String,
        "sources": pl.List(pl.String),
        "stratum": pl.Int64,
        "sampled": pl.Boolean,
        "step": pl.Int64,
    }
)


def pooled_topics(track: Track) -> QuerySet[Topic]:
    """The topics that get judged: those with a pool, unless dropped."""
    return track.topics.filter(Exists(PoolItem.objects.filter(topic=OuterRef("pk"))), dropped=False)


def pooled_pairs(track: Track) -> pl.DataFrame:
    """`topic` and `document` of every pair that is to be judged here."""
    return _pairs(PoolItem.objects.filter(topic__track=track))


def runs_that_fed(track: Track) -> QuerySet[Run]:
    fed = PoolExtension.runs.through.objects.filter(poolextension__track=track)
    return track.runs.filter(pk__in=fed.values("run"))


def pool_frame(track: Track, topic: str | None = None) -> pl.DataFrame:
    """The whole pool, a past one included: `topic`, `document`, `teams` (ids), `stratum` and `sampled`.

    With no stratified sample, `stratum` is null and every pair is sampled. With one, a topic's strata are those of its
    latest sample, and pairs pooled outright form stratum 0, which leaves what remains of each sample random.
    """
    steps = [_SCHEMA.to_frame(), *(_step(step, topic) for step in track.pool_extensions.exclude(pairs=""))]
    every = pl.concat(steps, how="diagonal").select(_SCHEMA.names())
    stratified = pl.col("stratum").is_not_null()
    latest = pl.col("step") == pl.col("step").filter(stratified).max().over("topic")
    pool = (
        every.with_columns(
            pl.when(latest).then("stratum"), outright=~stratified, sampled=pl.col("sampled").fill_null(True)
        )
        .group_by(PAIR)
        .agg(pl.max("stratum"), pl.col("outright", "sampled").any())
        .filter(pl.col("sampled") | stratified)
    )
    if pool["stratum"].count():
        pool = pool.with_columns(pl.when(~pl.col("outright")).then("stratum").fill_null(CERTAIN))
    # A deep stratum holds a pair for nearly every team, so it is credited only where nothing else brought the pair.
    teams = (
        every.filter(~stratified | stratified.all().over(PAIR))
        .select(*PAIR, teams="sources")
        .explode("teams")
        .drop_nulls()
        .cast({"teams": pl.Int64})
        .unique()
        .sort("teams")
        .group_by(PAIR)
        .agg("teams")
    )
    pool = pool.join(teams, on=PAIR, how="left")
    return pool.select(*PAIR, pl.col("teams").fill_null([]), "stratum", "sampled").sort(PAIR)


def _step(extension: PoolExtension, topic: str | None) -> pl.DataFrame:
    pairs = files.read_frame(extension.pairs).with_columns(step=pl.lit(extension.pk, pl.Int64))
    pairs = pairs if topic is None else pairs.filter(topic=topic)
    return pairs.join(_pairs(extension.items.all()), on=PAIR) if extension.method == Method.ADAPTIVE else pairs


def _pairs(items: QuerySet[PoolItem]) -> pl.DataFrame:
    return frame_of(items.values_list("topic__name", "document"), topic=pl.String, document=pl.String)


def pool_csv(track: Track) -> Iterator[str]:
    """The pool for a spreadsheet, with teams by name."""
    pool = with_team_names(track, pool_frame(track)).with_columns(pl.col("teams").list.join(", "))
    return map(spreadsheet_csv, chain([[pool.columns]], (part.rows() for part in pool.iter_slices())))


def with_team_names(track: Track, pool: pl.DataFrame) -> pl.DataFrame:
    names = dict(track.campaign.teams.values_list("pk", "name"))
    return pool.with_columns(pl.col("teams").list.eval(pl.element().replace_strict(names, return_dtype=pl.String)))


def runs_left_out(track: Track) -> QuerySet[Run]:
    """Accepted runs that are late or came after the pool was last built, and have not fed it."""
    built = track.pool_extensions.exclude(method=Method.MANUAL).last()
    if built is None:
        return track.runs.none()
    runs = track.runs.filter(Q(late=True) | Q(received_at__gt=built.created_at), state=Run.State.ACCEPTED)
    return runs.exclude(pk__in=runs_that_fed(track))
