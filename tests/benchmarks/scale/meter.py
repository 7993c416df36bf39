"""The time, memory and queries of some work in this process. Memory is read from Linux's /proc."""

import re
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def metered(row):
    """Add what the block takes to the row's times, and raise its memory to the block's peak."""
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from what is held now.
    held, cpu, began = _megabytes("VmRSS"), time.process_time(), time.perf_counter()
    try:
        yield row
    finally:
        row.seconds = (row.seconds or 0) + time.perf_counter() - began
        row.cpu_seconds = (row.cpu_seconds or 0) + time.process_time() - cpu
        peak = _megabytes("VmHWM")
        row.peak_mb, row.added_mb = max(row.peak_mb or 0, peak), max(row.added_mb or 0, peak - held)


@contextmanager
def counting_queries(row):
    from django.db import connection

    def count(execute, statement, *arguments):
        row.queries += "SAVEPOINT" not in statement[:30]
        return execute(statement, *arguments)

    row.queries = row.queries or 0
    with connection.execute_wrapper(count):
        yield row


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
