import hashlib
import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from tests.deployments import Deployment
from tests.drill.night import Night, Size

LISTS = [
    "tracks/night/runs/",
    "tracks/earlier/runs/",
    "tracks/earlier/topics/",
    "tracks/earlier/assessors/",
    "tracks/earlier/judgments/?superseded=true",
    "tracks/earlier/qrels/",
    "tracks/earlier/publications/",
    "tracks/earlier/publications/1/results/",
    "tracks/earlier/publications/2/results/",
]
DOWNLOADS = ["tracks/earlier/qrels/main/download/", "tracks/earlier/qrels/judged/download/", "runs/1/files/1/"]


def build(folder):
    """Take a site through a track's life, by its API. Leaves data/, backup.zip and expected.json in the folder."""
    with (
        Deployment(folder) as site,
        Night(site, Size(teams=2, runs_per_team=2, topics=2, depth=5, assessors=2)) as night,
    ):
        api = night.organiser
        for number in range(3):
            night.submit(number)
        night.send(
            "POST",
            "/api/v1/tracks/night/runs/",
            night.tokens["teams"][1],
            data={"name": "плохой"},
            files={"file": b"?"},
        )
        site.await_jobs()
        api.do(f"runs/{night.runs['run0']}/withdraw/")
        texts = "".join(f"{name}\tLarch, лиственница\n" for name in night.campaign.run(0)["document"].unique().sort())
        api.do("tracks/earlier/documents/", files={"file": ("documents.tsv", texts.encode())})
        _judge_everything(site, night.tokens["assessors"])
        api.do("tracks/earlier/qrels/", json={"name": "judged", "empty": "keep"})
        api.do("tracks/earlier/publications/", json={"audience": "teams", "qrels": "judged", "anonymous": True})
        api.do("tracks/night/qrels/", files={"file": night.qrels.read_bytes()}, data={"preview": "true"})
        site.await_jobs()
        expected = {"token": night.tokens["organiser"], "answers": answers(api, LISTS, DOWNLOADS)}
        (folder / "expected.json").write_text(json.dumps(expected, indent=1))
        site.run("backup", folder / "backup.zip")


def answers(api, lists, downloads):
    digests = {path: hashlib.sha256(api.get(path).raise_for_status().content).hexdigest() for path in downloads}
    return {"lists": {path: list(api.rows(path)) for path in lists}, "downloads": digests}


def _judge_everything(site, tokens):
    for api in map(site.api, tokens):
        while (offer := api.get("tracks/earlier/next/").raise_for_status()).status_code == 200:
            pair = {name: offer.json()[name] for name in ("topic", "document")}
            api.do("tracks/earlier/judgments/", json={**pair, "grade": int(pair["document"][-1]) % 4})
        api.do("tracks/earlier/judgments/", json={**pair, "grade": None, "note": "Не открывается"})


def pack(folder, target):
    with closing(sqlite3.connect(folder / "data/runpool.sqlite3")) as database:
        database.execute("VACUUM")
    # Stored without compression, so that xz finds the backup's files to be those of the data folder.
    with ZipFile(folder / "backup.zip") as backup, ZipFile(folder / "plain.zip", "w") as plain:
        for name in backup.namelist():
            plain.writestr(name, backup.read(name))
    (folder / "plain.zip").replace(folder / "backup.zip")
    with tarfile.open(target, "w:xz") as archive:
        for name in ("data/runpool.sqlite3", "data/files", "backup.zip", "expected.json"):
            archive.add(folder / name, name)


if __name__ == "__main__":
    stored = Path(__file__).with_name(f"{version('runpool')}.tar.xz")
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        pack(Path(scratch), stored)
    print(f"{stored}: {stored.stat().st_size:,} bytes")
