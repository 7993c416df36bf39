"""trec_eval's report, byte for byte. docs/trec_eval.md lists where we differ on purpose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evaluation.coverage import coverage_problems, some
from evaluation.judged import Judgments, Rankings
from evaluation.measures.catalogue import BY_NAME
from evaluation.measures.measure import Measure
from evaluation.measures.names import MISSPELT, build_measure
from evaluation.measures.options import checked
from evaluation.measures.trec_names import GROUPS, NEW_IN_10, TREC_MEASURES, split_trec_name
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.qrels import Qrels
from evaluation.rows import has_errors
from evaluation.runs import Run

SUMMARY_ONLY = ("num_q", "gm_map", "gm_bpref")
OTHER_QRELS = ("prefs", "all_prefs", "qrels_jg", "map_avgjg", "P_avgjg", "Rprec_mult_avgjg")

NOT_SUPPORTED = gettext_noop("%(name)s is not supported: it needs preference or judgment-group qrels.")
UNKNOWN = gettext_noop("trec_eval has no measure named %(name)s. For our own names, use “runpool eval”.")
BAD_PARAMETERS = gettext_noop("The parameters of %(name)s cannot be read. They look like P.5,10 or ndcg.1=3,2=9.")
MISSING_TOPICS = gettext_noop(
    "The run has no results for these judged topics: %(topics)s. Give -c to score them as 0, "
    "or --compat 9 to leave them out of the mean as trec_eval 9 does."
)
SKIPPED_TOPICS = gettext_noop(
    "The run has no results for these judged topics, which are left out of the mean: %(topics)s. "
    "Give -c to score them as 0."
)


@dataclass(frozen=True)
class Flags:
    measures: Sequence[str] = ()
    by_topic: bool = False
    summary: bool = True
    complete: bool = False
    level: int = 1
    depth: int | None = None
    judged_only: bool = False
    collection_size: int = 0
    version: int = 10


class Row(NamedTuple):
    name: str
    by_topic: Sequence[str] | None
    overall: str | None


class TrecEval:
    """A report with these flags. Making one checks the measures, before any file is read."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        self._asked = self._parameters_by_measure()
        self._measures = {
            row: self._measure(name, row, arguments)
            for name in TREC_MEASURES
            if name in self._asked
            for row, arguments in self._rows_of(name).items()
        }

    @property
    def ranked(self) -> bool:
        """Whether the order of the run matters."""
        ranks = any(measure.ranked for measure in self._measures.values() if isinstance(measure, Measure))
        return ranks or "relstring" in self._asked or self.flags.depth is not None

    def report(self, qrels: Qrels, run: Run) -> tuple[Iterator[str], list[Problem]]:
        """The text, a topic at a time, and the warnings."""
        flags, problems = self.flags, self._coverage(qrels, run)
        if has_errors(problems):
            raise InputError([*qrels.warnings, *run.warnings, *problems])
        if flags.version == 9:
            run = run.in_single_precision()
        judgments = Judgments(qrels if flags.complete else qrels.only(run.topics))
        met = judgments.meet(run)
        # Version 9 prints nothing for a topic that the run lacks, and adds nothing for it to any sum.
        printed = (met.retrieved > 0) | (flags.version == 10)
        if flags.depth is not None:
            met = met.top(flags.depth)
        if flags.judged_only:
            met = met.judged_only()
        rows = [self._row(name, measure, met, printed, run.tag) for name, measure in self._measures.items()]
        topics = [(code, topic) for code, topic in enumerate(judgments.topics) if flags.by_topic and printed[code]]
        return self._text(rows, topics), [*qrels.warnings, *run.warnings, *problems]

    def _parameters_by_measure(self) -> dict[str, str]:
        """The first parameters given for a measure win, also over a group's defaults."""
        asked: dict[str, str] = {}
        for typed in self.flags.measures or ["official"]:
            name, _, parameters = typed.partition(".")
            if typed in GROUPS:
                for member in GROUPS[typed]:
                    if self.flags.version == 10 or member not in NEW_IN_10:
                        asked.setdefault(member, "")
            elif name in TREC_MEASURES:
                asked[name] = asked.get(name) or parameters
            elif name in OTHER_QRELS or name.startswith("prefs_"):
                raise InputError(Problem("not-supported", NOT_SUPPORTED, {"name": shown(name)}))
            else:
                raise _unknown(typed)
        return asked

    def _rows_of(self, name: str) -> dict[str, dict[str, Any]]:
        try:
            return TREC_MEASURES[name].rows(name, self._asked[name])
        except ValueError:
            values = {"name": shown(f"{name}.{self._asked[name]}")}
            raise InputError(Problem("measure-value", BAD_PARAMETERS, values)) from None

    def _measure(self, name: str, row: str, arguments: dict[str, Any]) -> Measure | int | None:
        """A measure; or for `relstring` its length; or nothing, for `runid`."""
        if name == "runid":
            return None
        if name == "relstring":
            return int(checked(row, "k", arguments.get("k", 10)))
        definition = BY_NAME[TREC_MEASURES[name].ours]
        from_flags = {"version": self.flags.version, "documents": self.flags.collection_size}
        arguments |= {key: value for key, value in from_flags.items() if key in definition.parameters}
        return build_measure(row, definition, arguments)

    def _coverage(self, qrels: Qrels, run: Run) -> list[Problem]:
        problems = coverage_problems(run.topics, qrels.topics, run.file)
        if problems and problems[0].code == "missing-topics" and not self.flags.complete:
            values = {"topics": some(set(qrels.topics).difference(run.topics))}
            if self.flags.version == 9:
                problems[0] = Problem("missing-topics", SKIPPED_TOPICS, values, "warning", run.file)
            else:
                problems[0] = Problem("missing-topics", MISSING_TOPICS, values, "error", run.file)
        return problems

    def _row(self, name: str, measure: Measure | int | None, met: Rankings, printed: np.ndarray, tag: str) -> Row:
        if measure is None:
            return Row(name, None, tag)
        if isinstance(measure, int):
            return Row(name, _grade_strings(met.top(measure)) if self.flags.by_topic else None, None)
        values, overall, _ = measure.score(met, self.flags.level)
        if measure.is_mean and not printed.all():
            overall = float(values[printed].cumsum()[-1]) / len(values)
        layout = "{:.0f}" if measure.is_count else "{:6.4f}"
        wanted = self.flags.by_topic and name not in SUMMARY_ONLY
        return Row(name, list(map(layout.format, values.tolist())) if wanted else None, layout.format(overall))

    def _text(self, rows: list[Row], topics: list[tuple[int, str]]) -> Iterator[str]:
        for code, topic in topics:
            yield "".join(f"{row.name:<22}\t{topic}\t{row.by_topic[code]}\n" for row in rows if row.by_topic)
        if self.flags.summary:
            yield "".join(f"{row.name:<22}\tall\t{row.overall}\n" for row in rows if row.overall is not None)


def _unknown(typed: str) -> InputError:
    from difflib import get_close_matches

    known = {name.lower(): name for name in (*TREC_MEASURES, *GROUPS)}
    close = [known[name] for name in get_close_matches(typed.partition(".")[0].lower(), known, n=1)]
    if (row := split_trec_name(typed)) and row[1][:1].isdigit():
        close = [".".join(row)]
    values = {"name": shown(typed), "suggestion": shown("".join(close))}
    return InputError(Problem("unknown-measure", MISSPELT if close else UNKNOWN, values))


def _grade_strings(top: Rankings) -> list[str]:
    marks = [["-"] * length for length in top.retrieved.tolist()]
    for topic, rank, grade in zip(top.topic.tolist(), top.rank.tolist(), top.grade.tolist(), strict=True):
        marks[topic][rank - 1] = "." if grade < 0 else ">" if grade > 9 else str(grade)
    return [f"'{''.join(topic)}'" for topic in marks]
