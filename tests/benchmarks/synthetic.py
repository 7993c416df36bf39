"""Runs and qrels of any size, made from a seed.

Each topic has candidate documents of a hidden quality. Runs see that quality through their own noise and so overlap
as real ones do; the pool is the best candidates as one more such run sees them; and the best of those are relevant.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

CANDIDATES_PER_RESULT = 4


@dataclass(frozen=True)
class Campaign:
    topics: int = 250
    depth: int = 1000
    judged: int = 1000
    """Judgments for each topic."""
    seed: int = 1
    long_ids: bool = False
    """Ids of 44 bytes, like MS MARCO 2.1's segments, in place of 13, like the LA Times'."""

    def qrels(self):
        """A frame of topic, document and grade (0 to 3), sorted as NIST's files are."""
        chosen, _ = self._best(self.judged, stream=0, noise=0.7)
        merit = self._quality(chosen) + np.random.default_rng([self.seed, 0, 1]).normal(0, 0.5, chosen.shape)
        grades = np.digitize(merit, np.quantile(merit, [0.9, 0.95, 0.98]))
        return self._pairs(chosen).with_columns(grade=grades.ravel()).sort("topic", "document")

    def run(self, number, decimals=6):
        """A frame of topic, document, rank and score. Fewer decimals give more ties, in no particular order."""
        chosen, seen = self._best(self.depth, stream=number + 1, noise=0.8 + number % 10 / 10)
        ranks = np.tile(np.arange(1, self.depth + 1), self.topics)
        return self._pairs(chosen).with_columns(rank=ranks, score=(10 + 2 * seen.ravel()).round(decimals))

    def write_qrels(self, path, separator=" ", line_end="\n"):
        frame = self.qrels().select("topic", pl.lit(0), "document", "grade")
        frame.write_csv(path, separator=separator, line_terminator=line_end, include_header=False)
        return Path(path)

    def write_run(self, path, number, separator=" ", line_end="\n", decimals=6, shuffled=False):
        frame = self.run(number, decimals).select(
            "topic", pl.lit("Q0"), "document", "rank", "score", tag=pl.lit(f"system{number:02}")
        )
        if shuffled:
            frame = frame.sample(fraction=1, shuffle=True, seed=self.seed)
        frame.write_csv(path, separator=separator, line_terminator=line_end, include_header=False)
        return Path(path)

    def _candidates(self):
        return CANDIDATES_PER_RESULT * max(self.depth, self.judged)

    def _quality(self, candidates):
        return np.random.default_rng([self.seed]).normal(size=self._candidates())[candidates]

    def _best(self, count, stream, noise):
        random = np.random.default_rng([self.seed, stream, 2])
        quality = self._quality(np.arange(self._candidates()))
        chosen, seen = np.empty((self.topics, count), dtype=np.int64), np.empty((self.topics, count))
        for topic in range(self.topics):
            scores = quality + noise * random.standard_normal(len(quality))
            best = np.argpartition(-scores, count)[:count]
            chosen[topic] = best[np.argsort(-scores[best])]
            seen[topic] = scores[chosen[topic]]
        return chosen, seen

    def _pairs(self, chosen):
        topics = np.repeat(np.arange(self.topics), chosen.shape[1])
        # The multiplier is prime to the modulus, so a topic's candidates get different numbers.
        numbers = (chosen.ravel() + topics * 1_000_003) * 387_420_489 % 10**10
        digits = pl.col("number").cast(pl.String).str.zfill(10)
        document = pl.format("LA{}-{}", digits.str.head(6), digits.str.tail(4))
        if self.long_ids:
            parts = digits.str.tail(2), digits, digits.str.head(1), digits.str.reverse()
            document = pl.format("msmarco_v2.1_doc_{}_{}#{}_{}0", *parts)
        frame = pl.DataFrame({"topic": topics + 301, "number": numbers})
        return frame.select(pl.col("topic").cast(pl.String), document=document)
