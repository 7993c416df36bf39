from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet


@dataclass(frozen=True)
class Counted:
    """Rows whose number is known, so that a paginator need not count them."""

    rows: QuerySet[Any]
    total: int

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, part: slice) -> list[Any]:
        # The index alone finds where a late page starts. No row before it is read.
        return list(self.rows.filter(pk__in=self.rows.values("pk")[part]) if part.start else self.rows[part])
