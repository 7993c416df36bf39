"""Importing passages into each database, beside its own bulk load: python -m tests.benchmarks.importing"""

import argparse
import csv
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psycopg

from tests.benchmarks.reading_documents import write
from tests.services import Postgres

TARGET_RATE, TARGET_RATIO = 20_000, 3
TABLE = "CREATE TABLE passage (id text PRIMARY KEY, text text NOT NULL)"

PREPARE = """
from campaign.cli.site import opened_site
with opened_site(None):
    from tracks.models import Campaign, Track
    Track.objects.create(campaign=Campaign.objects.create(slug="speed", title="Speed"), slug="speed", title="Speed")
"""
# The whole command, start-up included. A child's ru_maxrss would start from this process's own.
IMPORT = """
import re, sys
from campaign.cli.main import main
main(["import", "documents", "speed", sys.argv[1]], standalone_mode=False)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


class Site:
    def __init__(self, folder, postgres):
        self.environment = {**os.environ, "RUNPOOL_DATA": str(folder)}
        self.environment["DATABASE_URL"] = postgres.new_database() if postgres else ""
        subprocess.run([sys.executable, "-c", PREPARE], env=self.environment, check=True)

    def load(self, path, count, added):
        """Seconds, and peak memory in MB."""
        start = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", IMPORT, path], env=self.environment, text=True)
        seconds = time.perf_counter() - start
        summary, peak = output.rsplit(maxsplit=1)
        assert [json.loads(summary)[name] for name in ("count", "texts", "added")] == [count, count, added], summary
        return seconds, int(peak) / 1024


def sqlite_load(folder, path):
    """One transaction, with the site's journal and durability, as the shell's `.import` would do it."""
    with closing(sqlite3.connect(folder / "own.sqlite3")) as database, path.open(encoding="utf-8") as file:
        database.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; {TABLE}")
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        with database:
            return database.executemany("INSERT INTO passage VALUES (?, ?)", rows).rowcount


def postgres_load(url, path):
    """COPY, sent the file's bytes as they are."""
    with psycopg.connect(url) as database, database.cursor() as cursor, path.open("rb") as file:
        cursor.execute(TABLE)
        with cursor.copy("COPY passage FROM STDIN") as copy:
            while block := file.read(1 << 20):
                copy.write(block)
        return cursor.rowcount


def row(name, postgres, small, large, count):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _, little = Site(folder / "small", postgres).load(small, count // 10, count // 10)
        site = Site(folder / "large", postgres)
        seconds, peak = site.load(large, count, count)
        again, _ = site.load(large, count, 0)
        url = postgres and postgres.new_database()
        start = time.perf_counter()
        assert (postgres_load(url, large) if postgres else sqlite_load(folder, large)) == count
        own = time.perf_counter() - start
    rate, ratio = count / seconds, seconds / own
    met = (rate >= TARGET_RATE or ratio <= TARGET_RATIO) and peak < 2 * little
    figures = f"{rate:,.0f} | {count / own:,.0f} | {ratio:.1f}× | {count / again:,.0f} | {little:.0f} | {peak:.0f}"
    print(f"| {name} | {figures} | {'yes' if met else 'NO'} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], help="Both by default.")
    arguments = parser.parse_args()
    count = arguments.passages
    print(
        f"| Database | Passages a second (target {TARGET_RATE:,}) | Its own bulk load "
        f"| Our time over its (or else within {TARGET_RATIO}×) | The same file again "
        f"| MB for {count // 10:,} | MB for {count:,} (target: under twice) | Met |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = write(Path(one), "tsv", count // 10), write(Path(other), "tsv", count)
        if arguments.database != "postgresql":
            row("SQLite", None, small, large, count)
        if arguments.database != "sqlite":
            with Postgres(durable=True) as postgres:
                row("PostgreSQL", postgres, small, large, count)


if __name__ == "__main__":
    main()
