"""Real PostgreSQL and Redis servers, each on a free loopback port with a scratch folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120, errors=(), every=0.05):
    """The first true value of `condition`, which may raise `errors` until then."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except errors:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, f"{condition} did not come true in {seconds} s"
        time.sleep(every)


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        pytest.skip(f"{name} is not installed")
    return found


class Service:
    stop_signal = signal.SIGTERM

    def __init__(self, folder=None):
        """A `folder` that is given is kept."""
        self.port, self.kept = free_port(), bool(folder)
        self.folder = Path(folder or tempfile.mkdtemp(prefix="runpool-service-"))
        self.folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        if not self.kept:
            shutil.rmtree(self.folder)

    def stop(self, how=None):
        self.process.send_signal(how or self.stop_signal)
        self.process.wait(60)


class Postgres(Service):
    stop_signal = signal.SIGINT

    def __init__(self, durable=False, folder=None):
        self.bin = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])).resolve().parent
        super().__init__(folder)
        self.durable = durable
        # PostgreSQL refuses to run as root.
        self.how = {"user": "nobody" if os.geteuid() == 0 else None, "cwd": self.folder}
        if self.how["user"]:
            shutil.chown(self.folder, "nobody")
        initdb = [self.bin / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        if not (self.folder / "data").exists():
            subprocess.run([*initdb, "--locale=C"], check=True, capture_output=True, **self.how)

    def start(self):
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-c", f"fsync={self.durable}"]
        self.process = subprocess.Popen(
            [self.bin / "postgres", "-D", "data", *options], stderr=subprocess.DEVNULL, **self.how
        )
        wait_for(lambda: self._execute("SELECT 1"), errors=psycopg.OperationalError)

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def url(self, name):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)


class Redis(Service):
    def __init__(self):
        self.program = program("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen([self.program, *options], cwd=self.folder, stdout=subprocess.DEVNULL)
        with redis.Redis.from_url(self.url) as client:
            wait_for(client.ping, errors=redis.ConnectionError)
