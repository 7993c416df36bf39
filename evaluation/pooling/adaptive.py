"""MaxMean (Losada, Parapar and Barreiro, 2016): judge next from the run that has been right most often."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from evaluation.grouped import Grouped
from evaluation.pooling.tops import LabelledRuns, Tops
from evaluation.runs import Run

DEPTH = 100


class AdaptiveTopic:
    """The top documents of every run for one topic. It holds no judgments, so it is stored once and never changes.

    `rankings` has a row for each label, of positions in `documents`, padded with -1.
    """

    def __init__(self, labels: Sequence[str], documents: Sequence[str], rankings: np.ndarray) -> None:
        self.labels, self.documents, self.rankings = list(labels), list(documents), rankings

    def next_documents(
        self, judged: Mapping[str, bool | None], count: int = 1, *, pending: Collection[str] = ()
    ) -> list[str]:
        """The next `count` documents to judge; fewer when the runs have no more.

        `judged` says whether each document judged so far is relevant; None is "cannot be judged". Those, and the
        `pending` ones that are with an assessor, are not offered again and count for or against no run. The next
        document is the first unjudged one of the run with the highest (1 + relevant) / (2 + judged). Between equal
        runs the better rank wins, then the lower id.
        """
        hits = self._holds(document for document, relevant in judged.items() if relevant).sum(axis=1)
        tries = self._holds(document for document, relevant in judged.items() if relevant is not None).sum(axis=1)
        means = (1 + hits) / (2 + tries)
        waiting = ~self._holds([*judged, *pending]) & (self.rankings >= 0)
        chosen: list[str] = []
        while len(chosen) < count and len(runs := np.flatnonzero(waiting.any(axis=1))):
            ranks = waiting[runs].argmax(axis=1)
            heads = self.rankings[runs, ranks]
            position = heads[np.lexsort((heads, ranks, -means[runs]))[0]]
            chosen.append(self.documents[position])
            waiting &= self.rankings != position
        return chosen

    def origin(self, document: str) -> tuple[int, list[str]]:
        """A document's `best_rank` and `sources`, as a pool records them."""
        runs, ranks = np.nonzero(self.rankings == self._positions[document])
        return int(ranks.min()) + 1, sorted({self.labels[run] for run in runs})

    def to_bytes(self) -> bytes:
        """A line of JSON with the labels and documents, then the rankings as little-endian 32-bit integers."""
        header = json.dumps({"labels": self.labels, "documents": self.documents}, separators=(",", ":"))
        return header.encode() + b"\n" + self.rankings.astype("<i4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        line, _, rankings = bytes(stored).partition(b"\n")
        header = json.loads(line)
        return cls(
            header["labels"], header["documents"], np.frombuffer(rankings, "<i4").reshape(len(header["labels"]), -1)
        )

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.documents, range(len(self.documents)), strict=True))

    def _holds(self, documents: Iterable[str]) -> np.ndarray:
        """Where in the rankings these documents stand."""
        positions = self._positions
        marked = np.zeros(len(self.documents) + 1, dtype=bool)  # the padding, -1, reads the extra one
        marked[[positions[document] for document in documents if document in positions]] = True
        return marked.take(self.rankings)


def adaptive_topics(
    runs: LabelledRuns, depth: int = DEPTH, topics: Collection[str] | None = None
) -> dict[str, AdaptiveTopic]:
    """An `AdaptiveTopic` for each topic that some run answers. Only each run's top `depth` documents count."""
    labels: list[str] = []

    def by_place() -> Iterator[tuple[int, Run]]:
        for place, (label, run) in enumerate(runs):
            labels.append(label)
            yield place, run

    tops = Tops(by_place(), depth, topics)
    pairs = Grouped.from_frame(tops.numbered())
    order = np.argsort(pairs.rows["number"].to_numpy())
    topic_of = pairs.codes()[order]
    position_of = order - pairs.starts[topic_of]
    answers, widths = np.zeros((len(labels), len(pairs.topics)), bool), np.zeros(len(pairs.topics), np.int64)
    for answered, (numbers, ranks) in zip(answers, map(tops.of, tops.labels), strict=True):
        answered[topic_of[numbers]] = True
        np.maximum.at(widths, topic_of[numbers], ranks)
    # All the tables lie in one array, and each run fills the next row of those of its topics.
    sizes = answers.sum(axis=0) * widths
    cells, next_rows = np.full(sizes.sum(), -1, np.int32), np.cumsum(sizes) - sizes
    for answered, (numbers, ranks) in zip(answers, map(tops.of, tops.labels), strict=True):
        cells[next_rows[topic_of[numbers]] + ranks - 1] = position_of[numbers]
        next_rows += answered * widths
    documents = pairs.rows["document"].to_list()
    return {
        topic: AdaptiveTopic(
            list(compress(labels, answers[:, at])),
            documents[pairs.starts[at] : pairs.starts[at + 1]],
            cells[next_rows[at] - sizes[at] : next_rows[at]].reshape(-1, widths[at]),
        )
        for at, topic in enumerate(pairs.topics)
    }
