"""Work spread over threads. polars and numpy release the interpreter's lock, so threads are enough."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a run or a block in memory, and polars uses the remaining cores by itself.
MOST_THREADS = 4

_thread = threading.local()


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, a few items at a time. Work that is already on one of these threads stays on it."""
    threads = min(pl.thread_pool_size(), MOST_THREADS)
    items = iter(items)
    if threads == 1 or hasattr(_thread, "is_worker"):
        yield from map(work, items)
        return
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "is_worker", True)) as pool:
        for item in chain((first.pop(0) for _ in range(2)), items):
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
