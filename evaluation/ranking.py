"""The one order of a run: by score descending, then by document id descending as bytes."""

import numpy as np
import polars as pl

from evaluation.grouped import Array, Grouped, taken


def in_rank_order(block: Grouped) -> Grouped:
    """Each topic's `document` and `score`, best first."""
    columns = block.rows["document"], block.rows["score"]
    order = _rank_order(block)
    return block.with_rows(pl.DataFrame([column if order is None else taken(column, order) for column in columns]))


def ranked_places(block: Grouped, places: Array, labels: Array) -> tuple[Array, Array]:
    """Where the rows at these ascending places would stand in rank order, ascending, with the label of each."""
    wanted = np.zeros(len(block.rows), dtype=bool)
    wanted[places] = True
    if (order := _rank_order(block, wanted)) is None:
        return places, labels
    by_row = np.empty(len(block.rows), dtype=labels.dtype)
    by_row[places] = labels
    moved = np.flatnonzero(wanted.take(order))
    return moved, by_row.take(order.take(moved))


def _rank_order(block: Grouped, wanted: Array | None = None) -> Array | None:
    """None if the rows are in order already. A tie that holds no `wanted` row may be left unsorted."""
    scores, continues = block.rows["score"].to_numpy(), block.continues()
    if (order := by_score(block, scores, continues)) is not None:
        scores = scores.take(order)
    tied = np.flatnonzero((scores[1:] == scores[:-1]) & continues)
    if wanted is not None and len(tied):
        wanted = wanted if order is None else wanted.take(order)
        ties = _numbered(tied)
        matters = np.zeros(ties[-1] + 1, dtype=bool)
        matters[ties[wanted.take(tied) | wanted.take(tied + 1)]] = True
        tied = tied[matters.take(ties)]
    # Most runs come in order except for a few ties, and then only those are sorted.
    if len(tied):
        order = np.arange(len(scores)) if order is None else order
        places, ties = _members(tied)
        rows = order.take(places)
        order[places] = rows.take(_by_id(ties, taken(block.rows["document"], rows)))
    return order


def by_score(block: Grouped, scores: Array, continues: Array) -> Array | None:
    """The order of rows that makes each topic's scores descend, or None if they do already."""
    if not ((scores[1:] > scores[:-1]) & continues).any():
        return None
    order = np.argsort(-scores)
    return order.take(np.argsort(block.codes().take(order), kind="stable"))


def _numbered(tied: Array) -> Array:
    """For each place that ties with the next one, the number of its tie."""
    ties = np.zeros(len(tied), dtype=np.intp)
    np.cumsum(tied[1:] - tied[:-1] > 1, out=ties[1:])
    return ties


def _members(tied: Array) -> tuple[Array, Array]:
    """From the places that tie with the next one, all the places in ties and a rising number for each one's tie."""
    ties = _numbered(tied)
    # Each tie has one member more than it has links: its last.
    numbers = np.repeat(np.arange(ties[-1] + 1), np.bincount(ties) + 1)
    shifts = np.empty(ties[-1] + 1, dtype=np.intp)
    shifts[ties] = tied - np.arange(len(tied)) - ties
    return np.arange(len(numbers)) + shifts.take(numbers), numbers


def _by_id(ties: Array, ids: pl.Series) -> Array:
    """The order that keeps each tie in its place and makes its ids descend.

    Sorting integers is several times quicker than sorting text. So each round packs the tie's number and the next few
    bytes of the id into one integer, and leaves to the next round only the rows that it could not tell apart.
    """
    # No id holds a NUL, so this padding ranks an id below those that it is the start of.
    padding = "\0" * 8
    text = ids.str.join(padding).cast(pl.Binary).item() + padding.encode()
    words = np.ndarray(len(text) - 7, dtype=">u8", buffer=text, strides=(1,))
    sizes = ids.str.len_bytes().to_numpy().astype(np.intp) + len(padding)
    starts = np.cumsum(sizes) - sizes
    order, places = np.arange(len(ids)), np.arange(len(ids))
    while True:
        keys = words[starts].astype(np.uint64)
        if keys[0] & 0xFF and (keys == keys[0]).all():
            starts += 8
            continue
        step = (64 - max(int(ties[-1]).bit_length(), 1)) // 8
        keys = ~keys >> (64 - 8 * step) | ties.astype(np.uint64) << 8 * step
        moved = np.argsort(keys)
        order[places] = order.take(places.take(moved))
        keys = keys.take(moved)
        # Rows that are equal up to the padding are duplicates, which are refused elsewhere.
        if not len(tied := np.flatnonzero((keys[1:] == keys[:-1]) & (keys[1:].astype(np.uint8) != 0xFF))):
            return order
        left, ties = _members(tied)
        places, starts = places.take(left), starts.take(moved.take(left)) + step
