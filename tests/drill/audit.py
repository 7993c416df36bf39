"""What must hold when the night is over, and of a backup that was taken in the middle of it."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.drill.people import MEASURES


def nothing_is_lost_or_doubled(night):
    site, api = night.site, night.organiser
    undone = site.query("SELECT id, kind, state, problems FROM tracks_job WHERE state <> 'done'")
    assert not undone, undone

    runs = list(api.rows("tracks/night/runs/"))
    assert sorted((run["name"], run["id"]) for run in runs) == sorted(night.runs.items())
    assert len(runs) == len(night.files)
    for run in runs:
        assert run["state"] == "accepted", run
        stored = api.get(f"runs/{run['id']}/files/{run['files'][0]['id']}/").content
        assert hashlib.sha256(stored).digest() == hashlib.sha256((site.folder / run["name"]).read_bytes()).digest()
    logged = dict(site.query("SELECT action, count(*) FROM tracks_auditentry GROUP BY action"))
    assert logged["submit_run"] == logged["check_run"] == site.query("SELECT count(*) FROM tracks_run")[0][0]

    assert night.judgments
    assert judgments_on(api) == sorted(night.judgments.values(), key=lambda judgment: judgment["id"])


def scores_are_the_offline_scorers(night, api, files):
    measures = [option for measure in MEASURES for option in ("-m", measure)]
    _, *lines = night.site.run("eval", night.qrels, *files, *measures, "--format", "tsv").splitlines()
    offline = {
        (Path(run).name, measure): float(value) for run, measure, _, value in (line.split("\t") for line in lines)
    }
    rows = api.rows("tracks/night/scores/")
    assert {(row["run"], measure): row["scores"][measure] for row in rows for measure in MEASURES} == offline


def logs_are_clean(night):
    log, tokens = night.site.log(), night.tokens
    for secret in (tokens["organiser"], *tokens["teams"], night.site.environment.get("SECRET_KEY", "no key was set")):
        assert secret not in log
    if night.site.postgres:
        for line in log.splitlines():
            if not line.startswith("{"):
                pytest.fail(f"The log has a line that is not JSON: {line}")
            assert json.loads(line).get("status") != 500, line


def backup_restores(night, backup, before, copy):
    """`before` is what had been acknowledged when the backup began. `copy` is a new site that has not started."""
    copy.run("restore", backup)
    with copy:
        copy.await_jobs()
        api = copy.api(night.tokens["organiser"])
        runs = {run["name"]: run for run in api.rows("tracks/night/runs/")}
        assert {run["state"] for run in runs.values()} == {"accepted"}
        assert before["runs"].items() <= {name: run["id"] for name, run in runs.items()}.items()
        assert before["judgments"].keys() <= {judgment["key"] for judgment in judgments_on(api)}
        scores_are_the_offline_scorers(night, api, [night.site.folder / name for name in runs])
        publication_verifies(copy, api, "earlier")


def publication_verifies(site, api, track, number=1):
    api.do(f"tracks/{track}/publications/{number}/archive/")
    archive = site.folder / f"{track}-{number}.zip"
    archive.write_bytes(api.get(f"tracks/{track}/publications/{number}/files/archive.zip").raise_for_status().content)
    site.run("verify", archive)


def judgments_on(api):
    rows = api.rows("tracks/earlier/judgments/?superseded=true&page_size=1000")
    return [{name: row[name] for name in ("topic", "document", "grade", "key", "id")} for row in rows]
