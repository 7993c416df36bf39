"""A run's or qrels' frame as text, a piece at a time."""

from collections.abc import Iterator

import polars as pl

ROWS = 100_000


def write_frame(frame: pl.DataFrame, format: str, separator: str = " ") -> Iterator[bytes]:
    parts = frame.iter_slices(ROWS)
    if format == "trec":
        return (
            part.write_csv(separator=separator, include_header=False, quote_style="never").encode() for part in parts
        )
    if format == "tsv":
        return (part.write_csv(separator="\t", include_header=not at).encode() for at, part in enumerate(parts))
    if format == "jsonl":
        return (_with_infinity_as_text(part).write_ndjson().encode() for part in parts)
    raise ValueError(f"Runs and qrels are written as trec, tsv or jsonl, not {format}.")


def _with_infinity_as_text(part: pl.DataFrame) -> pl.DataFrame:
    """JSON has no infinity, and would be given null."""
    return part.cast({"score": pl.String}) if "score" in part and part["score"].is_infinite().any() else part
