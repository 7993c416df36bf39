"""How large a depth pool would be, for every choice that an organiser could make."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

import numpy as np
import polars as pl

from evaluation.grouped import Array
from evaluation.pooling.tops import LabelledRuns, Tops
from evaluation.runs import Run


def pool_sizes(
    runs: LabelledRuns,
    max_depth: int,
    topics: Collection[str] | None = None,
    *,
    pooled: pl.DataFrame | None = None,
    with_text: Callable[[list[str]], Collection[str]] | None = None,
) -> pl.DataFrame:
    """The pool's `size` for each `runs_per_team` and each `depth` up to `max_depth`, from one reading of the runs.

    Labels are teams, and each team's runs come in order of priority. The pairs in `pooled` are not counted.
    `with_text` is asked once which of a list of documents have text, and adds the column `without_text`.
    """
    seen: Counter[str] = Counter()

    def by_priority() -> Iterator[tuple[int, Run]]:
        for team, run in runs:
            seen[team] += 1
            yield seen[team], run

    tops = Tops(by_priority(), max_depth, topics)

    def count(pairs: pl.DataFrame) -> Array:
        # Each further run of a team can only lift a pair from the count of one best rank to that of another.
        best, counts = np.zeros(len(tops.pairs), np.int64), np.zeros((len(tops.labels), max_depth + 2), np.int64)
        best[pairs["number"].to_numpy()] = max_depth + 1  # The others stay at 0, which is not counted.
        for changes, (numbers, ranks) in zip(counts, map(tops.of, tops.labels), strict=True):
            np.subtract.at(changes, best[numbers], 1)
            best[numbers] = lifted = np.minimum(best[numbers], ranks)
            np.add.at(changes, lifted, 1)
        return counts[:, 1:-1].cumsum(axis=0).cumsum(axis=1).ravel()

    new = tops.numbered(but=pooled)
    runs_per_team, depth = np.indices((len(tops.labels), max_depth)).reshape(2, -1) + 1
    sizes = {"runs_per_team": runs_per_team, "depth": depth, "size": count(new)}
    if with_text:
        readable = pl.Series(list(with_text(new["document"].unique().to_list())), dtype=pl.String)
        sizes["without_text"] = count(new.filter(~pl.col("document").is_in(readable.implode())))
    return pl.DataFrame(sizes)
