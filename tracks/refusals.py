"""The ways in which an action says no. Pages, API and command line each turn them into their own kind of answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Model
from django.http import Http404

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Hidden(Http404):
    """It does not exist, or this user may not know that it does. The two look the same."""


class Refused(Exception):
    """The request is wrong. The message says what to do; `field` names the argument at fault, if one is."""

    status = 400

    def __init__(self, message: "StrOrPromise", field: str | None = None) -> None:
        super().__init__(str(message))
        self.field = field


class Forbidden(Refused):
    """The user's role, the track's phase or the team's allowance does not permit it."""

    status = 403


class Conflict(Refused):
    """It clashes with the state of things, and may succeed once that changes."""

    status = 409


def validate(instance: Model) -> None:
    """Refuse values that do not fit their fields. Uniqueness is left to the database: see `unique`."""
    keys = [field.name for field in instance._meta.fields if field.is_relation]
    try:
        instance.full_clean(exclude=keys, validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(messages[0], None if field == NON_FIELD_ERRORS else field) from error


@contextmanager
def unique(message: "StrOrPromise", field: str | None = None) -> Iterator[None]:
    """Turn a clash with a unique constraint into a refusal. Checking beforehand would lose a race."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise Refused(message, field) from error
