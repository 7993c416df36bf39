"""Reading the audit log. Its entries hold ids, so that erasing a person also takes their name out of the log."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Model, QuerySet

from tracks.models import Assessor, AuditEntry, Collection, Run, Team, User

NAMED_BY_ID: dict[type[Model], set[str]] = {
    User: {"account"},
    Assessor: {"assessor", "assessors", "leaver"},
    Run: {"run", "replaced_by"},
    Team: {"team"},
    Collection: {"collection"},
}


def only_action(entries: QuerySet[AuditEntry], action: str) -> QuerySet[AuditEntry]:
    return entries.filter(action=action.replace("\0", "")) if action else entries


def actions_in(entries: QuerySet[AuditEntry]) -> list[str]:
    return list(entries.order_by().values_list("action", flat=True).distinct())


def details_with_names(entries: Sequence[AuditEntry]) -> list[dict[str, Any]]:
    """Each entry's details, with today's name in place of each id. One query for each kind of thing."""
    every = [dict(entry.details) for entry in entries]
    for model, keys in NAMED_BY_ID.items():
        places = [(details, key) for details in every for key in keys if _ids(key, details.get(key))]
        found = model._default_manager.in_bulk({pk for details, key in places for pk in _ids(key, details[key])})
        for details, key in places:
            details[key] = [str(found.get(pk, pk)) for pk in _ids(key, details[key])]
    return every


def _ids(key: str, value: Any) -> list[int]:
    """A number under a plural key is a count."""
    values = value if isinstance(value, list) else [] if key.endswith("s") else [value]
    return [one for one in values if type(one) is int]
