import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

from campaign.web_server import THREADS


def test_a_run_that_waits_for_a_thread_is_received_when_it_arrived(site):
    api = site.api("organiser@example.org", organiser=True)
    api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
    api.do("tracks/", json={"campaign": "forest", "slug": "trees", "title": "Trees"})
    api.do("tracks/trees/topics/", files={"file": ("topics.tsv", b"7\tPale bark\n")})

    def send(number):
        return api.do("tracks/trees/runs/", data={"name": f"run{number}"}, files={"file": b"7 Q0 ash 1 1 tag\n"})

    with (
        ThreadPoolExecutor(THREADS + 4) as senders,
        closing(sqlite3.connect(site.folder / "data/runpool.sqlite3")) as db,
    ):
        db.execute("BEGIN IMMEDIATE")  # Every thread of the site now waits, and the last four uploads get none.
        runs = senders.map(send, range(THREADS + 4))
        time.sleep(4)
        freed_at = datetime.now(UTC)
        db.rollback()
        assert max(datetime.fromisoformat(run["received_at"]) for run in runs) < freed_at
