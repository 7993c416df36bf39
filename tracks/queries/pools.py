"""What is in a track's pool, and who brought it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

import numpy as np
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
ROWS_IN_A_GROUP = 4000
ROWS_IN_A_CHUNK = 30_000


def pooled_topics(track: Track) -> QuerySet[Topic]:
    """The topics that get judged: those with a pool, unless dropped."""
    return tallied_topics(track).filter(tally__pooled__gt=0, dropped=False)


def pooled_pairs(track: Track, topics: Iterable[str] | None = None) -> pl.DataFrame:
    """`topic` and `document` of every pair that is to be judged here, or of those in these topics."""
    return pairs_of(PoolItem.objects.all(), _named(track, topics))


def runs_that_fed(track: Track) -> QuerySet[Run]:
    fed = PoolExtension.runs.through.objects.filter(poolextension__track=track)
    return track.runs.filter(pk__in=fed.values("run"))


def runs_by_step(track: Track) -> dict[int, list[int]]:
    """The ids of the runs that fed each step, in order."""
    fed = PoolExtension.runs.through.objects.filter(poolextension__track=track).order_by("run_id")
    runs = defaultdict(list)
    for step, run in fed.values_list("poolextension", "run"):
        runs[step].append(run)
    return runs


def keep_pairs(pairs: pl.DataFrame) -> str:
    """Store a step's pairs, which are in order of topic, so that one topic's can be read without the rest."""
    return files.keep_written(lambda path: pairs.write_parquet(path, row_group_size=ROWS_IN_A_GROUP))


def pool_strata(track: Track, topics: Collection[str] | None = None) -> pl.DataFrame:
    """The whole pool in order, a past one included: `topic`, `document`, `stratum`, `sampled`, and whether it is
    `asked` of the assessors here.

    With no stratified sample, `stratum` is null and every pair is sampled. With one, see `_in_strata`.
    """
    every = _steps(track, topics, "best_rank")
    if every["stratum"].count():
        return _in_strata(every, pooled_pairs(track, topics)).drop("best_rank").sort(PAIR)
    past = track.pool_extensions.filter(method=Method.PAST).values_list("pk", flat=True)
    pool = every.select(*PAIR, "stratum", sampled=True, asked=~pl.col("step").is_in(list(past)))
    return pool.group_by(PAIR).max().sort(PAIR) if every["step"].n_unique() > 1 else pool.sort(PAIR)


def pool_frame(track: Track) -> pl.DataFrame:
    """`pool_strata` with each pair's `teams` (ids)."""
    pool = pool_strata(track)
    chunks = list(pool.iter_slices(ROWS_IN_A_CHUNK)) or [pool]
    return pl.concat(with_teams(track, chunk) for chunk in chunks).select(*PAIR, "teams", "stratum", "sampled")


def with_teams(track: Track, pool: pl.DataFrame) -> pl.DataFrame:
    """Some of the pool's pairs, with the ids of the `teams` that brought each, in rising order."""
    pool = pool.with_row_index("pair")
    every = _steps(track, pool["topic"].unique().to_list(), "sources").join(pool.select(*PAIR, "pair"), on=PAIR)
    # A deep stratum holds a pair for nearly every team, so it is credited only where nothing else brought the pair.
    stratified = pl.col("stratum").is_not_null()
    brought = every.filter(~stratified | stratified.all().over("pair"))
    # There are tens of millions of these, which sort several times as fast as the two halves of one number.
    sources = brought["sources"].cast(pl.List(pl.Int64))
    pairs = np.repeat(brought["pair"].to_numpy().astype(np.int64), sources.list.len().to_numpy())
    keys = np.sort(pairs << 32 | sources.explode().drop_nulls().to_numpy())
    keys = keys[np.diff(keys, prepend=-1) > 0]
    teams = pl.DataFrame({"pair": (keys >> 32).astype(np.uint32), "teams": keys & 0xFFFFFFFF}).set_sorted("pair")
    pool = pool.join(teams.group_by("pair").agg("teams"), on="pair", how="left", maintain_order="left")
    return pool.drop("pair").with_columns(pl.col("teams").fill_null([]))


def sampled_topics(track: Track) -> set[str]:
    steps = track.pool_extensions.filter(method=Method.STRATIFIED)
    return {topic for step in steps for topic in files.read_frame(step.pairs, ["topic"])["topic"].unique()}


def unsampled_strata(track: Track, pairs: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    """The pairs of each stratum that would have nothing to judge, after a step that chose `pairs` and asks for `asked`.

    Columns: `topic`, `document`, `best_rank` and `stratum`.
    """
    if "stratum" not in pairs and not track.pool_extensions.filter(method=Method.STRATIFIED).exists():
        return _SCHEMA.to_frame().select(*PAIR, "best_rank", "stratum")
    topics, step = pairs["topic"].unique().to_list(), pl.lit(_NEXT_STEP, pl.Int64)
    every = pl.concat(
        [_steps(track, topics, "best_rank"), pairs.drop("sources", strict=False).with_columns(step=step)],
        how="diagonal",
    )
    pool = _in_strata(every, pl.concat([pooled_pairs(track, topics), asked.select(PAIR)]))
    return pool.filter(~pl.col("sampled").any().over("topic", "stratum")).drop("sampled", "asked")


def _in_strata(every: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    """Each pair once, with its `stratum` and whether it is `sampled` and `asked`.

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
            asked=pl.col("sampled").is_not_null(),
        )
        .cast({"stratum": pl.Int64})
    )


def _steps(track: Track, topics: Collection[str] | None, *more: str) -> pl.DataFrame:
    """Every step's pairs of these topics, with `stratum`, `step` and any `more` of their columns."""
    columns = [*PAIR, "stratum", "step", *more]
    steps = (_step(step, topics, columns) for step in track.pool_extensions.exclude(pairs=""))
    return pl.concat([_SCHEMA.to_frame().select(columns), *steps], how="diagonal")


def _step(extension: PoolExtension, topics: Collection[str] | None, columns: list[str]) -> pl.DataFrame:
    with files.kept_path(extension.pairs) as path:
        rows, topic = pl.scan_parquet(path, glob=False), pl.col("topic")
        if topics is not None:
            first, last = (pl.lit(end(topics, default="")) for end in (min, max))
            rows = rows.filter(topic.is_between(first, last), topic.is_in(list(topics)))
        pairs = rows.select(pl.selectors.by_name(columns, require_all=False)).collect()
    pairs = pairs.with_columns(step=pl.lit(extension.pk, pl.Int64))
    if extension.method != Method.ADAPTIVE:
        return pairs
    return pairs.join(pairs_of(extension.items.all(), _named(extension.track, topics)), on=PAIR)


def _named(track: Track, topics: Iterable[str] | None) -> QuerySet[Topic]:
    return track.topics.all() if topics is None else track.topics.filter(name__in=listed(topics))


def pool_csv(track: Track) -> Iterator[str]:
    """The pool for a spreadsheet, with teams by name. They are looked up for a chunk at a time."""
    pool, columns = pool_strata(track), [*PAIR, "teams", "stratum", "sampled"]

    def lines(chunk: pl.DataFrame) -> str:
        return spreadsheet_csv(with_team_names(track, chunk).select(columns).rows())

    return chain([spreadsheet_csv([columns])], map(lines, pool.iter_slices(ROWS_IN_A_CHUNK)))


def with_team_names(track: Track, pool: pl.DataFrame) -> pl.DataFrame:
    """As `with_teams`, with their names in one text."""
    names = dict(track.campaign.teams.values_list("pk", "name"))
    named = pl.col("teams").list.eval(pl.element().replace_strict(names, return_dtype=pl.String))
    return with_teams(track, pool).with_columns(named.list.join(", "))


def runs_left_out(track: Track) -> QuerySet[Run]:
    """Accepted runs that are late or came after the pool was last built, and have not fed it."""
    built = track.pool_extensions.exclude(method=Method.MANUAL).last()
    if built is None:
        return track.runs.none()
    runs = track.runs.filter(Q(late=True) | Q(received_at__gt=built.created_at), state=Run.State.ACCEPTED)
    return runs.exclude(pk__in=runs_that_fed(track))
