from collections.abc import Iterator

import polars as pl

from evaluation.grouped import BLOCK_ROWS, Grouped
from tracks import files

FIRST_ROWS = 1 << 12


def topic_blocks(sha256: str) -> Iterator[Grouped]:
    """A stored run or qrels, some whole topics at a time, so that a download starts at once and takes little memory."""
    with files.kept_path(sha256) as path:
        stored, start, size = pl.scan_parquet(path, glob=False), 0, FIRST_ROWS
        while len(rows := stored.slice(start, size).collect()) == size:
            # The last topic may go on, so it is read again with the next block.
            if whole := int(Grouped.from_frame(rows).starts[-2]):
                yield Grouped.from_frame(rows[:whole])
            start, size = start + whole, BLOCK_ROWS if whole else 2 * size
        if len(rows):
            yield Grouped.from_frame(rows)
