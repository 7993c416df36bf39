"""How the judging is going: each assessor's and each topic's pace and spread of grades, from the tallies."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from tracks.models import Assessor, AssessorTally, Track
from tracks.queries.agreement import count_disagreements
from tracks.queries.disputes import count_disputes
from tracks.queries.progress import progress_by_topic, tallied_topics, waiting_for_assessor
from tracks.queries.votes import picked_assessors

Row = dict[str, Any]


def working_assessors(track: Track) -> QuerySet[Any]:
    """To be paged, and then given to `work_by_assessor`."""
    return track.assessors.order_by("name").values("id", "name", "kind", "on_duty", waiting=waiting_for_assessor())


def work_by_assessor(track: Track, assessors: Sequence[Row]) -> list[Row]:
    tallies = AssessorTally.objects.filter(assessor__in=[row["id"] for row in assessors], topic__dropped=False)
    return _with_spread(track, assessors, tallies, "assessor")


class TopicWork:
    """The judgments of the assessors with these names or, by default, the people's."""

    def __init__(self, track: Track, names: Collection[str] | None = None) -> None:
        self.track = track
        self.picked = None if names is None else [each.pk for each in picked_assessors(track, names)]
        whose = ~Q(assessor__kind=Assessor.Kind.MODEL) if self.picked is None else Q(assessor__in=self.picked)
        self.tallies = AssessorTally.objects.filter(whose)

    def topics(self) -> QuerySet[Any]:
        """Those that they have judged and, by default, the pooled ones too. To be paged, and then given to `rows`."""
        judged = Q(Exists(self.tallies.filter(topic=OuterRef("pk"))))
        shown = Q(tally__pooled__gt=0) | judged if self.picked is None else judged
        return progress_by_topic(tallied_topics(self.track).filter(shown, dropped=False))

    def rows(self, topics: Sequence[Row]) -> list[Row]:
        ids = [row["id"] for row in topics]
        disputes = count_disputes(self.track, ids) if self.picked is None else count_disagreements(ids, self.picked)
        rows = _with_spread(self.track, topics, self.tallies.filter(topic__in=ids), "topic")
        return [row | {"disagreements": disputes.get(row["id"], 0)} for row in rows]


def _with_spread(track: Track, rows: Sequence[Row], tallies: QuerySet[AssessorTally], key: str) -> list[Row]:
    parts = defaultdict(list)
    for owner, *part in tallies.values_list(key, "judged", Cast("grades", TextField()), "seconds"):
        parts[owner].append(part)
    return [row | _spread(track, parts[row["id"]]) for row in rows]


def _spread(track: Track, parts: list[list[Any]]) -> Row:
    given: Counter[str] = Counter()
    for _judged, grades, _seconds in parts:
        for grade, count in json.loads(grades).items():
            given[grade] += count
    judged, graded = sum(part[0] for part in parts), given.total()
    relevant = sum(count for grade, count in given.items() if int(grade) >= track.relevant_from)
    return {
        "judgments": judged,
        "cannot_judge": judged - graded,
        "grades": {value: given[str(value)] for value in track.grade_values},
        "relevant_share": relevant / graded if graded else None,
        "median_seconds": _median(part[2] for part in parts),
    }


def _median(histograms: Iterable[bytes]) -> float | None:
    times = np.zeros(AssessorTally.LONGEST_SECONDS + 1, np.int64)
    for stored in filter(None, histograms):
        times[: len(stored) // 4] += np.frombuffer(stored, "<i4")
    running = times.cumsum()
    if not (count := int(running[-1])):
        return None
    lower, upper = running.searchsorted([(count + 1) // 2, count // 2 + 1]).tolist()
    return float(lower + upper) / 2
