"""A progress bar on standard error. It appears only in a terminal, and only once the user has begun to wait."""

import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from evaluation.problems import printable

Item = TypeVar("Item")

APPEARS_AFTER = 0.9
REDRAWN_EVERY = 0.2


class Progress:
    """What a command is doing and how far it is. Telling it costs an assignment, and any thread may."""

    def __init__(self, doing: str) -> None:
        self.start(doing)

    def start(self, doing: str) -> None:
        """Go on to the next step, whose length is unknown until a share of it is reported."""
        self.doing = doing
        self.shares: list[float] = []

    def __call__(self, share: float) -> None:
        self.shares = [share]

    def parts(self, count: int) -> list[Callable[[float], None]]:
        """Something to call with the share of each of the step's equal parts, which may go on side by side."""
        self.shares = shares = [0.0] * count
        return [lambda share, at=at: shares.__setitem__(at, share) for at in range(count)]  # type: ignore[misc]

    def each(self, doing: str, items: Collection[Item]) -> Iterator[Item]:
        self.start(doing)
        for done, item in enumerate(items):
            self(done / len(items))
            yield item
        self(1)

    @property
    def share(self) -> float | None:
        """None too once the measured work is over: a full bar that stands still would look like a hang."""
        shares = self.shares
        return share if shares and (share := sum(shares) / len(shares)) < 1 else None


@contextmanager
def progress(doing: str, *, printing: bool = False, redirecting: bool = True) -> Iterator[Progress]:
    """A block that is `printing` results has a bar only if they go to a file.

    What is written to `sys.stderr` meanwhile appears above the bar. A block that keeps a reference to that stream, as
    setting up logging does, must not be `redirecting` it.
    """
    state, over = Progress(doing), threading.Event()
    if not sys.stderr.isatty() or (printing and not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)):
        yield state
        return
    drawing = threading.Thread(target=_draw, args=(state, over, redirecting), daemon=True)
    drawing.start()
    try:
        yield state
    finally:
        over.set()
        drawing.join()


def _draw(state: Progress, over: threading.Event, redirecting: bool) -> None:
    started = time.monotonic()
    if over.wait(APPEARS_AFTER):
        return
    # Importing gives up the interpreter at each file, and would wait 5 ms to get it back from a busy command.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 100)
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line() -> Table:
        share, (minutes, seconds) = state.share, divmod(int(time.monotonic() - started), 60)
        row = Table.grid(padding=(0, 1))
        row.add_row(
            Text(printable(state.doing), no_wrap=True, overflow="ellipsis"),
            ProgressBar(None if share is None else 1, share or 0, width=30),
            Text(f"{'' if share is None else f'{int(100 * share)}%':>3} {minutes}:{seconds:02}"),
        )
        return row

    console = Console(stderr=True, soft_wrap=True)
    with Live(
        line(), console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=redirecting
    ) as live:
        live.refresh()
        sys.setswitchinterval(usual)
        while not over.wait(REDRAWN_EVERY):
            live.update(line(), refresh=True)
