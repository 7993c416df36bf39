"""Imports that the garbage collector does not slow down."""

import gc
import importlib
import sys
from types import ModuleType


def import_quickly(name: str) -> ModuleType:
    """What polars and numpy make as they load lives until the end, and searching it takes a tenth of their time."""
    if name in sys.modules or not gc.isenabled():
        return importlib.import_module(name)
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        if not gc.get_freeze_count():  # This moves it all to the oldest generation, unsearched.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
