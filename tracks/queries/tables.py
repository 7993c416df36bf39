"""A table of results, published or live, and the ways to choose its rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class ShownRun(NamedTuple):
    """All that a reader may know of a run. Where it is anonymous, its aliases stand in for its names."""

    id: str
    name: str
    team: str
    team_id: str
    task: str
    task_title: str
    type: str
    late: bool
    baseline: bool
    pooled: bool | None = None
    description: str = ""
    label: str = ""
    """Its name in a plot or a sentence, which no other run shares."""


@dataclass(frozen=True)
class Heading:
    name: str
    label: str
    higher_is_better: bool
    is_count: bool


class Row(NamedTuple):
    run: ShownRun
    scores: Mapping[str, float]
    ranks: Mapping[str, Sequence[float]]
    """By measure: the rank and, in a publication, the rest of what `evaluation.overview` describes."""
    intervals: Mapping[str, Sequence[float]]
    top: Sequence[str]


@dataclass(frozen=True, eq=False)
class Table:
    """It never changes, so what takes a pass over its rows is worked out once."""

    qrels: str
    version: int
    topic_count: int
    relevant_from: int
    models: Sequence[str]
    """The models whose labels are in the qrels."""
    headings: Mapping[str, Heading]
    share_judged: str
    rows: Mapping[str, Row]

    @property
    def first_measure(self) -> str:
        return next(iter(self.headings))

    @cached_property
    def tasks(self) -> dict[str, str]:
        return dict(sorted({(row.run.task, row.run.task_title) for row in self.rows.values()}))

    @cached_property
    def types(self) -> list[str]:
        return sorted({row.run.type for row in self.rows.values()} - {""})

    @cached_property
    def knows_pool(self) -> bool:
        return any(row.run.pooled is not None for row in self.rows.values())

    def chosen(
        self,
        measure: str,
        *,
        task: str = "",
        type: str = "",
        find: str = "",
        best: bool = False,
        sort: str = "",
        reverse: bool = False,
    ) -> Sequence[Row]:
        """Best first on `measure`, or sorted by `run` or `team`; late runs come after the others.

        With `best`, a team keeps only its best run among those that the filters let through, and its best late one.
        `find` keeps those of the rest whose name, or whose team's, holds that text.
        """
        if (task and task not in self.tasks) or (type and type not in self.types):
            return ()
        key = (measure, task, type, best, sort, reverse)
        if key not in self._orders:
            self._orders[key] = self._ordered(*key)
        if text := find.strip().casefold():
            return [
                row for row in self._orders[key] if text in row.run.name.casefold() or text in row.run.team.casefold()
            ]
        return self._orders[key]

    @cached_property
    def _orders(self) -> dict[tuple[object, ...], Sequence[Row]]:
        return {}

    def _ordered(self, measure: str, task: str, type: str, best: bool, sort: str, reverse: bool) -> Sequence[Row]:
        rows = list(self.rows.values())
        if task or type:
            rows = [row for row in rows if task in ("", row.run.task) and type in ("", row.run.type)]
        rows.sort(key=lambda row: row.scores[measure], reverse=self.headings[measure].higher_is_better)
        if best:
            rows = _first_of_each_team(rows)
        if sort:
            rows.sort(key=lambda row: (row.run.team if sort == "team" else row.run.name).casefold())
        return tuple(sorted(reversed(rows) if reverse else rows, key=lambda row: row.run.late))


def _first_of_each_team(rows: Iterable[Row]) -> list[Row]:
    first: dict[tuple[str, bool], Row] = {}
    for row in rows:
        first.setdefault((row.run.team_id, row.run.late), row)
    return list(first.values())
