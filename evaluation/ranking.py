"""The one order of a run: by score descending, then by document id descending as bytes."""

import numpy as np
import polars as pl

from evaluation.grouped import Array, Grouped


def in_rank_order(block: Grouped) -> Grouped:
    """Order each topic's rows. Most runs come ordered except for their ties, and only those are sorted then."""
    scores = block.rows["score"].to_numpy()
    continues = block.continues()
    order = None
    if ((scores[1:] > scores[:-1]) & continues).any():
        order = np.argsort(-scores)
        order = order[np.argsort(block.codes()[order], kind="stable")]
        scores = scores[order]
    tied = (scores[1:] == scores[:-1]) & continues
    if tied.any():
        order = np.arange(len(scores)) if order is None else order
        with_last, with_next = np.append(False, tied), np.append(tied, False)
        places = np.flatnonzero(with_last | with_next)
        rows = order[places]
        ties = np.cumsum(~with_last[places], dtype=np.uint32)
        order[places] = rows[_break_ties(ties, block.rows["document"].gather(rows))]
    return block if order is None else block.with_rows(block.rows[order])


def _break_ties(ties: Array, documents: pl.Series) -> Array:
    frame = pl.DataFrame({"tie": ties, "document": documents})
    return frame.select(pl.arg_sort_by("tie", "document", descending=[False, True])).to_series().to_numpy()
