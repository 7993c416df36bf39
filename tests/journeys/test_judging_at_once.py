"""Twenty assessors at once, over HTTP, while the organiser deepens the pool and makes it adaptive."""

import subprocess
import sys
import threading
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.sites import Api

TOPICS, DEPTH, PEOPLE = 10, 12, 20
TRACK = "tracks/trees/"
ACCOUNTS = f"""
import django; django.setup()
from tracks.actions.tokens import create_token
from tracks.models import Track, User
for number in range({PEOPLE}):
    user = User.objects.create(email=f"assessor{{number}}@example.org")
    Track.objects.get().assessors.create(name=f"assessor{{number}}", user=user)
    print(create_token(user, name="test")[1])
"""


def test_twenty_assessors_lose_and_double_nothing(either_site):
    organiser = either_site.api("organiser@example.org", organiser=True)
    organiser.do("campaigns/", json={"slug": "forest", "title": "Forest"})
    organiser.do("tracks/", json={"campaign": "forest", "slug": "trees", "title": "Trees", "measures": ["AP"]})
    organiser.do(f"{TRACK}topics/", files={"file": ("t.tsv", "".join(f"{t}\tTopic {t}\n" for t in range(TOPICS)))})
    run = "".join(f"{topic} Q0 d{rank} {rank} {-rank} x\n" for topic in range(TOPICS) for rank in range(1, 30))
    organiser.do(f"{TRACK}runs/", files={"file": ("run.txt", run)}, data={"name": "run", "team": "Larks"})
    organiser.do(f"{TRACK}pools/", json={"depth": DEPTH - 6})
    environment = {**either_site.environment, "DJANGO_SETTINGS_MODULE": "campaign.settings"}
    tokens = subprocess.run([sys.executable, "-c", ACCOUNTS], env=environment, stdout=subprocess.PIPE, check=True)
    organiser.do(f"{TRACK}assignments/", json={"per_pair": 2})
    together, grown = threading.Barrier(PEOPLE + 1), threading.Event()

    def assess(number, token):
        """Every third judgment is sent twice at the same moment, as by a browser that gave up waiting."""
        acknowledged = []
        with Api(either_site.url, token) as api, ThreadPoolExecutor(2) as twice:
            together.wait(60)
            while True:
                last_round = grown.is_set()
                while item := api.do(f"{TRACK}next/", "GET"):
                    key = f"{number}/{item['topic']}/{item['document']}"
                    body = {"topic": item["topic"], "document": item["document"], "key": key, "supersedes": None}
                    body["grade"] = zlib.crc32(key.encode()) % 4
                    copies = [body] * (1 if len(acknowledged) % 3 else 2)
                    first, *repeats = twice.map(lambda copy: api.do(f"{TRACK}judgments/", json=copy), copies)
                    assert all(repeat == first for repeat in repeats)
                    acknowledged.append((f"assessor{number}", body["topic"], body["document"], body["grade"]))
                if last_round:
                    return acknowledged
                grown.wait(0.3)

    with ThreadPoolExecutor(PEOPLE) as threads:
        working = [threads.submit(assess, *pair) for pair in enumerate(tokens.stdout.decode().split())]
        together.wait(60)
        try:
            organiser.do(f"{TRACK}pools/", json={"method": "adaptive", "depth": DEPTH - 3, "budget": 3})
        finally:
            grown.set()
        acknowledged = [judgment for assessor in working for judgment in assessor.result()]

    rows = organiser.rows(f"{TRACK}judgments/?superseded=true&page_size=1000")
    assert Counter((row["assessor"], row["topic"], row["document"], row["grade"]) for row in rows) == Counter(
        acknowledged
    )
    assert len({judgment[:3] for judgment in acknowledged}) == len(acknowledged) == 2 * TOPICS * DEPTH
    assert {(row["pooled"], row["unjudged"], row["to_come"]) for row in organiser.rows(f"{TRACK}pools/topics/")} == {
        (DEPTH, 0, 0)
    }
