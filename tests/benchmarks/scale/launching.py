"""Running `runpool` as a user does, with a terminal on its standard error, and noting what it takes."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.benchmarks.scale.targets import PATIENCE
from tests.deployments import clean_environment

# The kernel's own figure for a child's memory would count that of this process, from which it is forked.
PROGRAM = """
import atexit, os
notes = os.environ["BENCHMARK_NOTES"]
atexit.register(lambda: open(f"{notes}/status", "w").write(open("/proc/self/status").read()))
if "RUNPOOL_DATA" in os.environ:
    from django.db.backends.signals import connection_created
    tally = os.open(f"{notes}/queries", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    def count(execute, statement, *arguments):
        os.write(tally, b"." * ("SAVEPOINT" not in statement[:30]))
        return execute(statement, *arguments)
    def watch(connection, **_):
        connection.execute_wrappers[:] = [count]
    connection_created.connect(watch)
if __name__ == "__main__":
    from campaign.cli.main import main
    main(prog_name="runpool")
"""


class Launch:
    def __init__(self, arguments, settings, notes):
        self.notes, self.said, self.longest_silence = Path(notes), "", 0
        self.output = self.notes / "output"
        self.terminal, far_end = pty.openpty()
        environment = clean_environment(**settings, BENCHMARK_NOTES=notes, TERM="xterm", PYTHONUNBUFFERED="1")
        self.began = self.heard = time.perf_counter()
        with self.output.open("wb") as output:
            command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
            self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=far_end, process_group=0)
        os.close(far_end)

    def listen(self, seconds=None):
        """Whether the terminal is still open."""
        text = b""
        if ready := select.select([self.terminal], [], [], seconds)[0]:
            with suppress(OSError):  # This is how a terminal ends.
                text = os.read(self.terminal, 1 << 16)
        self.longest_silence = max(self.longest_silence, (now := time.perf_counter()) - self.heard)
        if text:
            self.said, self.heard = (self.said + text.decode(errors="replace"))[-20_000:], now
        return bool(text or not ready)

    def fill(self, row, cpu_seconds, statuses):
        row.seconds, row.cpu_seconds = time.perf_counter() - self.began, cpu_seconds
        row.peak_mb = sum(int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) for status in statuses) / 1024
        row.shows_progress = self.longest_silence <= PATIENCE
        if (self.notes / "queries").exists():
            row.queries = (self.notes / "queries").stat().st_size


@contextmanager
def _launched(arguments, settings):
    with tempfile.TemporaryDirectory(prefix="runpool-") as notes:
        launch = Launch(arguments, settings, notes)
        try:
            yield launch
        finally:
            if launch.process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(launch.process.pid, signal.SIGKILL)
                launch.process.wait()
            os.close(launch.terminal)


def run(row, *arguments, status=0, **settings):
    """Time a command to its end, and return the start of what it printed."""
    with _launched(arguments, settings) as launch:
        while launch.listen():
            pass
        _, ended, used = os.wait4(launch.process.pid, 0)
        launch.process.returncode = os.waitstatus_to_exitcode(ended)
        assert launch.process.returncode == status, f"status {launch.process.returncode}: {launch.said[-250:]}"
        launch.fill(row, used.ru_utime + used.ru_stime, [launch.notes / "status"])
        with launch.output.open() as output:
            return output.read(10_000)


@contextmanager
def started(row, is_ready, *arguments, **settings):
    """Time a server until `is_ready(launch)`. Its figures are those of all its processes, but for the queries."""
    with _launched(arguments, settings) as launch:
        while not is_ready(launch):
            assert launch.listen(0.02), launch.said[-250:]
            assert time.perf_counter() - launch.began < 600, "It never became ready."
        family = [parent := psutil.Process(launch.process.pid), *parent.children(recursive=True)]
        cpu_seconds = sum(sum(each.cpu_times()[:2]) for each in family)
        launch.fill(row, cpu_seconds, [Path(f"/proc/{each.pid}/status") for each in family])
        yield launch


def is_serving(launch):
    return "Runpool is running" in launch.output.read_text()
