"""Rendered pages, drawn plots and written tables, kept in this process's memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, TypeVar

from django.utils.translation import get_language

from campaign.results.choices import View

Made = TypeVar("Made")


class Kept(Generic[Made]):
    """The most recently used. A publication gets a new stamp whenever a switch moves, so nothing here goes stale.

    With `in_turn` one thing is made at a time, and whoever waits for the same one gets it without making it again.
    """

    def __init__(self, most: int, *, in_turn: bool = False) -> None:
        self._most, self._lock = most, threading.Lock()
        self._turn: AbstractContextManager[object] = threading.Lock() if in_turn else nullcontext()
        self._made: OrderedDict[Hashable, Made] = OrderedDict()

    def get(self, view: View, what: Hashable, make: Callable[[], Made]) -> Made:
        key = (view.edition.publication.stamp, view.edition.only_team, view.choice, get_language(), what)
        if (found := self._recall(key)) is not None:
            return found
        with self._turn:
            if (found := self._recall(key)) is None:
                found = make()
                with self._lock:
                    self._made[key] = found
                    if len(self._made) > self._most:
                        self._made.popitem(last=False)
        return found

    def _recall(self, key: Hashable) -> Made | None:
        with self._lock:
            if key in self._made:
                self._made.move_to_end(key)
            return self._made.get(key)
