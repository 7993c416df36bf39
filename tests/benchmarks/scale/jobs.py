"""Every kind of job. They were timed as the site was built, so this gathers those rows and looks for a gap."""

from tests.benchmarks.scale.bench import Row
from tests.benchmarks.scale.building import job_rows
from tracks.jobs.queue import HANDLERS


def measure(bench):
    rows = job_rows(bench)
    for row in rows:
        if bench.wants(row.name):
            bench.record(row)
    for kind in sorted(HANDLERS.keys() - {row.name.partition(":")[0] for row in rows}):
        bench.record(Row("job", kind, error="No stage starts a job of this kind. See stages.py."))
