"""Rows of a run or of qrels that were read one by one, put into the frames that the checks take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import polars as pl

from evaluation.formats.faults import Faults
from evaluation.formats.source import Source
from evaluation.ids import IdRewrite
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.rows import Batch

BATCH_ROWS = 50_000

Row = Sequence[int | str | None]

TOO_MANY_ROWS = gettext_noop("There are more than the limit of %(limit)s results or judgments.")


def as_frames(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Each row is its line and then a text for each of `columns`."""
    rows = iter(rows)
    while part := list(islice(rows, BATCH_ROWS)):
        yield pl.DataFrame(list(zip(*part, strict=True)), _schema(columns), orient="col")


def in_batches(frames: Iterable[pl.DataFrame], columns: Sequence[str], faults: Faults) -> Iterator[Batch]:
    """The faults that making the frames finds go with the last batch."""
    try:
        yield from (Batch(frame, faults.file) for frame in frames)
    except InputError as error:
        raise faults.refusal(error) from None
    yield Batch(pl.DataFrame(schema=_schema(columns)), faults.file, faults.problems)


def _schema(columns: Sequence[str]) -> pl.Schema:
    return pl.Schema({"line": pl.UInt32, **dict.fromkeys(columns, pl.String)})


def with_problems(batches: Iterable[Batch], *problems: Problem) -> Iterator[Batch]:
    for number, batch in enumerate(batches):
        yield batch if number else replace(batch, problems=[*batch.problems, *problems])


def within_limit(batches: Iterable[Batch], source: Source) -> Iterator[Batch]:
    """The limit on lines holds for rows too, as JSON, XML and several files could otherwise pass it."""
    count = 0
    for batch in batches:
        if (count := count + len(batch.frame)) > source.limits.lines:
            raise source.error("too-many-lines", TOO_MANY_ROWS, limit=f"{source.limits.lines:,}")
        yield batch


def rewritten(batches: Iterable[Batch], **rules: IdRewrite | None) -> Iterator[Batch]:
    """Ids are respelt before they are checked, so two that a rule makes one are reported."""
    for batch in batches:
        for column, rule in rules.items():
            if rule and len(batch.frame):
                spellings = {id: rule(id) for id in batch.frame[column].drop_nulls().unique() if id}
                batch = replace(
                    batch, frame=batch.frame.with_columns(pl.col(column).replace(spellings)), sound_ids=False
                )
        yield batch
