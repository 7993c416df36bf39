"""How far a track's assessors agree, from the tallies of their votes."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from evaluation.agreement import Comparisons, Summary
from tracks.models import Track, VoteTally
from tracks.queries.progress import tallied_topics
from tracks.queries.votes import picked_assessors, picked_threshold

Row = dict[str, Any]


class Panel:
    """Some of a track's assessors, compared at a threshold. By default everyone but the models, at the track's."""

    def __init__(self, track: Track, names: Collection[str] | None = None, threshold: int | None = None) -> None:
        self.track, self.threshold = track, picked_threshold(track, threshold)
        self.assessors = {assessor.pk: assessor for assessor in picked_assessors(track, names)}
        self._live = tallied_topics(track).filter(dropped=False)
        tallies = VoteTally.objects.filter(topic__in=self._live)
        self._topics, self._compared = _compared(tallies, self.assessors, track.grade_values)

    def overall(self) -> Row:
        about = {"assessors": list(self.assessors.values()), "threshold": self.threshold}
        return about | self._figures(self._compared.overall())

    @cached_property
    def pairs(self) -> dict[tuple[int, int], int]:
        """How many documents each two share, by their ids."""
        return self._compared.pairs()

    def by_pair(self, pairs: Sequence[tuple[int, int]]) -> list[Row]:
        """For a page of `pairs`. The rows of `confusion` are `assessor_a`'s grades."""
        return [
            {"assessor_a": self.assessors[a], "assessor_b": self.assessors[b], "confusion": confusion}
            | confusion.figures(self.threshold)
            for (a, b), confusion in zip(pairs, self._compared.between(pairs), strict=True)
        ]

    def topics(self) -> list[int]:
        """The ids of those with a document graded twice, in the track's order."""
        return list(np.unique(self._topics[self._compared.is_shared]).tolist())

    def by_topic(self, topics: Sequence[int]) -> list[Row]:
        """For a page of `topics()`."""
        names = dict(self.track.topics.filter(pk__in=topics).values_list("pk", "name"))
        found = self._compared.by_group(self._topics, topics)
        return [{"topic": names[topic]} | self._figures(each) for topic, each in zip(topics, found, strict=True)]

    def _figures(self, found: Summary) -> Row:
        confusion = found.confusion
        return {**vars(found), "same_grade": confusion.same_grade, "overlap": confusion.overlap(self.threshold)}


def count_disagreements(topics: Collection[int], assessors: Collection[int]) -> dict[int, int]:
    """By the topic's id: the documents to which these assessors gave different grades, and that are not adjudicated."""
    of_rows, compared = _compared(VoteTally.objects.filter(topic__in=topics, adjudicated=False), assessors, ())
    disputed = compared.times * compared.is_disputed()
    return {topic: int(disputed[of_rows == topic].sum()) for topic in topics}


def _compared(
    tallies: QuerySet[VoteTally], assessors: Collection[int], scale: Collection[int]
) -> tuple[np.ndarray, Comparisons]:
    """Each tally's topic, and the comparisons in which the tally stands for its documents."""
    rows = list(tallies.filter(documents__gt=0).exclude(votes="").values_list("topic", "votes", "documents"))
    topics, texts, times = zip(*rows, strict=True) if rows else ((), (), ())
    assessor, grade = np.fromstring(" ".join(texts), np.int64, sep=" ").reshape(-1, 2).T
    tally = np.repeat(np.arange(len(rows)), [text.count(" ") // 2 + 1 for text in texts])
    theirs = np.isin(assessor, list(assessors))
    compared = Comparisons(tally[theirs], assessor[theirs], grade[theirs], np.array(times, np.int64), scale)
    return np.array(topics, np.int64), compared
