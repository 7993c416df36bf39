"""How a run's topics compare with those of the qrels or the track."""

from collections.abc import Collection
from typing import Literal

from evaluation.problems import Problem, gettext_noop, shown

IDS_SHOWN = 5

NONE_SHARED = gettext_noop(
    "The run shares no topic with those expected. The run has %(found)s, and the expected topics are %(expected)s."
)
NEAR_MATCH = gettext_noop(
    "Topic %(expected)s nearly matches %(found)s in the run, but ids must match exactly. Spell them the same way."
)
ONE_MISSING = gettext_noop("The run is incomplete: topic %(topics)s has no results.")
MANY_MISSING = gettext_noop("The run is incomplete: topics %(topics)s have no results (%(count)s in all).")


def some(ids: Collection[str]) -> str:
    return ", ".join(shown(each) for each in sorted(ids)[:IDS_SHOWN]) + ", …" * (len(ids) > IDS_SHOWN)


def coverage_problems(
    found: Collection[str], expected: Collection[str], file: str = "", missing: Literal["error", "warning"] = "warning"
) -> list[Problem]:
    """Expected topics that the run lacks, and why if it is their spelling. To share none is an error."""
    lacking = set(expected).difference(found)
    if not lacking:
        return []
    if len(lacking) == len(set(expected)):
        problems = [
            Problem("no-shared-topic", NONE_SHARED, {"found": some(found), "expected": some(expected)}, file=file)
        ]
    else:
        template = ONE_MISSING if len(lacking) == 1 else MANY_MISSING
        values: dict[str, str | int] = {"topics": some(lacking), "count": len(lacking)}
        problems = [Problem("missing-topics", template, values, missing, file, count=len(lacking))]
    if strays := set(found).difference(expected):
        from evaluation.ids import near_match

        if pair := near_match(strays, lacking):
            values = {"found": shown(pair[0]), "expected": shown(pair[1])}
            problems.append(Problem("near-match", NEAR_MATCH, values, "warning", file))
    return problems
