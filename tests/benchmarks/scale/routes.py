"""Every page and API route, asked in this process through Django's test client, so that no network hides its cost."""

import functools
import gc
import signal
import sys
import time
import uuid
from contextlib import contextmanager, nullcontext
from http.cookies import SimpleCookie

from django.db import connection
from django.test import Client

from tests.benchmarks.scale import places
from tests.benchmarks.scale.bench import Row
from tests.benchmarks.scale.meter import counting_queries, metered
from tests.benchmarks.scale.requests import requests
from tests.benchmarks.scale.stages import account, standing
from tests.cast import api, pages
from tests.gate.asking import encoded
from tests.gate.table import API
from tests.gate.test_every_route import left_out
from tests.gate.world import undone
from tracks.models import Judgment, Track

YARDSTICKS = (f"GET {API}account/ ", f"GET {API}campaigns/ ", f"GET {API}account/tokens/ ")
"""The likeliest to be the cheapest signed-in request, and so timed even when only some routes are asked for."""
MOST_FIRSTS, SECONDS_FOR_FIRSTS = 3, 0.05
MOST_REPEATS, SECONDS_FOR_REPEATS = 5, 0.1
SECONDS_TO_GIVE_UP = 30


class GaveUp(BaseException):
    """Not an Exception, which Django would turn into an answer."""


def measure(bench):
    world = places.world(bench)
    client, timed = Asker(world), []
    for track in (None, *(places.place(shape.slug, world.ids) for shape in bench.shapes.tracks)):
        change = Change(track or places.place("trec", world.ids))
        for request in requests(world.ids, track):
            if bench.wants(request.name) or request.name.startswith(YARDSTICKS):
                row = _time(client, request, change)
                # A track cannot be in every phase at once. A refusal is a fault only if no track gives an answer.
                if not (track and row.error.startswith("Refused")):
                    bench.record(row)
                    timed.append(request.row)
    for route in () if bench.names else left_out(timed):
        bench.record(Row("read", route, error="No request to this route works. See tests/gate/table.py."))


def _time(client, request, change):
    def first():
        if request.row.method == "GET":
            change.make()
        _forget()
        return again()

    def again():
        return client.ask(request.role, request.row)

    try:
        with _giving_up():
            client.rehearse(request)
            row = cold = _median(first, MOST_FIRSTS, SECONDS_FOR_FIRSTS)
            if request.row.method == "GET" and not cold.error and (cold.kind == "read" or cold.seconds < 0.5):
                row = _median(again, MOST_REPEATS, SECONDS_FOR_REPEATS)
    except GaveUp:
        connection.close()
        return Row("read", request.name, error=f"Given up after {SECONDS_TO_GIVE_UP} s.")
    except Exception as error:
        return Row("read", request.name, error=f"{type(error).__name__}: {error}"[:300])
    row.name, row.peak_mb, row.added_mb = request.name, max(row.peak_mb, cold.peak_mb), max(row.added_mb, cold.added_mb)
    if request.row.method == "GET":
        row.first_seconds, row.first_cpu_seconds, row.first_queries = cold.seconds, cold.cpu_seconds, cold.queries
    return row


def _median(ask, most, seconds):
    """The middle one of as many answers as there is time for. Of two, it is the quicker."""
    rows = [ask()]
    while len(rows) < most and not rows[0].error and sum(row.seconds for row in rows) < seconds:
        rows.append(ask())
    return sorted(rows, key=lambda row: row.seconds)[(len(rows) - 1) // 2]


class Asker:
    def __init__(self, world):
        self.tokens, self.client = world.tokens, Client()
        self.sessions = {role: pages(account(role)).cookies["sessionid"].value for role in world.tokens}
        self.rehearsed = set()

    def rehearse(self, request):
        if (key := (request.role, str(request.rehearsal))) not in self.rehearsed:
            self.rehearsed.add(key)
            self.ask(request.role, request.rehearsal)
            gc.freeze()  # As the server does with what it has loaded. Or some request would pay for searching it all.

    def ask(self, role, request):
        """A write is taken back afterwards, so its time has no commit in it."""
        self.client.cookies, headers, writes = SimpleCookie(), {}, request.method != "GET"
        if role != "visitor" and request.address.startswith(API):
            headers["Authorization"] = f"Bearer {self.tokens[role]}"
        elif role != "visitor":
            self.client.cookies["sessionid"] = self.sessions[role]
        row, body = Row("write" if writes else "read", ""), encoded(request)
        with undone() if writes else nullcontext():
            if request.works_in == "preparing":
                Track.objects.update(topics_released_at=None)
            with _noting_changes() as changes, metered(row), counting_queries(row):
                began = time.perf_counter()
                response = self.client.generic(request.method, request.address, *body, headers=headers)
                chunks = iter(response.streaming_content if response.streaming else [response.content])
                row.sent_bytes = len(next(chunks, b""))
                if "attachment" in response.get("Content-Disposition", ""):
                    row.kind, row.first_byte_seconds = "download", time.perf_counter() - began
                row.sent_bytes += sum(map(len, chunks))
        status, must_change = response.status_code, writes and request.works_in
        if status == 401 or response.get("Location", "").startswith("/accounts/login/?"):
            row.error = "It asks to sign in."
        elif status >= 400 and (must_change or not writes or status == 404):
            row.error = f"Refused with {status}."
        elif must_change and not changes:
            row.error = "Refused: nothing changed."
        elif status >= 400:
            row.note = f"It answers {status}."
        return row


class Change:
    """What goes on while people read: an assessor adds a note to a judgment, and an organiser edits a run."""

    def __init__(self, track):
        self.slug, self.run = track.slug, track.ids.run
        self.assessor, self.organiser = api(account("assessor")), api(account("organiser"))
        theirs = Judgment.objects.filter(assessor=standing(track.slug, "assessor").assessor, topic__name="7", number=1)
        self.judged, self.count = list(theirs.values_list("document", "grade")), 0

    def make(self):
        self.count, note = self.count + 1, uuid.uuid4().hex
        assert self.organiser.patch(f"{API}runs/{self.run}/", {"description": note}).status_code == 200
        if self.judged:
            document, grade = self.judged[self.count % len(self.judged)]
            said = {"topic": "7", "document": document, "grade": grade, "note": note}
            assert self.assessor.post(f"{API}tracks/{self.slug}/judgments/", said).status_code == 201


def _forget():
    """Empty the product's bounded caches, which hold data. Those with no bound hold only what the code gives."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("campaign", "tracks"):
            for value in list(vars(module).values()):
                if isinstance(value, functools._lru_cache_wrapper) and value.cache_parameters()["maxsize"]:
                    value.cache_clear()


@contextmanager
def _noting_changes():
    changes = []

    def note(execute, statement, parameters, many, context):
        result = execute(statement, parameters, many, context)
        verb = statement.lstrip()[:6].upper()
        if verb == "INSERT" or (verb in ("UPDATE", "DELETE") and context["cursor"].rowcount):
            changes.append(verb)
        return result

    with connection.execute_wrapper(note):
        yield changes


@contextmanager
def _giving_up():
    def give_up(*_):
        raise GaveUp

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS_TO_GIVE_UP)
    try:
        yield
    finally:
        signal.alarm(0)
