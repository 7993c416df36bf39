"""Two waits on a running site, each beside the tool that it replaces or repeats.

On SQLite the site is `runpool serve`. On PostgreSQL it has Redis and a `runpool worker` with its two processes.
"""

import http.client
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.benchmarks.scale import inputs, places
from tests.benchmarks.scale.stages import FREEZING, standing
from tests.cast import upload
from tests.services import Redis, wait_for
from tests.sites import Api, Site
from tracks.queries.operations import live_workers

FREEZE = "From freezing qrels to every score, beside a loop of `trec_eval`"
VERDICT = "From the end of an upload to its verdict, beside `runpool check{}`"
SAMPLE, UPLOADS = 5, 3
TREC_EVAL = {"AP": "map", "nDCG@10": "ndcg_cut_10", "P@10": "P_10", "Rprec": "Rprec", "R@1000": "recall_1000"}
TREC_EVAL_MEASURES = ("map", "ndcg_cut.10", "P", "Rprec", "recip_rank", "recall.1000", "iprec_at_recall")
"""What the track scores, with the points of its graphs. Judged@10 is left out, as trec_eval lacks it."""


def measure(bench):
    if not (bench.wants(FREEZE) or bench.wants(VERDICT)):
        return
    with ExitStack() as stack:
        broker = {"REDIS_URL": stack.enter_context(Redis()).url} if bench.database_url else {}
        site = Site(stack.enter_context(tempfile.TemporaryDirectory()), **bench.site_settings, **broker)
        stack.callback(site.stop)
        site.start()
        wait_for(lambda: site.log.read_text().count("Taking jobs.") >= 3 if broker else live_workers())
        api = Api(site.url, places.world(bench).tokens["organiser"])
        if bench.wants(FREEZE):
            with bench.row("ratio", FREEZE) as row:
                _freeze(bench, site, api, row)
        if bench.wants(VERDICT):
            _verdicts(bench, site, api)


def _freeze(bench, site, api, row):
    shape, began = bench.shapes.trec, time.perf_counter()
    job = api.post("tracks/trec/qrels/", json=FREEZING | {"rule": "highest"}).raise_for_status().json()["job"]
    ended = wait_for(lambda: _ended(api, f"jobs/{job}/", "queued", "running"), 1200, every=0.1)
    assert ended["state"] == "done", ended
    scores = {each["run"]: each["scores"] for each in api.rows("tracks/trec/scores/?page_size=1000")}
    row.seconds = time.perf_counter() - began
    assert len(scores) == shape.runs

    qrels, run, took = site.folder / "qrels.txt", site.folder / "run.txt", []
    qrels.write_bytes(api.get("tracks/trec/qrels/main/download/").raise_for_status().content)
    assert shutil.which("trec_eval"), "trec_eval is not on PATH."
    for number in range(0, shape.runs, shape.runs // SAMPLE):
        run.write_bytes(inputs.run(shape, number))
        began = time.perf_counter()
        printed = subprocess.check_output(["trec_eval", "-c", *(f"-m{m}" for m in TREC_EVAL_MEASURES), qrels, run])
        took.append(time.perf_counter() - began)
        theirs = {name: float(value) for name, _, value in map(str.split, printed.decode().splitlines())}
        for name, its_name in TREC_EVAL.items():
            assert abs(scores[f"run{number}"][name] - theirs[its_name]) < 1e-4, f"run{number} differs in {name}."
    row.yardstick_seconds = statistics.median(took) * shape.runs
    row.most_seconds = row.yardstick_seconds / 5
    row.note = f"trec_eval's median on {SAMPLE} runs, times {shape.runs:,}."


def _verdicts(bench, site, api):
    """Turn about, with a run that the site has not seen each time."""
    shape, path, took = bench.shapes.romip, site.folder / "run.txt", {"server": [], " --track": [], "": []}
    token = api.headers["Authorization"].removeprefix("Bearer ")
    options = {" --track": ["--track", "romip", "--url", site.url, "--token", token], "": []}
    for _ in range(UPLOADS):
        number = standing("romip").track.runs.count()
        path.write_bytes(content := inputs.run(shape, number))
        took["server"].append(_send(site, api, content, f"run{number}"))
        for name, chosen in options.items():
            began = time.perf_counter()
            site.run("check", path, *chosen)
            took[name].append(time.perf_counter() - began)
    notes = {" --track": "The same checks, with the rules fetched from the site.", "": "No topics or ids to look up."}
    for name, note in notes.items():
        with bench.row("ratio", VERDICT.format(name), note=f"{shape.topics * shape.depth:,} lines. {note}") as row:
            row.seconds, row.yardstick_seconds = statistics.median(took["server"]), statistics.median(took[name])
            row.most_seconds = 1.5 * row.yardstick_seconds


def _send(site, api, content, name):
    """The clock starts when the last byte has left, so receiving and storing the file count."""
    body = encode_multipart(BOUNDARY, {"file": upload(content), "name": name, "baseline": "true"})
    headers = {"Authorization": api.headers["Authorization"], "Content-Type": MULTIPART_CONTENT}
    connection = http.client.HTTPConnection("127.0.0.1", site.port)
    connection.request("POST", "/api/v1/tracks/romip/runs/", body, headers)
    began = time.perf_counter()
    run = json.load(connection.getresponse())
    ended = wait_for(lambda: _ended(api, f"runs/{run['id']}/", "checking"), every=0.05)
    took = time.perf_counter() - began
    assert ended["state"] == "accepted", ended
    wait_for(lambda: not standing("romip").track.jobs.filter(state__in=["queued", "running"]).exists())
    api.do(f"runs/{run['id']}/withdraw/")
    return took


def _ended(api, path, *unfinished):
    return (now := api.get(path).json())["state"] not in unfinished and now
