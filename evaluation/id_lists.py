"""A collection's ids, checked for repeats and merged with earlier ones in memory that does not grow with their number.

The ids wait on disk, and are dealt by their hash into heaps that are each small enough to hold.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from evaluation.ids import IdRewrite, suggest_rewrite
from evaluation.problems import LINES_SHOWN

IDS_IN_A_HEAP = 100_000
IDS_IN_A_WRITE = 200
SAMPLE = 200
MOST_CANDIDATES = 100_000
COLUMNS = {"document": pl.String, "mark": pl.Int64, "file": pl.Int64, "line": pl.Int64}
"""`mark` is a hash of the document's text, if it has any. `file` and `line` are null for an earlier id."""


@dataclass
class Repeats:
    count: int = 0
    first: pl.DataFrame | None = None
    """The earliest few, with the `first_file`, `first_line` and `first_mark` of what they repeat."""

    def add(self, rows: pl.DataFrame) -> None:
        if len(rows):
            self.count += len(rows)
            found = rows if self.first is None else pl.concat([self.first, rows])
            self.first = found.sort("file", "line", maintain_order=True).head(LINES_SHOWN)


@dataclass
class Merged:
    file: Path
    """Parquet, with each id once in its column `document`."""
    size: int
    read: int
    with_text: int
    added: int
    same: Repeats
    different: Repeats
    disputed: list[Path]
    """Parquet files of the ids that came with several texts, and the `first_mark` of each."""


class IdList:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.count = 0
        self._parts: list[Path] = []

    def add(self, ids: Sequence[str], marks: Sequence[int | None], files: Sequence[int], lines: Sequence[int]) -> None:
        self._parts.append(self.folder / f"read-{len(self._parts)}")
        pl.DataFrame([ids, marks, files, lines], COLUMNS, orient="col").write_ipc(self._parts[-1], compression="lz4")
        self.count += len(ids)

    def merge(self, earlier: Path | None) -> Merged:
        merged = Merged(self.folder / "ids", 0, 0, 0, 0, Repeats(), Repeats(), [])
        listed = self.folder / "listed"
        with listed.open("wb") as output:
            for number, heap in enumerate(self._heaps(earlier)):
                read = heap.filter(pl.col("line").is_not_null())
                ids = heap["document"].unique(maintain_order=True)
                distinct = read["document"].n_unique()
                merged.size += len(ids)
                merged.read += distinct
                merged.with_text += read.drop_nulls("mark")["document"].n_unique()
                merged.added += len(ids) - (len(heap) - len(read))
                ids.to_frame().write_csv(output, include_header=False, quote_style="never")
                if distinct < len(read):
                    self._note_repeats(read, merged, number)
        _to_parquet(listed, merged.file)
        return merged

    def suggest_rewrite(self, wanted: Collection[str]) -> tuple[IdRewrite, str] | None:
        """A rule that turns the ids that were read into `wanted`, and an id that it changes, if they nearly match."""
        sample = sample_of(wanted)
        candidates = _resembling(self._read(), self.count, sample)
        if (rule := suggest_rewrite(candidates, sample)) is None:
            return None
        targets = set(sample) - candidates
        return rule, min(id for id in candidates if rule(id) in targets)

    def _read(self) -> Iterator[pl.DataFrame]:
        return (pl.read_ipc(part.read_bytes()) for part in self._parts)

    def _heaps(self, earlier: Path | None) -> Iterator[pl.DataFrame]:
        size = _size(earlier) if earlier else 0
        earlier_parts = _slices(earlier, size) if earlier else ()
        old = (part.match_to_schema(COLUMNS, missing_columns="insert") for part in earlier_parts)
        heaps = [self.folder / f"heap-{at}" for at in range(math.ceil((size + self.count) / IDS_IN_A_HEAP))]
        for part in _gathered(chain(old, self._read()), max(IDS_IN_A_HEAP, IDS_IN_A_WRITE * len(heaps))):
            dealt = part.with_columns(heap=pl.col("document").hash() % len(heaps))
            for (at,), rows in dealt.partition_by("heap", as_dict=True, include_key=False).items():
                with heaps[at].open("ab") as file:
                    rows.write_csv(file, include_header=False, separator="\t", quote_style="never")
        for heap in filter(Path.exists, heaps):
            yield _read_lines(heap.read_bytes(), COLUMNS)
            heap.unlink()

    def _note_repeats(self, read: pl.DataFrame, merged: Merged, number: int) -> None:
        # An id with no text, as in a list beside the documents, repeats nothing that could differ.
        rows = read.filter(pl.col("document").is_duplicated()).sort(pl.col("mark").is_null(), maintain_order=True)
        again = rows.with_columns(pl.col("mark", "file", "line").first().over("document").name.prefix("first_"))
        again = again.filter(~pl.col("document").is_first_distinct())
        differs = (pl.col("mark") != pl.col("first_mark")).fill_null(False)
        merged.same.add(again.filter(~differs & (pl.col("mark").is_null() == pl.col("first_mark").is_null())))
        if len(different := again.filter(differs)):
            merged.different.add(different)
            merged.disputed.append(self.folder / f"disputed-{number}")
            different.select("document", "first_mark").unique().write_parquet(merged.disputed[-1])


def among(ids: Path, names: Collection[str]) -> set[str]:
    """Those of `names` that are in a Parquet file of ids."""
    listed, wanted = pl.scan_parquet(ids, glob=False), pl.Series(list(names), dtype=pl.String).implode()
    return set(listed.filter(pl.col("document").is_in(wanted)).collect(engine="streaming")["document"])


def resembling(ids: Path, names: Collection[str]) -> set[str]:
    """The ids of a Parquet file that a few `names` might be other spellings of."""
    size = _size(ids)
    return _resembling(_slices(ids, size), size, names)


def sample_of(ids: Collection[str], size: int = SAMPLE) -> list[str]:
    return sorted(ids)[:: math.ceil(len(ids) / size) or 1]


def _resembling(parts: Iterable[pl.DataFrame], size: int, names: Collection[str]) -> set[str]:
    cores = _core(pl.Series(list(names), dtype=pl.String)).implode()
    found: set[str] = set()
    for part in parts:
        ids = part["document"]
        likely = ids if size <= MOST_CANDIDATES else ids.filter(_core(ids).is_in(cores))
        found.update(likely.head(MOST_CANDIDATES - len(found)))
    return found


def _size(ids: Path) -> int:
    return int(pl.scan_parquet(ids, glob=False).select(pl.len()).collect().item())


def _slices(ids: Path, size: int) -> Iterator[pl.DataFrame]:
    for start in range(0, size, IDS_IN_A_HEAP):
        yield pl.scan_parquet(ids, glob=False).slice(start, IDS_IN_A_HEAP).collect()


def _gathered(parts: Iterable[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    """Dealing small parts into many heaps would take a number of writes that grows with the square of the ids."""
    held: list[pl.DataFrame] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held)) >= size:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)


def _read_lines(text: bytes, columns: dict) -> pl.DataFrame:
    return pl.read_csv(text, has_header=False, separator="\t", quote_char=None, schema=columns)


def _to_parquet(listed: Path, file: Path) -> None:
    ids = pl.scan_csv(
        listed, has_header=False, separator="\t", quote_char=None, schema={"document": pl.String}, glob=False
    )
    ids.sink_parquet(file, row_group_size=IDS_IN_A_HEAP)


def _core(ids: pl.Series) -> pl.Series:
    """What most respellings leave alone: an id's last number or, if it has none, its letters."""
    return ids.str.extract(r"([0-9]+)[^0-9]*$").str.strip_chars_start("0").fill_null(ids.str.to_lowercase())
