"""Rows for a paginator, where having it count them would cost as much again as fetching the page."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet


@dataclass(frozen=True)
class Counted:
    """Rows whose number is known."""

    rows: QuerySet[Any]
    total: int

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, part: slice) -> list[Any]:
        # The index alone finds where a late page starts. No row before it is read.
        return list(self.rows.filter(pk__in=self.rows.values("pk")[part]) if part.start else self.rows[part])


@dataclass(frozen=True)
class ByIds:
    """Those of the rows that have these ids, in the ids' order."""

    rows: QuerySet[Any]
    ids: list[int]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> list[Any]:
        found = self.rows.in_bulk(self.ids[part])
        return [found[key] for key in self.ids[part]]
