"""The verdict on a submitted run: every kind of problem at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evaluation.coverage import coverage_problems, some
from evaluation.formats.runs import read_run
from evaluation.formats.source import SourceLike
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.rows import has_errors, merged, shown
from evaluation.runs import Run, RunError

UNKNOWN_TOPICS = gettext_noop("The run has topics that the track does not: %(topics)s. They will not be scored.")
TOO_DEEP = gettext_noop(
    "Topic %(topic)s has %(depth)s results, and the track allows %(limit)s. Keep only the best %(limit)s of each topic."
)


@dataclass(frozen=True)
class RunRules:
    topics: Collection[str] | None = None
    max_depth: int | None = None
    missing_topics_fail: bool = False
    ranked: bool = True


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
        return Verdict(None, merged([*error.problems, *(_broken_rules(readable, rules) if readable else [])]))
    problems = merged([*run.warnings, *_broken_rules(run, rules)])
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
