"""What a part of the benchmark is handed, and the rows that it hands back.

A part is a module with `measure(bench)`, which is called in a process of its own for each size and database. One of
`__main__.OTHER_PARTS` is called once for each size, with no site and no Django.
"""

import json
import os
import re
import subprocess
import sys
import traceback
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from tests.benchmarks.scale.sizes import SIZES


@dataclass
class Row:
    kind: str
    """read, download, write, job, command, function or ratio. The report holds each kind to its own targets."""
    name: str
    """The same on both sizes and both databases."""
    size: str = ""
    database: str = ""
    seconds: float | None = None
    """How long a user waits: the median, if it was repeated."""
    cpu_seconds: float | None = None
    first_seconds: float | None = None
    """The first request after a change."""
    first_cpu_seconds: float | None = None
    first_byte_seconds: float | None = None
    peak_mb: float | None = None
    """The most that the process held."""
    added_mb: float | None = None
    """How much of that it did not hold before."""
    queries: int | None = None
    first_queries: int | None = None
    sent_bytes: int | None = None
    shows_progress: bool | None = None
    """None where the question does not arise."""
    input_size: float | None = None
    """In any unit. If it is not given, the large input is taken to be ten times the small one."""
    most_seconds: float | None = None
    """A target for `seconds`."""
    yardstick_seconds: float | None = None
    """For a ratio: what the other side took."""
    note: str = ""
    error: str = ""


@dataclass(frozen=True)
class Bench:
    size: str
    database: str
    """sqlite, postgresql, or empty for a part that needs no site."""
    folder: str
    """The site's RUNPOOL_DATA."""
    database_url: str
    rows_file: str
    names: str = ""
    """A regular expression that picks rows."""
    twin: str = ""
    """The folder of the same site on SQLite, if this one is not."""

    @property
    def shapes(self):
        return SIZES[self.size]

    @property
    def site_settings(self):
        """The variables with which `runpool` opens this site."""
        return {"RUNPOOL_DATA": self.folder, "DATABASE_URL": self.database_url}

    def wants(self, name):
        return bool(re.search(self.names, name))

    @contextmanager
    def row(self, kind, name, **figures):
        """Fill in the row that this gives. It is written at the end, and an exception becomes its error."""
        row = Row(kind, name, **figures)
        try:
            yield row
        except Exception as error:
            traceback.print_exc()
            row.error = f"{type(error).__name__}: {error}"[:300]
        self.record(row)

    def record(self, row):
        row.size, row.database = self.size, self.database
        figures = {name: value for name, value in asdict(row).items() if value not in (None, "")}
        with Path(self.rows_file).open("a") as file:
            file.write(json.dumps(figures, ensure_ascii=False) + "\n")
        if row.error or (row.seconds or 0) >= 1:
            self.say(f"{row.name}: {row.error or f'{row.seconds:.1f} s'}")

    def say(self, words):
        print(f"[{self.size} {self.database}".strip() + f"] {words}", file=sys.stderr, flush=True)

    def spawn(self, module, function, *arguments):
        """Call `function(bench, *arguments)` of one of this package's modules in a new process, on this site."""
        unset = {"DATABASE_URL", "REDIS_URL", "RUNPOOL_URL", "EMAIL_URL", "RUNPOOL_S3_BUCKET", "DJANGO_SETTINGS_MODULE"}
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        call = json.dumps([asdict(self), module, function, arguments])
        command = [sys.executable, "-m", f"{__package__}.child", call]
        return subprocess.Popen(command, env=environment | (self.site_settings if self.database else {}))


def read_rows(path):
    lines = Path(path).read_text().splitlines() if Path(path).exists() else []
    return [Row(**json.loads(line)) for line in lines]
