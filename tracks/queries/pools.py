"""What is in a track's pool, and who brought it."""

from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl
from django.db.models import Q, QuerySet

from evaluation.merging import PAIR
from evaluation.tables import spreadsheet_csv
from tracks import files
from tracks.bulk import listed
from tracks.models import PoolExtension, PoolItem, Run, Topic, Track
from tracks.queries.judgments import pairs_of
from tracks.queries.progress import tallied_topics

Method = PoolExtension.Method
CERTAIN = 0
"""The stratum of pairs that were pooled outright, beside a stratified sample."""
_SCHEMA = pl.Schema(
    [
        ("topic", pl.String()),
        ("document", pl.String()),
        ("best_rank", pl.Int64()),
        ("sources", pl.List(pl.String)),
        ("stratum", pl.Int64()),
        ("step", pl.Int64()),
    ]
)
_NEXT_STEP = 2**62


def pooled_topics(track: Track) -> QuerySet[Topic]:
    """The topics that get judged: those with a pool, unless dropped."""
    return tallied_topics(track).filter(tally__pooled__gt=0, dropped=False)


def pooled_pairs(track: Track, topics: Iterable[str] | None = None) -> pl.DataFrame:
    """`topic` and `document` of every pair that is to be judged here, or of those in these topics."""
    which = {} if topics is None else {"name__in": listed(topics)}
    return pairs_of(PoolItem.objects.all(), track.topics.filter(**which))


def runs_that_fed(track: Track) -> QuerySet[Run]:
    fed = PoolExtension.runs.through.objects.filter(poolextension__track=track)
    return track.runs.filter(pk__in=fed.values("run"))


def pool_frame(track: Track, topic: str | None = None) -> pl.DataFrame:
    """The whole pool, a past one included: `topic`, `document`, `teams` (ids), `stratum` and `sampled`.

    With no stratified sample, `stratum` is null and every pair is sampled. With one, see `_in_strata`.
    """
    every, stratified = _steps(track, topic), pl.col("stratum").is_not_null()
    if every["stratum"].count():
        pool = _in_strata(every, pooled_pairs(track, None if topic is None else [topic]))
    else:
        pool = every.select(*PAIR, "stratum", sampled=True).unique(PAIR)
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


def sampled_topics(track: Track) -> set[str]:
    steps = track.pool_extensions.filter(method=Method.STRATIFIED)
    return {topic for step in steps for topic in files.read_frame(step.pairs)["topic"].unique()}


def unsampled_strata(track: Track, pairs: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    """The pairs of each stratum that would have nothing to judge, after a step that chose `pairs` and asks for `asked`.

    Columns: `topic`, `document`, `best_rank` and `stratum`.
    """
    if "stratum" not in pairs and not track.pool_extensions.filter(method=Method.STRATIFIED).exists():
        return _SCHEMA.to_frame().select(*PAIR, "best_rank", "stratum")
    step = pairs.with_columns(step=pl.lit(_NEXT_STEP, pl.Int64))
    every = pl.concat([_steps(track).join(pairs, on="topic", how="semi"), step], how="diagonal")
    pool = _in_strata(every, pl.concat([pooled_pairs(track, pairs["topic"].unique()), asked.select(PAIR)]))
    return pool.filter(~pl.col("sampled").any().over("topic", "stratum")).drop("sampled")


def _in_strata(every: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    """Each pair once, with its `stratum` and whether it is `sampled`.

    The inferred measures need the judged pairs of a stratum to be an even sample of it. So pairs share a stratum only
    if every sample of their topic gave them the same chance, and those pooled outright form stratum 0.
    """
    place = pl.concat_str(pl.col("step", "stratum").cast(pl.String).str.zfill(20))
    outright = pl.col("outright")
    return (
        every.with_columns(place=place)
        .group_by(PAIR)
        .agg(pl.min("best_rank"), pl.col("place").drop_nulls().sort(), outright=pl.col("stratum").is_null().any())
        .with_columns(pl.col("place").list.join("").replace("", None))
        .join(asked.unique().with_columns(sampled=True), on=PAIR, how="left")
        .select(
            *PAIR,
            "best_rank",
            stratum=pl.when(outright).then(CERTAIN).otherwise(pl.col("place").rank("dense").over("topic")),
            sampled=outright | pl.col("sampled").is_not_null(),
        )
        .cast({"stratum": pl.Int64})
    )


def _steps(track: Track, topic: str | None = None) -> pl.DataFrame:
    steps = (_step(step, topic) for step in track.pool_extensions.exclude(pairs=""))
    return pl.concat([_SCHEMA.to_frame(), *steps], how="diagonal").select(_SCHEMA.names())


def _step(extension: PoolExtension, topic: str | None) -> pl.DataFrame:
    pairs = files.read_frame(extension.pairs).with_columns(step=pl.lit(extension.pk, pl.Int64))
    pairs = pairs if topic is None else pairs.filter(topic=topic)
    if extension.method != Method.ADAPTIVE:
        return pairs
    return pairs.join(pairs_of(extension.items.all(), extension.track.topics.all()), on=PAIR)


def pool_csv(track: Track) -> Iterator[str]:
    """The pool for a spreadsheet, with teams by name."""
    pool = with_team_names(track, pool_frame(track)).with_columns(pl.col("teams").list.join(", "))
    return chain([spreadsheet_csv([pool.columns])], (spreadsheet_csv(part.rows()) for part in pool.iter_slices()))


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
