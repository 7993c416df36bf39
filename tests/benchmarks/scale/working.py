"""Doing the waiting jobs here, one after another, as a worker would, and timing each kind."""

import time
from unittest.mock import patch

from tests.benchmarks.scale.bench import Row
from tests.benchmarks.scale.meter import counting_queries, metered
from tests.benchmarks.scale.targets import PATIENCE
from tracks import jobs
from tracks.models import Job


def work(bench, step, **figures):
    """One row for each kind of job that `step` has started, which adds up the jobs of that kind."""
    rows, shares, report = {}, [], jobs.Attempt.progress

    def progress(attempt, share):
        shares.append(share)
        report(attempt, share)

    with patch.object(jobs.Attempt, "progress", progress):
        while job := Job.objects.filter(state="queued").order_by("pk").first():
            row = rows.setdefault(job.kind, Row("job", f"{job.kind}: {step}", shows_progress=True, **figures))
            shares.clear()
            began = time.perf_counter()
            with metered(row), counting_queries(row):
                jobs.perform(job.pk)
            if time.perf_counter() - began > PATIENCE and not any(0 < share < 1 for share in shares):
                row.shows_progress = False
            job.refresh_from_db()
            if job.state == Job.State.FAILED:
                row.error = str(job.problems)[:300]
    for row in rows.values():
        bench.record(row)
    if errors := [row.error for row in rows.values() if row.error]:
        raise RuntimeError(f"{step}: {errors[0]}")
