import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.sites import RUNPOOL, Site

CHECKOUT = Path(__file__).parents[2]


def sign_in(link):
    visitor = httpx.Client(follow_redirects=True, trust_env=False)
    form = visitor.get(link).raise_for_status()
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    visitor.post(form.url, data={"csrfmiddlewaretoken": token}).raise_for_status()
    return visitor


def test_the_demo_has_a_track_at_each_stage_and_a_link_for_each_role(tmp_path):
    with Site(tmp_path, "--demo") as site:
        home = httpx.get(site.url, trust_env=False).text
        assert all(stage in home for stage in ("Results released", "Being judged", "Open for runs"))
        assert "model-labelled" in httpx.get(f"{site.url}/tracks/docstrings/", trust_env=False).text
        scores = {row["run"]: row["scores"]["AP"] for row in site.api().rows("tracks/docstrings/results/")}
        assert len(scores) == 7
        assert scores["stems-long"] > scores["coordination"] > 0

        site.stop()
        site.start()
        organiser, participant, assessor = map(sign_in, site.printed_links()[3:])
        assert httpx.get(site.printed_links()[0], trust_env=False).status_code == 404
        assert organiser.get(f"{site.url}/tracks/docstrings/manage/").status_code == 200
        assert participant.get(f"{site.url}/tracks/docstrings/manage/").status_code == 404
        assert participant.get(f"{site.url}/tracks/your-turn/topics/download/").status_code == 200
        assert assessor.get(f"{site.url}/api/v1/tracks/second-opinion/next/").json()["text"]


def test_the_demo_stays_out_of_another_folder(tmp_path):
    (tmp_path / "runpool.sqlite3").write_text("a real site")
    done = subprocess.run([RUNPOOL, "serve", "--demo", "--port=0", "--data", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "a folder of its own" in done.stderr
    assert (tmp_path / "runpool.sqlite3").read_text() == "a real site"


def test_the_demo_works_from_a_wheel_outside_the_checkout(tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("uv is not installed")
    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, CHECKOUT], check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv"], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *tmp_path.glob("*.whl")], check=True)

    site = Site(tmp_path, "--demo")
    site.program = python.with_name("runpool")
    with site, httpx.Client(base_url=site.url, trust_env=False) as visitor:
        page = visitor.get("/tracks/docstrings/").raise_for_status().text
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert any(asset.endswith("runpool.css") for asset in assets)
        assert {visitor.get(asset).status_code for asset in assets} == {200}
        assert "Даты и правила" in visitor.get("/tracks/docstrings/", headers={"Accept-Language": "ru"}).text
