"""What it costs to save a judgment and get the next document, over HTTP, as the judgments pile up.

    uv run python -m tests.benchmarks.judging [--postgresql] [--rounds N]

Two sites run side by side, with ten thousand and a million judgments. All are in the track being judged, and half are
the timed assessor's own. Requests to the two sites alternate, and each figure is a median. The yardstick is the
cheapest signed-in request that the API has: the quickest of CHEAP. A judgment is answered only once it is on
the disk, which a read is not, so the time of one flush of the same disk is shown too.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from tests.services import Postgres, Redis
from tests.sites import Site

SIZES, TOPICS, WAITING = (10_000, 1_000_000), 250, 12
TRACK = "tracks/trees/"
CHEAP = ("account/", "campaigns/")


def fill(size):
    """In a process with the site's settings: two people have judged all but a few documents of every topic."""
    import django

    django.setup()
    import polars as pl

    from tracks.access.standing import in_track
    from tracks.actions.assessors import add_assessor, own_assessor
    from tracks.actions.assignments import assign_topics
    from tracks.actions.judgments import append_judgments
    from tracks.models import User

    who = in_track(User.objects.get(), "trees")
    documents = [f"d{number}" for number in range(size // TOPICS // 2)]
    for assessor in (own_assessor(who), add_assessor(who, "Colleague")):
        for topic in range(TOPICS):
            append_judgments(assessor, pl.DataFrame({"topic": str(topic), "document": documents, "grade": 0}))
        assign_topics(who, assessor)


def prepare(site, size):
    api, depth = site.api("organiser@example.org", organiser=True), size // TOPICS // 2 + WAITING
    api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
    api.do("tracks/", json={"campaign": "forest", "slug": "trees", "title": "Trees", "max_depth": depth})
    api.do(f"{TRACK}topics/", files={"file": ("t.tsv", "".join(f"{t}\tTopic {t}\n" for t in range(TOPICS)))})
    api.do(f"{TRACK}documents/", files={"file": ("d.tsv", "".join(f"d{n}\t{'word ' * 400}\n" for n in range(depth)))})
    run = "".join(f"{topic} Q0 d{n} {n + 1} {-n} x\n" for topic in range(TOPICS) for n in range(depth))
    api.do(f"{TRACK}runs/", files={"file": ("run.txt", run)}, data={"name": "run", "team": "Larks"})
    api.do(f"{TRACK}pools/", json={"depth": depth})
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "campaign.settings"}
    subprocess.run([sys.executable, "-m", __spec__.name, "--fill", str(size)], env=environment, check=True)
    return {"Authorization": api.headers["Authorization"], "Content-Type": "application/json"}


class Assessor:
    """On the standard library's client, whose own cost is too small to flatter the ratios."""

    def __init__(self, site, headers):
        self.connection, self.headers = http.client.HTTPConnection("127.0.0.1", site.port), headers
        self.times, self.scratch = defaultdict(list), site.folder / "flushed"
        self.scratch.touch()
        self.item = self.ask(f"{TRACK}next/")

    def ask(self, path, body=None):
        self.connection.request(
            "POST" if body else "GET", f"/api/v1/{path}", body and json.dumps(body).encode(), self.headers
        )
        response = self.connection.getresponse()
        answer = response.read()
        assert response.status in (200, 201), (path, response.status, answer)
        return json.loads(answer)

    def save(self, **more):
        pair = {"topic": self.item["topic"], "document": self.item["document"]}
        return self.ask(f"{TRACK}judgments/", {**pair, "grade": 1, "key": uuid.uuid4().hex, **more})

    def one_request(self):
        self.item = self.save(next=True)["next"]

    def two_requests(self):
        self.save()
        self.item = self.ask(f"{TRACK}next/")

    def flush(self):
        with self.scratch.open("r+b", buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())

    def take_turn(self):
        cheap = [(path, lambda path=path: self.ask(path)) for path in CHEAP]
        for name, work in [*cheap, ("one", self.one_request), ("two", self.two_requests), ("flush", self.flush)]:
            start = time.perf_counter()
            work()
            self.times[name].append(time.perf_counter() - start)


def main(postgresql, rounds):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True)) if postgresql else None
        sites = []
        for size in SIZES:
            services = (
                {"DATABASE_URL": postgres.new_database(), "REDIS_URL": stack.enter_context(Redis()).url}
                if postgres
                else {}
            )
            site = Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), **services)
            stack.callback(site.stop)
            site.start()
            sites.append((site, prepare(site, size)))
        assessors = [Assessor(*site) for site in sites]
        for _ in range(rounds):
            for assessor in assessors:
                assessor.take_turn()
    few, many = ({name: 1000 * statistics.median(times) for name, times in one.times.items()} for one in assessors)
    cheapest = min(CHEAP, key=many.get)
    database = "PostgreSQL" if postgresql else "SQLite"
    print(f"| On {database} | 10,000 stored | A million | Growth (target 1.3×) | Against the cheapest (target 3×) |")
    print("|---|--:|--:|--:|--:|")
    for name, label in {
        cheapest: f"The cheapest signed-in request, `GET {cheapest}`",
        "flush": "One flush of the disk",
        "one": "Save and get the next, in one request",
        "two": "`POST judgments/`, then `GET next/`",
    }.items():
        ratios = f"{many[name] / few[name]:.2f}× | {many[name] / many[cheapest]:.1f}×"
        print(f"| {label} | {few[name]:.2f} ms | {many[name]:.2f} ms | {ratios} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--rounds", type=int, default=400, help="at most 1,400")
    parser.add_argument("--fill", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        fill(options.fill)
    else:
        main(options.postgresql, options.rounds)
