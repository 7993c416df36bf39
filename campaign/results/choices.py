"""What a reader has asked to see, as the query string says it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.http import QueryDict

from tracks.queries.editions import Edition, PublishedTable
from tracks.queries.tables import Row, Table
from tracks.refusals import Hidden

YES = ("1", "true", "on")


@dataclass(frozen=True)
class Choice:
    qrels: str = ""
    measure: str = ""
    task: str = ""
    type: str = ""
    find: str = ""
    """Part of a run's or a team's name; on a run's page, a topic's id or part of its title."""
    best: bool = False
    sort: str = ""
    reverse: bool = False
    runs: tuple[str, ...] = ()
    among: bool = False
    """Draw the other runs behind the chosen ones."""
    topic: str = ""
    page: str = ""

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        texts = {
            name: query.get(name, "") for name in ("qrels", "measure", "task", "type", "find", "sort", "topic", "page")
        }
        ticks = {name: query.get(name, "").lower() in YES for name in ("best", "reverse", "among")}
        fields: dict[str, Any] = texts | ticks
        return cls(**fields, runs=tuple(dict.fromkeys(filter(None, query.getlist("run")))))

    @property
    def filters(self) -> dict[str, Any]:
        return {"task": self.task, "type": self.type, "find": self.find, "best": self.best}

    def measure_in(self, table: Table) -> str:
        """A measure that the table lacks is refused: another one's figures would pass for its own."""
        if self.measure and self.measure not in table.headings:
            raise Hidden
        return self.measure or table.first_measure

    def rows_in(self, table: Table) -> Sequence[Row]:
        sort = self.sort if self.sort in ("run", "team") else ""
        return table.chosen(self.measure_in(table), **self.filters, sort=sort, reverse=self.reverse)


@dataclass(frozen=True)
class View:
    """A choice within an edition: all that a published page, plot or file depends on, besides the language."""

    edition: Edition
    choice: Choice

    @property
    def table(self) -> PublishedTable:
        return self.edition.table(self.choice.qrels)

    @property
    def measure(self) -> str:
        return self.choice.measure_in(self.table)

    @property
    def rows(self) -> Sequence[Row]:
        return self.choice.rows_in(self.table)

    @property
    def chosen_rows(self) -> Sequence[Row]:
        """The runs that were picked or, with none picked, those that the filters leave. Best first, late ones last."""
        if not self.choice.runs:
            rows = self.table.chosen(self.measure, **self.choice.filters)
            return rows[: bisect_left(rows, True, key=lambda row: row.run.late)] or rows
        picked = {self.table.row(run).run.id for run in self.choice.runs}
        return [row for row in self.table.chosen(self.measure) if row.run.id in picked]

    def picked(self, count: int) -> list[Row]:
        if len(self.choice.runs) != count:
            raise Hidden
        return [self.table.row(run) for run in self.choice.runs]
