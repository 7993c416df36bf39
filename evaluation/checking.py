"""The verdict on a submitted run: every kind of problem at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import polars as pl

from evaluation.coverage import coverage_problems, some
from evaluation.formats.runs import read_run, run_batches
from evaluation.formats.source import SourceLike
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.rows import fault, has_errors, merged, with_sound_ids
from evaluation.runs import Run, RunError

UNKNOWN_TOPICS = gettext_noop("The run has topics that the track does not: %(topics)s. They will not be scored.")
UNKNOWN_DOCUMENT = gettext_noop("The collection has no document %(document)s. Check how its ids are spelt.")
TOO_DEEP = gettext_noop(
    "Topic %(topic)s has %(depth)s results, and the track allows %(limit)s. Keep only the best %(limit)s of each topic."
)


@dataclass(frozen=True)
class RunRules:
    topics: Collection[str] | None = None
    max_depth: int | None = None
    missing_topics_fail: bool = False
    ranked: bool = True
    documents: Path | None = None
    """Parquet with every id of the collection in its column `document`."""


@dataclass(frozen=True)
class Verdict:
    run: Run | None
    """None if the run is rejected."""
    problems: tuple[Problem, ...]
    """Errors first, then warnings."""


def check_run(source: SourceLike | Sequence[SourceLike], rules: RunRules = RunRules()) -> Verdict:
    """Bad input gives a verdict, never an exception."""
    try:
        run = read_run(source, ranked=rules.ranked)
    except InputError as error:
        readable = error.readable if isinstance(error, RunError) else None
        broken = [*_broken_rules(readable, rules), *_unknown_documents(readable, source, rules)] if readable else []
        return Verdict(None, merged([*error.problems, *broken]))
    problems = merged([*run.warnings, *_broken_rules(run, rules), *_unknown_documents(run, source, rules)])
    return Verdict(None if has_errors(problems) else replace(run, warnings=problems), problems)


def _broken_rules(run: Run, rules: RunRules) -> list[Problem]:
    problems = []
    if rules.topics is not None:
        missing: Literal["error", "warning"] = "error" if rules.missing_topics_fail else "warning"
        problems += coverage_problems(run.topics, rules.topics, run.file, missing)
        unknown = set(run.topics).difference(rules.topics)
        if unknown and not any(problem.code == "no-shared-topic" for problem in problems):
            problems.append(_about(run, unknown, "unknown-topics", UNKNOWN_TOPICS, "warning", topics=some(unknown)))
    if rules.max_depth is not None:
        depths = dict(zip(run.topics, run.rows.lengths.tolist(), strict=True))
        if deep := [topic for topic, depth in depths.items() if depth > rules.max_depth]:
            values = {"topic": shown(deep[0]), "depth": depths[deep[0]], "limit": rules.max_depth}
            problems.append(_about(run, deep, "too-deep", TOO_DEEP, "error", **values))
    return problems


def unknown_documents(run: Run, documents: Path) -> pl.DataFrame:
    """The run's ids that the collection lacks, each once."""
    used = run.rows.rows.select("document").unique()
    # The collection streams past the run's ids, so its size costs time but no memory.
    collection = pl.scan_parquet(documents, glob=False).select("document")
    known = collection.join(used.lazy(), on="document", how="semi").collect(engine="streaming")
    return used.join(known, on="document", how="anti")


def _unknown_documents(run: Run, source: SourceLike | Sequence[SourceLike], rules: RunRules) -> list[Problem]:
    if rules.documents is None or (unknown := unknown_documents(run, rules.documents)).is_empty():
        return []
    # A checked run has forgotten its lines, so only a run with this fault pays for a second reading.
    rows: dict[str, list[pl.DataFrame]] = {}
    for batch in run_batches(source, rules.ranked):
        if len(batch.frame):
            rows.setdefault(batch.file, []).append(with_sound_ids(batch, []).select("document", "line"))
    found = {file: pl.concat(parts, how="vertical_relaxed") for file, parts in rows.items()}
    return [
        problem
        for file, lines in found.items()
        for problem in fault(lines.join(unknown, on="document", how="semi"), file, "unknown-document", UNKNOWN_DOCUMENT)
    ]


def _about(
    run: Run,
    these: Collection[str],
    code: str,
    template: str,
    severity: Literal["error", "warning"],
    **values: str | int,
) -> Problem:
    """A problem with whole topics, which points at the first line of each."""
    return Problem(code, template, values, severity, run.file, run.first_lines(these), len(these))
