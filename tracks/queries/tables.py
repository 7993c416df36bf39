"""A table of results, published or live, and the ways to choose its rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ShownRun:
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


@dataclass(frozen=True)
class Row:
    run: ShownRun
    scores: Mapping[str, float]
    ranks: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By measure: the rank and, in a publication, the rest of what `evaluation.overview` describes."""
    intervals: Mapping[str, Sequence[float]] = field(default_factory=dict)
    top: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Table:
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

    @property
    def tasks(self) -> dict[str, str]:
        return dict(sorted({(row.run.task, row.run.task_title) for row in self.rows.values()}))

    @property
    def types(self) -> list[str]:
        return sorted({row.run.type for row in self.rows.values()} - {""})

    def chosen(
        self, measure: str, *, task: str = "", type: str = "", best: bool = False, sort: str = "", reverse: bool = False
    ) -> list[Row]:
        """Best first on `measure`, or sorted by `run` or `team`; late runs come after the others.

        With `best`, a team keeps only its best run among those that the filters let through, and its best late one.
        """
        sign = -1 if self.headings[measure].higher_is_better else 1
        rows = [row for row in self.rows.values() if task in ("", row.run.task) and type in ("", row.run.type)]
        rows.sort(key=lambda row: sign * row.scores[measure])
        if best:
            rows = _first_of_each_team(rows)
        if sort:
            rows.sort(key=lambda row: (row.run.team if sort == "team" else row.run.name).casefold())
        return sorted(reversed(rows) if reverse else rows, key=lambda row: row.run.late)


def _first_of_each_team(rows: Iterable[Row]) -> list[Row]:
    first: dict[tuple[str, bool], Row] = {}
    for row in rows:
        first.setdefault((row.run.team_id, row.run.late), row)
    return list(first.values())
