from dataclasses import dataclass

import polars as pl

from tracks import files


@dataclass(frozen=True)
class StoredRows:
    """For a paginator: a stored frame, of which only the page is read."""

    file: str

    def __len__(self) -> int:
        with files.kept_path(self.file) as path:
            return int(pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())

    def __getitem__(self, rows: slice) -> pl.DataFrame:
        with files.kept_path(self.file) as path:
            return pl.scan_parquet(path, glob=False).slice(rows.start, rows.stop - rows.start).collect()
