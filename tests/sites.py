"""A whole site as users start it: real processes, reached over HTTP on loopback."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from tests.services import free_port, wait_for

RUNPOOL = str(Path(sys.executable).with_name("runpool"))


class Api(httpx.Client):
    def __init__(self, site_url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{site_url}/api/v1/", headers=headers, timeout=120, trust_env=False)

    def do(self, path, method="POST", **request):
        """Send a request that must succeed and, if it starts a job, see the job through."""
        response = self.request(method, path, **request)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        answer = response.json() if response.content else {}
        if response.status_code == 202 and "job" in answer:
            answer = self.wait(f"jobs/{answer['job']}/", "queued", "running")
            assert answer["state"] == "done", answer
        return answer

    def wait(self, path, *unfinished):
        return wait_for(lambda: (now := self.get(path).json())["state"] not in unfinished and now, 300)

    def rows(self, path):
        while path:
            page = self.do(path, "GET")
            yield from page["results"]
            path = page["next"]


class Site:
    """`runpool serve` on a folder. Given DATABASE_URL and REDIS_URL, its jobs go to a separate `runpool worker`."""

    program = RUNPOOL

    def __init__(self, folder, *options, **environment):
        self.folder, self.options, self.port = Path(folder), options, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.environment = {**inherited, "RUNPOOL_DATA": str(self.folder / "data"), **environment}
        self.log = self.folder / "site.log"
        self.processes = []

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        print(self.log.read_text())

    def start(self):
        separate = "REDIS_URL" in self.environment
        server = self.spawn("serve", "--port", str(self.port), *self.options, *["--no-worker"] * separate)

        def answers():
            assert server.poll() is None, self.log.read_text()
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success

        wait_for(answers, errors=httpx.TransportError)
        if separate:
            self.spawn("worker")

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [self.program, *arguments], env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process

    def stop(self):
        """As abruptly as a power cut, which a site must survive."""
        while self.processes:
            process = self.processes.pop()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments):
        done = subprocess.run(
            [self.program, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def api(self, email=None, *, organiser=False):
        token = email and self.run("token", email, *["--organiser"] * organiser).strip()
        return Api(self.url, token)

    def printed_links(self):
        return re.findall(r"http://\S+/link/\S+", self.log.read_text())
