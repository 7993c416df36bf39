"""A site as deploy/compose.yaml runs it: its very commands, as processes on loopback."""

import contextlib
import os
import secrets
import signal
import sqlite3
import subprocess
from pathlib import Path

import httpx
import psutil
import psycopg
import yaml

from tests.services import free_port, wait_for
from tests.sites import RUNPOOL, Api

DEPLOY = Path(__file__).parents[1] / "deploy"
AS_THE_PROXY = {"X-Forwarded-Proto": "https"}


def compose_command(service, port=None):
    """Only the address differs."""
    command = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"][service]["command"]
    return [{"runpool": RUNPOOL, "0.0.0.0": "127.0.0.1", "8000": str(port)}.get(word, word) for word in command]


def clean_environment(**settings):
    ours = ("RUNPOOL_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_", "SECRET_KEY")
    return {**{name: value for name, value in os.environ.items() if not name.startswith(ours)}, **settings}


class Process:
    """A command with all that it starts, as a container or a systemd unit holds them."""

    def __init__(self, command, environment, log, port=None):
        self.command, self.environment, self.log, self.port = command, environment, log, port
        self.popen = None

    def start(self):
        with self.log.open("ab") as log:
            self.log_starts = log.tell()
            self.popen = subprocess.Popen(
                self.command, env=self.environment, cwd=self.log.parent, stdout=log, stderr=log, start_new_session=True
            )

    def await_ready(self):
        def ready():
            assert self.popen.poll() is None, self.log.read_text()
            if self.port:
                return httpx.get(f"http://127.0.0.1:{self.port}/healthz", trust_env=False, verify=False).is_success
            started = self.log.read_bytes()[self.log_starts :].count(b"Taking jobs.")
            return started > int(self.environment.get("RUNPOOL_WORKER_PROCESSES", 2))

        wait_for(ready, errors=httpx.TransportError)

    def pids(self):
        return {self.popen.pid, *(child.pid for child in psutil.Process(self.popen.pid).children())}

    def signal(self, number):
        os.killpg(self.popen.pid, number)

    def kill(self):
        if self.popen and self.popen.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                self.signal(signal.SIGKILL)
            self.popen.wait()


class Deployment:
    """On PostgreSQL and Redis if they are given. Otherwise it is `runpool serve`, which is both web and worker."""

    def __init__(self, folder, postgres=None, redis=None, *, webs=1, workers=1, **settings):
        self.folder, self.postgres, self.redis = Path(folder), postgres, redis
        self.files = self.folder / "data" / "files"
        self.folder.mkdir(parents=True, exist_ok=True)
        if postgres:
            services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url if redis else ""}
            settings = {"RUNPOOL_URL": "https://localhost", "SECRET_KEY": secrets.token_hex(32), **services, **settings}
        self.environment = clean_environment(RUNPOOL_DATA=str(self.files.parent), TMPDIR=str(self.folder), **settings)
        ports = [free_port() for _ in range(webs if postgres else 1)]
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        if postgres:
            self.webs = [self._process(f"web-{port}", compose_command("web", port), port) for port in ports]
            self.workers = [self._process(f"worker-{n}", compose_command("worker")) for n in range(workers)]
        else:
            self.webs = self.workers = [self._process("serve", [RUNPOOL, "serve", "--port", str(ports[0])], ports[0])]

    def _process(self, name, command, port=None):
        return Process(command, self.environment, self.folder / f"{name}.log", port)

    @property
    def processes(self):
        return list(dict.fromkeys([*self.webs, *self.workers]))

    def __enter__(self):
        try:
            for process in self.processes:
                process.start()
            for process in self.processes:
                process.await_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.kill()

    def log(self):
        return "".join(process.log.read_text() for process in self.processes if process.log.exists())

    def attempt(self, *arguments, program=RUNPOOL, **options):
        command = [program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=DEPLOY.parent, capture_output=True, **options)

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def api(self, token=None):
        api = Api(self.urls[0], token)
        api.headers.update(AS_THE_PROXY)
        # The site's own links say https, and here there is no proxy to take it off.
        api.event_hooks["request"] = [lambda request: setattr(request, "url", request.url.copy_with(scheme="http"))]
        return api

    def query(self, statement):
        if self.postgres:
            database = psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        else:
            database = sqlite3.connect(self.files.parent / "runpool.sqlite3", timeout=60)
        with contextlib.closing(database):
            return database.execute(statement).fetchall()

    def await_jobs(self, seconds=120):
        wait_for(lambda: not self.query("SELECT id FROM tracks_job WHERE state IN ('queued', 'running')"), seconds)
