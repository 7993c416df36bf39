"""The drill's load with no faults, on PostgreSQL and Redis; then rescoring with one worker and with two.

    python -m tests.benchmarks.deadline [--short]

All the uploads start at once, 50 at a time, while the assessors judge and the visitors read. The clients run on the
same machine. `runpool check` takes one run, so one process, whose start is timed, calls it for each file in turn.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import psycopg

from tests.deployments import Deployment
from tests.drill import audit
from tests.drill.night import SHORT, Night, Size
from tests.services import Postgres, Redis, wait_for

CHECK_EACH = """
import sys
from campaign.cli.main import main
for file in sys.argv[1:]:
    main(["check", file], standalone_mode=False)
"""
RESCORINGS = 3


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def processor_seconds(process):
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children()))


def await_none(site, rows):
    """On one connection: PostgreSQL starts a process for each, which would take its share of the cores."""
    with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as database:
        wait_for(lambda: not database.execute(f"SELECT id FROM {rows} LIMIT 1").fetchall(), 900, every=0.05)


def deadline(night):
    site = night.site
    parts = {
        "web": [psutil.Process(web.popen.pid) for web in site.webs],
        "workers": [psutil.Process(worker.popen.pid) for worker in site.workers],
        "PostgreSQL": [psutil.Process(site.postgres.process.pid)],
    }

    def spent():
        return {
            "clients": time.process_time(),
            **{name: sum(map(processor_seconds, part)) for name, part in parts.items()},
        }

    def rush():
        for upload in night.upload():
            upload.result()
        await_none(site, "tracks_run WHERE state = 'checking'")

    night.let_in_the_crowd()
    before, taken = spent(), seconds(rush)
    costs = ", ".join(f"{name} {after - before[name]:.1f}" for name, after in spent().items())
    night.send_the_crowd_home()
    return taken, costs


def rescoring(night, cores):
    """Each worker is started on its one core, so that it sizes its threads to that."""
    everywhere = os.sched_getaffinity(0)
    for worker in night.site.workers:
        worker.kill()
    for worker, core in zip(night.site.workers, cores, strict=False):
        os.sched_setaffinity(0, {core})
        worker.start()
        os.sched_setaffinity(0, everywhere)
        worker.await_ready()

    def rescore():
        await_none(night.site, f"tracks_job WHERE id = {night.import_qrels()} AND state != 'done'")

    return statistics.median(seconds(rescore) for _ in range(RESCORINGS))


def main(folder, size):
    one_each = {"RUNPOOL_WEB_PROCESSES": "1", "RUNPOOL_WORKER_PROCESSES": "1"}
    with (
        Postgres(durable=True) as postgres,
        Redis() as redis,
        Deployment(folder, postgres, redis, webs=2, workers=2, **one_each) as site,
        Night(site, size) as night,
    ):
        site.await_jobs()
        check = [sys.executable, "-c", CHECK_EACH, *night.files]
        offline = statistics.median(
            seconds(lambda: subprocess.run(check, check=True, capture_output=True)) for _ in range(3)
        )
        online, costs = deadline(night)
        cores = sorted(os.sched_getaffinity(0))
        one, two = rescoring(night, cores[:1]), rescoring(night, cores[:2])
        audit.nothing_is_lost_or_doubled(night)
        audit.scores_are_the_offline_scorers(night, night.organiser, night.files)
    print(f"{len(night.files)} runs of {size.topics} × {size.depth:,} lines, on {len(cores)} cores.\n")
    print("| | Measured | Beside | Ratio | Target |\n|---|--:|--:|--:|--:|")
    print(f"| Server errors | {night.refusals.total()} | | | 0 |")
    verdicts = f"{online:.1f} s | {offline:.1f} s | {online / offline:.2f}"
    print(f"| Last verdict, beside `runpool check` | {verdicts} | at most 3 |")
    print(f"| Rescoring on two workers, beside one | {two:.1f} s | {one:.1f} s | {one / two:.2f} | at least 1.6 |")
    print(f"\nProcessor seconds until the last verdict: {costs}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--short", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), SHORT if parser.parse_args().short else Size())
