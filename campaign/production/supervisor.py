"""Keeping a set of child processes alive until told to stop."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import django

logger = logging.getLogger(__name__)
# Never forked: polars hangs in a forked child once the parent has run a query.
SPAWN = multiprocessing.get_context("spawn")
SECONDS_BETWEEN_LOOKS = 0.1
SECONDS_BETWEEN_STARTS = 2
SECONDS_TO_STOP = 20


class Child:
    """A place for one process, which runs `work(*arguments)` with Django set up."""

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        self.work, self.arguments = work, arguments

    def start(self) -> None:
        # A folder of its own, so that what a killed process leaves behind can be removed.
        self.scratch = tempfile.mkdtemp(prefix="runpool-")
        self.process = SPAWN.Process(target=_live, args=(self.scratch, self.work, self.arguments))
        self.process.start()
        self.started = time.monotonic()

    def watch(self) -> None:
        """Called many times a second while the process lives."""

    def ended(self, stopping: bool) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        if self.process.exitcode and not stopping:
            logger.warning("Process %s ended with status %s and is replaced.", self.process.pid, self.process.exitcode)


def supervise(children: Sequence[Child]) -> None:
    """On SIGTERM or Ctrl-C, the children get a while to finish what they have in hand."""
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, frame: signals.append(received))
    for child in children:
        child.start()
    while not signals:
        for child in children:
            if child.process.is_alive():
                child.watch()
            elif time.monotonic() - child.started > SECONDS_BETWEEN_STARTS and not signals:
                child.ended(stopping=False)
                child.start()
        time.sleep(SECONDS_BETWEEN_LOOKS)
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + SECONDS_TO_STOP
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))
        child.process.kill()
        child.process.join()
        child.ended(stopping=True)


def _live(scratch: str, work: Callable[..., None], arguments: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent decides.
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()
    gc.disable()
    django.setup()
    gc.freeze()  # What imports make lives until the end, so the collector need not search it.
    gc.enable()
    work(*arguments)


def _end_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
