"""Imports that the garbage collector does not slow down."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


def import_quickly(name: str) -> ModuleType:
    if name in sys.modules:
        return importlib.import_module(name)
    with collector_paused():
        return importlib.import_module(name)


@contextmanager
def collector_paused() -> Iterator[None]:
    """What libraries make as they load lives until the end, and searching it takes a tenth of their time."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # This moves it all to the oldest generation, unsearched.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
