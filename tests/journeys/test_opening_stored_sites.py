"""What any released version stored opens, whole, in this one: in place, and restored into PostgreSQL."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.deployments import Deployment
from tests.drill.audit import publication_verifies
from tests.stored_sites.make import answers

STORED = sorted((Path(__file__).parents[1] / "stored_sites").glob("*.tar.xz"))


def as_far_as(then, now):
    """Today's answer without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(value, now[name]) for name, value in then.items() if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


@pytest.mark.parametrize("way", ["in place", "restored into PostgreSQL"])
@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_stored_site_keeps_its_runs_judgments_and_publications(stored, way, tmp_path, request):
    with tarfile.open(stored) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    if way == "in place":
        site = Deployment(tmp_path)
    else:
        site = Deployment(tmp_path / "new", DATABASE_URL=request.getfixturevalue("postgres").new_database())
        site.run("restore", tmp_path / "backup.zip")
    with site:
        api, then = site.api(expected["token"]), expected["answers"]
        assert all(then["lists"].values())
        assert as_far_as(then, answers(api, then["lists"], then["downloads"])) == then
        publication_verifies(site, api, "earlier")
        run = api.do("tracks/night/runs/", data={"name": "new", "team": "New"}, files={"file": b"301 Q0 a 1 1 t\n"})
        assert api.wait(f"runs/{run['id']}/", "checking")["state"] == "accepted"
