"""The load. Teams upload to one track, while assessors judge an earlier one and visitors read its results.

Each client behaves as a careful program would: after a 503 or a broken connection it sends the same request again,
to the next web server. Any other failure fails the drill.
"""

import itertools
import json
import random
import sys
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx

from tests.benchmarks.synthetic import Campaign
from tests.deployments import AS_THE_PROXY

PATIENCE = 120
SECONDS_TO_READ = 1
PAGES = ["/", "/tracks/earlier/", "/tracks/earlier/results/", "/api/v1/tracks/earlier/results/"]


@dataclass(frozen=True)
class Size:
    teams: int = 50
    runs_per_team: int = 4
    topics: int = 50
    depth: int = 1000
    assessors: int = 20
    visitors: int = 5


SHORT = Size(teams=12, runs_per_team=3, topics=20, depth=500, assessors=4, visitors=1)


class Night:
    def __init__(self, site, size):
        self.site, self.size = site, size
        self.campaign = Campaign(topics=size.topics, depth=size.depth, judged=min(size.depth, 200))
        self.qrels = self.campaign.write_qrels(site.folder / "qrels.txt")
        self.files = [
            self.campaign.write_run(site.folder / f"run{number}", number)
            for number in range(size.teams * size.runs_per_team)
        ]
        self.runs, self.judgments, self.refusals = {}, {}, Counter()
        """What the site has acknowledged, by name and by key; and how often each clear error came."""
        self._unsent = iter(range(len(self.files)))
        self._teams, self._crowd = ThreadPoolExecutor(size.teams), ThreadPoolExecutor(size.assessors + size.visitors)
        self._over, self._abandoned, self._present = threading.Event(), threading.Event(), []
        self._person = threading.local()

    def __enter__(self):
        counts = self.size.teams, self.size.runs_per_team, self.size.assessors
        self.tokens = json.loads(self.site.run("-m", "tests.drill.people", *counts, program=sys.executable))
        self.organiser = api = self.site.api(self.tokens["organiser"])
        topics = "".join(f"{301 + number}\tTopic {number}\n" for number in range(self.size.topics))
        for track in ("earlier", "night"):
            api.do(f"tracks/{track}/topics/", files={"file": ("topics.tsv", topics.encode())})
        for file in self.files[:3]:
            api.do(
                "tracks/earlier/runs/", data={"name": file.name, "team": file.name}, files={"file": file.read_bytes()}
            )
        self.site.await_jobs()
        api.do("tracks/earlier/close/")
        api.do("tracks/earlier/pools/", json={"depth": 50})
        api.do("tracks/earlier/assignments/", json={})
        api.do("tracks/earlier/qrels/", files={"file": self.qrels.read_bytes()})
        released = {"release_topics": True, "release_qrels": True, "release_runs": True}
        api.do("tracks/earlier/publications/", json={"audience": "public", **released})
        return self

    def __exit__(self, *error):
        self._over.set()
        self._abandoned.set()
        for pool in (self._teams, self._crowd):
            pool.shutdown(wait=False, cancel_futures=True)

    def import_qrels(self):
        """A new version for the teams' track, on which every run is then scored. Returns its job."""
        files = {"file": self.qrels.read_bytes()}
        return self.send("POST", "/api/v1/tracks/night/qrels/", self.tokens["organiser"], files=files).json()["job"]

    def let_in_the_crowd(self):
        self._present += [self._crowd.submit(self._judge, token) for token in self.tokens["assessors"]]
        self._present += [self._crowd.submit(self._read) for _ in range(self.size.visitors)]

    def send_the_crowd_home(self):
        self._over.set()
        for one in self._present:
            one.result()

    def upload(self, count=None):
        """Start the next uploads, or all that are left, and return their futures."""
        return [self._teams.submit(self.submit, number) for number in itertools.islice(self._unsent, count)]

    def take_a_run(self):
        return next(self._unsent)

    def submission(self, number):
        """Half of the teams send no key, so the site must know a repeat by what it says."""
        file, team = self.files[number], number % self.size.teams
        data = {"name": file.name, **({"key": f"key-{number}"} if team % 2 else {})}
        return self.tokens["teams"][team], {"data": data, "files": {"file": (file.name, file.read_bytes())}}

    def submit(self, number):
        token, body = self.submission(number)
        answer = self.send("POST", "/api/v1/tracks/night/runs/", token, **body).json()
        self.runs[answer["name"]] = answer["id"]

    def send(self, method, path, token=None, **body):
        if not hasattr(self._person, "http"):  # Each has connections of their own, and none of them is TLS.
            self._person.http = httpx.Client(headers=AS_THE_PROXY, timeout=PATIENCE, trust_env=False, verify=False)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        deadline = time.monotonic() + PATIENCE
        urls = itertools.cycle(random.sample(self.site.urls, len(self.site.urls)))
        while True:
            try:
                response = self._person.http.request(method, next(urls) + path, headers=headers, **body)
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                self.refusals["connection"] += 1
            else:
                if response.is_success:
                    return response
                said = f"{method} {path}: {response.status_code} {response.text[:500]}"
                assert response.status_code == 503, said
                assert "Send your request again" in response.text and response.headers["Retry-After"], said
                self.refusals["storage" if "file storage" in response.text else "database"] += 1
            assert time.monotonic() < deadline, f"{method} {path} was not answered in {PATIENCE} s"
            assert not self._abandoned.wait(0.5)

    def _judge(self, token):
        self._over.wait(random.random() * SECONDS_TO_READ)
        while (offer := self.send("GET", "/api/v1/tracks/earlier/next/", token)).status_code == 200:
            if self._over.wait(SECONDS_TO_READ):
                return
            pair = {name: offer.json()[name] for name in ("topic", "document")}
            judgment = {**pair, "grade": random.randrange(4), "key": uuid.uuid4().hex}
            saved = self.send("POST", "/api/v1/tracks/earlier/judgments/", token, json=judgment).json()
            self.judgments[judgment["key"]] = {**judgment, "id": saved["id"]}

    def _read(self):
        while not self._over.wait(random.random() * 2 * SECONDS_TO_READ):
            self.send("GET", random.choice(PAGES))
