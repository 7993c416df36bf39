from typing import Any

import polars as pl

from tracks.queries.stored_rows import StoredRows


class FrameRows:
    """A frame that a paginator can slice into dicts, so that only one page's rows become Python objects."""

    def __init__(self, frame: pl.DataFrame | StoredRows) -> None:
        self.frame = frame

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        return self.frame[rows].to_dicts()
