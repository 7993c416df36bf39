"""The checks that every row of a run or of qrels goes through, whatever format it came in."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from evaluation.grouped import Grouped, stretches
from evaluation.id_rule import BAD_ID, ID_BYTES, INVISIBLE, LONG_ID, TOPIC_CHARACTERS
from evaluation.problems import LINES_SHOWN, InputError, Problem, gettext_noop, shown, shown_values

ID_COLUMNS = ("topic", "document", "subtopic", "stratum")
PLAIN_ID = re.compile(f"[!-~]{{1,{TOPIC_CHARACTERS}}}")
FEW_IDS = 300
"""Python looks at this many before polars has begun."""

NO_COLUMN = gettext_noop("There is no %(column)s column. The columns are: %(columns)s.")
ID_TYPE = gettext_noop("The %(column)s column holds %(type)s values. Ids must be text or whole numbers.")
NUMBER_TYPE = gettext_noop("The %(column)s column holds %(type)s values, not numbers.")
NO_ID = gettext_noop("A topic id or a document id is missing. Fill it in or remove the line.")


@dataclass(frozen=True)
class Batch:
    """Rows as a reader found them. Numbers may still be text. `line` is the row's number where it is absent."""

    frame: pl.DataFrame
    file: str = ""
    problems: Sequence[Problem] = ()
    """What the reader found wrong with lines that it could not turn into rows."""
    sound_ids: bool = False
    """The reader vouches that every id is visible ASCII, and neither empty nor too long."""


def fault(
    rows: pl.DataFrame, file: str, code: str, template: str, severity: Literal["error", "warning"] = "error"
) -> list[Problem]:
    """One problem for all of `rows`, or none if there are none. The first row's columns fill the template."""
    if rows.is_empty():
        return []
    first = rows.bottom_k(LINES_SHOWN, by="line").sort("line")
    values = shown_values({column.name: column[0] for column in first if f"%({column.name})s" in template})
    return [
        Problem(code, template, values, severity, file, tuple(first["line"].unique(maintain_order=True)), len(rows))
    ]


def merged(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """One problem for each kind and file, errors first."""
    kinds: dict[tuple[str, str], Problem] = {}
    for problem in problems:
        if known := kinds.get(kind := (problem.code, problem.file)):
            lines = tuple(sorted({*known.lines, *problem.lines})[:LINES_SHOWN])
            earliest = min(known, problem, key=lambda each: each.lines[:1])
            problem = replace(earliest, lines=lines, count=known.count + problem.count)
        kinds[kind] = problem
    return tuple(sorted(kinds.values(), key=lambda problem: problem.severity))


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def require(batch: Batch, *columns: str) -> None:
    for column in columns:
        if column not in batch.frame:
            values = {"column": column, "columns": shown(", ".join(batch.frame.columns))}
            raise InputError(Problem("no-column", NO_COLUMN, values, file=batch.file))


def numbers(batch: Batch, column: pl.Series) -> pl.Series:
    """A column as 64-bit floats, null where it holds no number."""
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean, pl.Null)):
        values = {"column": column.name, "type": shown(column.dtype)}
        raise InputError(Problem("column-type", NUMBER_TYPE, values, file=batch.file))
    return column.cast(pl.Float64, strict=False).fill_nan(None)


def with_sound_ids(batch: Batch, problems: list[Problem]) -> pl.DataFrame:
    """The batch's rows with ids as text and a `line`, less those whose ids cannot be used."""
    require(batch, "topic", "document")
    frame = batch.frame if "line" in batch.frame else batch.frame.with_row_index("line", 1)
    if batch.sound_ids:
        return frame
    for name in ID_COLUMNS:
        if name not in frame:
            continue
        if (kind := frame[name].dtype) != pl.String:
            if not (kind.is_integer() or kind in (pl.Categorical, pl.Enum, pl.Null) or frame.is_empty()):
                values = {"column": name, "type": shown(kind)}
                raise InputError(Problem("column-type", ID_TYPE, values, file=batch.file))
            frame = frame.cast({name: pl.String})
        if _plainly_sound(stretches(frame[name])["value"] if name == "topic" else frame[name]):
            continue
        ids = pl.col(name)
        too_long = ids.str.len_chars() > TOPIC_CHARACTERS if name == "topic" else ids.str.len_bytes() > ID_BYTES
        for code, template, wrong in (
            ("no-id", NO_ID, ids.fill_null("") == ""),
            ("long-id", LONG_ID, too_long),
            ("bad-id", BAD_ID, ids.str.contains(INVISIBLE)),
        ):
            if (found := frame.select(wrong).to_series()).any():
                problems += fault(frame.filter(found).with_columns(id=ids), batch.file, code, template)
                frame = frame.filter(~found)
    return frame


def _plainly_sound(ids: pl.Series) -> bool:
    """Whether all are short and of visible ASCII, which is several times quicker to see than each fault."""
    if ids.is_empty() or ids.has_nulls():
        return ids.is_empty()
    if len(ids) < FEW_IDS:
        return all(map(PLAIN_ID.fullmatch, ids.to_list()))
    lengths = ids.str.len_bytes().to_numpy()
    if lengths.min() == 0 or lengths.max() > TOPIC_CHARACTERS:
        return False
    text = np.frombuffer(ids.str.join("").cast(pl.Binary).item(), np.uint8)
    return bool(text.min() > ord(" ") and text.max() <= ord("~"))


@dataclass(frozen=True)
class Gathered:
    """All the usable rows of an input. Their `file` column is a place in `files`."""

    grouped: Grouped
    files: list[str]

    def fault(
        self, rows: pl.DataFrame, code: str, template: str, severity: Literal["error", "warning"] = "error"
    ) -> list[Problem]:
        return [
            problem
            for part in rows.partition_by("file")
            for problem in fault(part, self.files[part["file"][0]], code, template, severity)
        ]


def gather(
    batches: Iterable[Batch], check: Callable[[Batch, pl.DataFrame], pl.DataFrame], problems: list[Problem]
) -> Gathered:
    """Check each batch's ids, have `check` do the other columns, and group what is left by topic."""
    files: dict[str, int] = {}
    topics, parts = [], []
    try:
        for batch in batches:
            problems += batch.problems
            frame = check(batch, with_sound_ids(batch, problems))
            topics.append(stretches(frame["topic"]))
            place = pl.Series("file", np.full(len(frame), files.setdefault(batch.file, len(files)), dtype=np.uint16))
            parts.append(pl.DataFrame([*(each for each in frame if each.name != "topic"), place]))
    except InputError as error:
        raise InputError(merged([*error.problems, *problems])) from None
    if not parts:
        return gather([Batch(pl.DataFrame(schema=["topic", "document", "score", "grade"]))], check, problems)
    rows = parts[0] if len(parts) == 1 else pl.concat(parts, how="diagonal_relaxed", rechunk=False)
    return Gathered(Grouped.of(pl.concat(topics), rows), list(files))
