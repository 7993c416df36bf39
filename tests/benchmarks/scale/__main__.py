"""Time every page, API route, job, command and public function, on two sizes of site and both databases.

    uv run python -m tests.benchmarks.scale

docs/speed.md has the method and the targets. The exit status is 1 if anything could not be timed.
"""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.scale import report
from tests.benchmarks.scale.bench import Bench, Row, read_rows
from tests.benchmarks.scale.building import build
from tests.benchmarks.scale.sizes import SIZES
from tests.services import Postgres

DATABASES = ("sqlite", "postgresql")
SITE_PARTS = ("jobs", "server", "routes", "site_commands")
OTHER_PARTS = ("commands", "functions")
DOCS = Path(__file__).parents[3] / "docs"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def chosen():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", choices=SIZES, action="append")
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--part", choices=SITE_PARTS + OTHER_PARTS, action="append")
    parser.add_argument("--name", default="", metavar="PATTERN", help="only rows whose names match this expression")
    parser.add_argument("--sites", type=Path, metavar="FOLDER", help="keep the sites here, and use those already there")
    parser.add_argument("--output", type=Path, default=Path("build/scale"), metavar="FOLDER", help="[%(default)s]")
    parser.add_argument("--add", action="store_true", help="keep the output's earlier rows, unless measured again")
    parser.add_argument("--report", action="store_true", help="measure nothing, and report the output's rows")
    parser.add_argument("--cpu", action="store_true", help="report processor time, which suits a busy machine")
    parser.add_argument("--docs", action="store_true", help="put the report into docs/")
    return parser.parse_args()


def measure(options, rows_file):
    def run(bench, parts):
        for part in parts:
            if part in (options.part or parts):
                began = time.perf_counter()
                if bench.spawn(part, "measure").wait():
                    bench.record(Row("command", f"The benchmark's part {part}", error="It stopped early."))
                bench.say(f"{part} took {time.perf_counter() - began:.0f} s")

    wants_site = set(options.part or SITE_PARTS) & set(SITE_PARTS)
    for size in options.size or SIZES:
        bench = Bench(size, "", "", "", str(rows_file), options.name)
        run(bench, OTHER_PARTS)
        with ExitStack() as stack:
            sites = Path(options.sites or stack.enter_context(tempfile.TemporaryDirectory(prefix="runpool-"))).resolve()
            for database in (options.database or DATABASES) if wants_site else ():
                site = replace(bench, database=database, folder=str(sites / size))
                if database == "postgresql":
                    kept = options.sites and sites / f"{size}-postgresql.server"
                    url = stack.enter_context(Postgres(durable=True, folder=kept)).url("postgres")
                    site = replace(site, folder=f"{site.folder}-postgresql", database_url=url, twin=site.folder)
                build(site)
                run(site, SITE_PARTS)


def by_processor(row):
    """A first byte's share of the time is taken to be the same."""
    if not (row.cpu_seconds and row.seconds):
        return row
    first_byte = row.first_byte_seconds and row.first_byte_seconds * row.cpu_seconds / row.seconds
    return replace(row, seconds=row.cpu_seconds, first_seconds=row.first_cpu_seconds, first_byte_seconds=first_byte)


def machine():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor, python = named[1] if named else platform.machine(), platform.python_version()
    return f"Measured on {os.cpu_count()} cores ({processor}) with {memory:.0f} GB and Python {python}."


def main():
    options = chosen()
    options.output.mkdir(parents=True, exist_ok=True)
    rows_file = options.output.resolve() / "rows.jsonl"
    if not options.report:
        if not options.add:
            rows_file.write_text("")
        measure(options, rows_file)
    rows, heading = read_rows(rows_file), machine()
    if options.cpu:
        rows, heading = (
            list(map(by_processor, rows)),
            f"{heading} Times are the processor's, and leave out PostgreSQL's.",
        )
    summary = report.summary(rows, heading)
    (options.output / "summary.md").write_text(summary)
    (options.output / "speed-table.md").write_text(report.whole(rows, heading))
    if options.docs:
        shutil.copy(options.output / "speed-table.md", DOCS)
        (DOCS / "speed.md").write_text(FIGURES.sub(lambda _: f"\n{summary}\n", (DOCS / "speed.md").read_text()))
    print(f"{summary}\nEvery row, with each target that it misses: {options.output / 'speed-table.md'}")
    return any(row.error for row in {(row.database, row.size, row.name): row for row in rows}.values())


if __name__ == "__main__":
    sys.exit(main())
