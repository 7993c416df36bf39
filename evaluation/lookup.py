"""Find (topic, document) pairs among the judged ones."""

import numpy as np

from evaluation import grouped
from evaluation.grouped import Array, Grouped, taken

SLOTS_PER_ROW = 4


class Lookup:
    """A chained hash table in arrays, with a region for each topic so that a topic's probes stay in the cache.

    Equal hashes only propose a match. The ids are always compared, so a collision cannot change a score.
    """

    def __init__(self, known: Grouped) -> None:
        self._documents = known.rows["document"].rechunk()
        self._hashes = grouped.hashes(self._documents).view(np.int64)
        # One more region, of one empty slot, takes the topics that are not known.
        sizes = 1 << np.ceil(np.log2(np.append(known.lengths * SLOTS_PER_ROW, 1))).astype(np.int64)
        self._masks, self._bases = sizes - 1, np.cumsum(sizes) - sizes
        self._regions = {topic: region for region, topic in enumerate(known.topics)}
        self._heads = np.full(sizes.sum(), -1, dtype=np.int32)
        self._next = np.full(len(known.rows), -1, dtype=np.int32)
        rows = np.arange(len(known.rows))
        slots = self._slots(known, self._hashes)
        while len(rows):
            self._next[rows] = self._heads[slots]
            self._heads[slots] = rows
            overwritten = np.flatnonzero(self._heads[slots] != rows)
            rows, slots = rows[overwritten], slots[overwritten]

    def find(self, block: Grouped) -> tuple[Array, Array]:
        """The places in `block` of the pairs that are known, in order, and their places among the known."""
        documents = block.rows["document"]
        hashes = grouped.hashes(documents).view(np.int64)
        found = self._heads.take(self._slots(block, hashes))
        self._follow_chains(found, np.flatnonzero(found >= 0), hashes)
        while True:
            places = np.flatnonzero(found >= 0)
            rows = found.take(places).astype(np.intp)
            same = taken(documents, places) == taken(self._documents, rows)
            if same.all():
                return places, rows
            collided = places[~same.to_numpy()]
            self._follow_chains(found, self._step(found, collided), hashes)

    def _slots(self, block: Grouped, hashes: Array) -> Array:
        regions = np.array([self._regions.get(topic, -1) for topic in block.topics], dtype=np.intp)
        slots: Array = np.repeat(self._masks[regions], block.lengths)
        slots &= hashes
        slots += np.repeat(self._bases[regions], block.lengths)
        return slots

    def _follow_chains(self, found: Array, places: Array, hashes: Array) -> None:
        """Move each of `places` along its chain to a row with its hash, or off the end."""
        while len(places):
            other = self._hashes.take(found.take(places)) != hashes.take(places)
            places = self._step(found, places.take(np.flatnonzero(other)))

    def _step(self, found: Array, places: Array) -> Array:
        found[places] = following = self._next.take(found.take(places))
        return places.take(np.flatnonzero(following >= 0))
