"""A team at a running site: many uploads at once, the command line, and the upload page in a browser."""

import gzip
import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Barrier

import httpx
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from campaign.cli.main import main
from tests.cast import QRELS, RUN
from tests.rules import BROKEN
from tests.sites import Api, Site

ENTER_CAST = """
import django, json
django.setup()
from tests.cast import Cast, pages
from tracks.actions.tokens import create_token
cast = Cast()
people = {"organiser": cast.organiser, "member": cast.member, "rival": cast.rival}
print(json.dumps({
    role: [create_token(user, name="test")[1], pages(user).cookies["sessionid"].value] for role, user in people.items()
}))
"""


class Stage:
    """The shared cast on a running site."""

    def __init__(self, site):
        environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "campaign.settings"}
        root = Path(__file__).parents[2]
        self.keys = json.loads(subprocess.check_output([sys.executable, "-c", ENTER_CAST], env=environment, cwd=root))
        self.site, self.track = site, f"{site.url}/tracks/trees/"

    def api(self, role):
        return Api(self.site.url, self.keys[role][0])

    def change(self, **settings):
        self.api("organiser").do("tracks/trees/", "PATCH", json=settings)

    def runpool(self, role, *arguments):
        environment = {"RUNPOOL_TOKEN": self.keys[role][0], "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        return CliRunner().invoke(main, [*map(str, arguments), "--track", self.track], env=environment)

    def page(self, browser, role, **options):
        context = browser.new_context(**options)
        context.add_cookies([{"name": "sessionid", "value": self.keys[role][1], "url": self.site.url}])
        return context.new_page()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield Stage(site)


@pytest.fixture
def stage(running):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    running.change(deadline=tomorrow.isoformat(), leaderboard=False, max_depth=1000)
    organiser = running.api("organiser")
    for run in list(organiser.rows("tracks/trees/runs/?state=accepted")):
        organiser.do(f"runs/{run['id']}/withdraw/")
    return running


def written(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def test_twenty_uploads_at_once_for_the_last_place_admit_exactly_one(either_site):
    stage, start = Stage(either_site), Barrier(20)

    def send(role, name, together=True):
        with stage.api(role) as client:
            if together:
                start.wait()
            return client.post("tracks/trees/runs/", data={"name": name}, files={"file": RUN.encode()})

    assert [send("member", name, together=False).status_code for name in "ab"] == [202, 202]
    with ThreadPoolExecutor(20) as threads:
        answers = list(threads.map(send, ["member"] * 20, map(str, range(20))))
        repeats = list(threads.map(send, ["rival"] * 20, ["same"] * 20))
    assert sorted(answer.status_code for answer in answers) == [202] + [403] * 19
    assert len({answer.json()["id"] for answer in repeats}) == 1
    organiser = stage.api("organiser")
    runs = [organiser.wait(f"runs/{run['id']}/", "checking") for run in organiser.rows("tracks/trees/runs/")]
    assert [(run["team"], run["state"]) for run in runs] == [("Larks", "accepted")] * 3 + [("Owls", "accepted")]


def test_check_and_submit_give_the_same_verdict_and_exit_by_it(stage, tmp_path):
    stage.change(max_depth=2)
    deep = written(tmp_path, "deep.txt", RUN + "9 Q0 a 1 x tag\n")
    checked, submitted = stage.runpool("member", "check", deep), stage.runpool("member", "submit", deep)
    assert (checked.exit_code, submitted.exit_code) == (2, 2)
    problems = checked.stderr.replace(f"{tmp_path}/", "")
    assert problems.count("error: deep.txt, line") == 2
    assert submitted.stderr.endswith(problems)

    stage.change(max_depth=3)
    good = written(tmp_path, "bm25.v2.txt.gz", gzip.compress(RUN.encode()))
    assert stage.runpool("member", "check", good).exit_code == 0
    receipt = stage.runpool("member", "submit", good, "--type", "manual")
    assert (receipt.exit_code, "name      bm25.v2\n" in receipt.stdout) == (0, True)
    assert hashlib.sha256(good.read_bytes()).hexdigest() in receipt.stdout

    stage.change(deadline=datetime.now(UTC).isoformat())
    refused = stage.runpool("member", "submit", good, "--name", "late")
    assert (refused.exit_code, refused.stderr) == (2, "Error: The deadline has passed.\n")


def test_submit_sends_again_when_the_answer_is_lost_and_makes_one_run(stage, tmp_path, monkeypatch):
    send, lost = httpx.Client.send, []

    def losing_the_first_answer(client, request, **options):
        response = send(client, request, **options)
        if not lost:
            lost.append(response.json()["id"])
            raise httpx.ReadError("connection reset")
        return response

    monkeypatch.setattr(httpx.Client, "send", losing_the_first_answer)
    receipt = stage.runpool("rival", "submit", written(tmp_path, "once.txt", RUN))
    assert (receipt.exit_code, f"run       {lost[0]}\n" in receipt.stdout) == (0, True)
    assert [run["name"] for run in stage.api("rival").rows("tracks/trees/runs/")].count("once") == 1


def test_check_knows_the_collection_and_submit_waits_for_a_leaderboards_score(stage, tmp_path):
    organiser = stage.api("organiser")
    documents = "".join(f"{name}\ttext\n" for name in ("ash", "birch", "cedar", "elm", "oak"))
    organiser.do("tracks/trees/documents/", files={"file": ("documents.tsv", documents.encode())})
    organiser.do("tracks/trees/collection/", "PATCH", json={"complete": True})
    organiser.do("tracks/trees/qrels/", files={"file": QRELS.encode()})
    stage.change(leaderboard=True)
    checked = stage.runpool("rival", "check", written(tmp_path, "yew.txt", RUN.replace("oak", "yew")))
    assert (checked.exit_code, "line 5: The collection has no document yew" in checked.stderr) == (2, True)
    assert "AP        0.6667\n" in stage.runpool("rival", "submit", written(tmp_path, "board.txt", RUN)).stdout


def test_a_dropped_file_gets_its_verdict_without_a_reload(stage, browser):
    page = stage.page(browser, "member")
    page.goto(f"{stage.track}participate/runs/")
    page.evaluate("window.neverReloaded = true")

    def drop(name, text):
        make = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }"
        page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])})
        page.get_by_role("button", name="Submit run").click()

    drop("broken.txt", BROKEN)
    expect(page.locator("#verdict")).to_contain_text("broken.txt, line 1", timeout=30_000)
    expect(page.locator("#allowance")).to_contain_text("3 runs left")

    page.route("**/participate/runs/", lambda route: (route.fetch(), route.abort()), times=1)
    drop("dense.txt", RUN)
    expect(page.locator("#verdict")).to_contain_text("No answer came")
    page.get_by_role("button", name="Submit run").click()
    expect(page.locator("#verdict .tag")).to_have_text("Accepted", timeout=30_000)
    expect(page.locator("#allowance")).to_contain_text("2 runs left")
    expect(page.locator("#runs tr", has_text="dense")).to_have_count(1)
    assert page.evaluate("window.neverReloaded")
