"""What a published table of 1,000 runs costs a visitor, over HTTP, beside the site's cheapest page.

    uv run python -m tests.benchmarks.results_page [--runs N] [--topics N] [--rounds N]

The runs are scored and published by the real jobs, on the default measures. Requests alternate, and each figure is a
median. The yardstick is the quickest of CHEAP. The server keeps the pages that it has rendered, so the table also times
a choice of rows that nobody has made before, and the very first request, which opens the snapshot.
"""

import argparse
import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

from tests.sites import Site

CHEAP = ("/", "/accounts/login/", "/campaigns/forest/")
PAGE = "/tracks/trees/results/2/"
FEW, DEPTH, DOCUMENTS, TARGET = 10, 10, 40, 3


def fill(runs, topics):
    """In a process with the site's settings: publish a few runs, and then all of them as version 2."""
    import django

    django.setup()
    import numpy as np
    import polars as pl
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from evaluation.formats.topics import Topic
    from evaluation.runs import Run as Ranking
    from tests.cast import Cast, upload, work
    from tracks import files
    from tracks.actions.publications import publish
    from tracks.actions.qrels_imports import import_qrels
    from tracks.actions.topics import store_topics
    from tracks.kinds import KINDS

    cast, rng = Cast(measures=list(KINDS["ranked"].default_measures)), np.random.default_rng(0)
    store_topics(cast.organiser, cast.track, [Topic(str(topic), "A topic", "", "", {}) for topic in range(topics)])
    who, grades, found = cast.who(cast.organiser), rng.choice(4, (topics, DOCUMENTS), p=[0.7, 0.1, 0.1, 0.1]), {}
    task = cast.track.tasks.get()
    for start, end in ((0, FEW), (FEW, runs)):
        for run in range(start, end):
            tops = np.argsort(-(rng.random() * grades + rng.normal(size=grades.shape)))[:, :DEPTH]
            rows = {"topic": np.arange(topics).repeat(DEPTH), "document": tops.ravel(), "score": -np.arange(tops.size)}
            ranking = Ranking.from_frame(pl.DataFrame(rows).cast({"topic": str, "document": str, "score": float}))
            cast.track.runs.create(
                task=task,
                team=cast.campaign.teams.get_or_create(name=f"Team {run // 5}")[0],
                submitted_by=cast.organiser,
                name=f"run-{run}",
                state="accepted",
                copy=files.keep_written(ranking.write_parquet),
                lines=len(ranking),
            )
        import_qrels(who, upload("".join(f"{t} 0 {d} {grade}\n" for (t, d), grade in np.ndenumerate(grades))))
        work()
        began = time.perf_counter()
        publish(who, audience="public")
        work()
        found["publishing"] = time.perf_counter() - began
        found[end] = []
        for _ in range(2):
            with CaptureQueriesContext(connection) as queries:
                assert Client().get("/tracks/trees/results/", HTTP_HOST="localhost").status_code == 200
            found[end].append(len(queries))
    print(json.dumps(found))


def timed(connection, path, status=200, **headers):
    began = time.perf_counter()
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.read()
    took = time.perf_counter() - began
    assert response.status == status, (path, response.status)
    return took, response.headers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        site.run("token", "operator@example.org")  # It makes the database.
        script = f"from tests.benchmarks.results_page import fill; fill({options.runs}, {options.topics})"
        environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "campaign.settings"}
        filled = json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))
        site.start()
        try:
            connection, times = http.client.HTTPConnection("127.0.0.1", site.port), defaultdict(list)
            for path in (*CHEAP, "/tracks/trees/results/1/"):
                timed(connection, path)
            first, headers = timed(connection, PAGE)
            for turn in range(options.rounds):
                requests = {path: path for path in CHEAP} | {
                    "The results page": PAGE,
                    "Sorted by another measure, page 5": f"{PAGE}?measure=RR&page=5",
                    "A choice that nobody has made before": f"{PAGE}?measure=RR&page=5&topic={turn}",
                    "The track's front page, with its table": "/tracks/trees/",
                    "A run's page": f"{PAGE}run/?run=T01-1",
                    "API: 100 rows": "/api/v1/tracks/trees/results/",
                }
                for name, path in requests.items():
                    times[name].append(timed(connection, path)[0])
                again = timed(connection, PAGE, 304, **{"If-None-Match": headers["ETag"]})[0]
                times["Asked again by a cache (304)"].append(again)
        finally:
            site.stop()

    medians = {name: statistics.median(each) for name, each in times.items()}
    cheapest = min(CHEAP, key=medians.get)
    print(f"| {options.runs:,} runs, {options.topics:,} topics | ms | × cheapest page | Target |\n|---|---:|---:|---|")
    shown = {f"The cheapest page, {cheapest}": medians[cheapest]} | {k: v for k, v in medians.items() if k not in CHEAP}
    for name, took in (shown | {"The first request after a start": first}).items():
        ratio = took / medians[cheapest]
        target = f"≤ {TARGET}: {'met' if ratio <= TARGET else 'MISSED'}" if name == "The results page" else ""
        print(f"| {name} | {1000 * took:.1f} | {ratio:.1f} | {target} |")
    few, many = filled[str(FEW)], filled[str(options.runs)]
    print(f"\nQueries, first request and later: {few} with {FEW} runs, {many} with {options.runs:,}.")
    print(f"Publishing took {filled['publishing']:.1f} s.")


if __name__ == "__main__":
    main()
