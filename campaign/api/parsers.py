"""JSON can spell two things that no database or answer can hold: NUL, and half of a surrogate pair."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.parsers import JSONParser

from evaluation.formats.faults import NOT_STORABLE


class StorableJSON(JSONParser):
    """Refuses them at any depth and in keys, where a serializer's fields do not look."""

    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            body = super().parse(*arguments, **options)
            faulty = [name for name, value in body.items() if _unstorable([name, value])] if type(body) is dict else []
        except RecursionError as error:
            raise ParseError from error
        if faulty:
            message = _("This text has a NUL or a broken Unicode character. Take it out.")
            raise ValidationError({NOT_STORABLE.sub("\ufffd", name): [message] for name in faulty})
        return body


def _unstorable(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_unstorable, [*value, *value.values()] if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(NOT_STORABLE.search(value))
