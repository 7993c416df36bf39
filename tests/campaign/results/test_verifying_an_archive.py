import csv
import hashlib
import json
import re
import subprocess
import sys
import zipfile
from datetime import timedelta

from django.core.files.storage import default_storage

from tests.archives import altered, download, verify
from tests.cast import pages, work
from tests.publishing import EVERYTHING, FIRST, content, ids, publish, switch, unpacked
from tracks import files
from tracks.actions.archives import clear_replaced_archives
from tracks.models import Publication


def test_an_archive_made_on_a_laptop_cites_no_address_of_the_laptop(scored, tmp_path, blank_plots):
    publish(scored, **EVERYTHING)
    files = unpacked(download(tmp_path).read_bytes())
    assert json.loads(files["trees-1/publication.json"])["citation"].endswith("Trees: results, version 1.")
    assert [name for name, content in files.items() if b"127.0.0.1" in content] == []


def test_the_pages_of_an_archive_lead_only_to_its_own_files(scored, tmp_path, blank_plots, settings):
    settings.SITE_URL = "https://runpool.example.org"
    scored.add_qrels("7 0 birch 1\n8 0 elm 1\n8 0 oak -1\n", name="other")
    publish(scored, qrels=["main", "other"], **EVERYTHING)
    path = download(tmp_path)
    with zipfile.ZipFile(path) as packed:
        packed.extractall(tmp_path / "unpacked")
    folder = tmp_path / "unpacked" / "trees-1"
    links = {link for page in folder.glob("*.html") for link in re.findall(r'(?:href|src)="([^"]*)"', page.read_text())}
    assert [link for link in links if not (folder / link).is_file()] == [f"https://runpool.example.org{FIRST}"]
    assert "0.6667" in (folder / "index.html").read_text()
    assert [
        row["run"] for row in csv.DictReader((folder / "tables/other.csv").read_text("utf-8-sig").splitlines())
    ] == ["owlrun", "larkrun"]

    script = "import sys; from campaign.cli.main import main; main(sys.argv[1:], standalone_mode=False); "
    checked = [sys.executable, "-c", script + "assert 'django' not in sys.modules", "verify", str(folder)]
    assert "Verified" in subprocess.run(checked, capture_output=True, text=True, check=True).stdout

    run = ids()["larkrun"]
    scores = altered(path, f"scores/main/{run}.tsv", lambda text: text.replace(b"8\t0.5", b"8\t0.6"), manifest_too=True)
    assert "AP of the run larkrun for topic 8 is published as 0.6, but comes to 0.5" in verify(scores)[1]
    for name in ("publication.json", "qrels/main.txt", f"runs/{run}.txt", "tables/main.csv", "index.html"):
        status, said = verify(altered(path, name, lambda text: b"\xff{" + text[:30]))
        assert status == 1 and f"{name}: The file has changed" in said

    damaged = bytearray(path.read_bytes())
    damaged[damaged.index(f"runs/{run}.txt".encode()) + 50] ^= 1
    path.write_bytes(damaged)
    assert f"runs/{run}.txt: The file is damaged" in verify(path)[1]
    (folder / "runs" / f"{run}.txt").rename(folder / "extra.txt")
    assert {
        f"error: runs/{run}.txt: The file is missing.",
        "error: extra.txt: The file is not in the manifest.",
    } <= set(verify(folder)[1].splitlines())
    assert verify(folder / "index.html")[0] == verify(folder / "style")[0] == 2


def test_verify_says_what_was_not_released(scored, tmp_path, blank_plots):
    publish(scored, release_qrels=True)
    assert pages().get(f"{FIRST}files/archive.zip").status_code == 404
    pages(scored.organiser).post("/tracks/trees/manage/publish/1/", {"step": "archive"})
    work()
    status, said = verify(download(tmp_path))
    assert status == 3 and "did not release the runs." in said and "Verified" not in said


def test_verify_passes_nothing_broken_or_foreign(scored, tmp_path, blank_plots):
    publish(scored, **EVERYTHING)
    path, run = download(tmp_path), ids()["larkrun"]

    def forged(name, change):
        status, said = verify(altered(path, name, change, manifest_too=True))
        assert "Verified" not in said
        return status, said

    def contents(**changes):
        return forged("publication.json", lambda text: json.dumps(json.loads(text) | changes).encode())

    status, said = forged(f"scores/main/{run}.txt", lambda text: text.replace(b"0.8333", b"0.9333", 1))
    assert status == 1 and "map of the run larkrun for topic 7 is published as 0.9333, but comes to 0.8333" in said
    assert forged(f"scores/main/{run}.txt", lambda text: text[:100])[0] == 1
    assert forged("tables/main.json", lambda text: text.replace(b"0.5", b"9" * 400))[0] == 1
    for changes in ({"qrels": []}, {"runs": []}, {"runs": [None]}, {"format": "1"}):
        assert contents(**changes)[0] == 1
    status, said = contents(format=2)
    assert status == 2 and "later release" in said

    path.write_bytes(path.read_bytes()[:-100])
    status, said = verify(path)
    assert status == 2 and "cut short" in said
    with zipfile.ZipFile(path, "w") as foreign:
        foreign.writestr("manifest.sha256", f"{hashlib.sha256(b'').hexdigest()}  empty\n")
        foreign.writestr("empty", "")
    (tmp_path / "empty.zip").touch()
    for other in (path, tmp_path / "empty.zip"):
        status, said = verify(other)
        assert status == 2 and "not a publication's archive" in said


def test_a_replaced_archive_is_cleared_away_after_a_day(scored, blank_plots, monkeypatch):
    publish(scored, **EVERYTHING)
    made = [Publication.objects.get().archive]
    for anonymous in (True, False):
        switch(scored, anonymous=anonymous)
        assert b"being made" in content(pages().get(f"{FIRST}about/"))
        work()
        made.append(Publication.objects.get().archive)

    def stored():
        clear_replaced_archives()
        return [default_storage.exists(files.kept_name(archive)) for archive in made]

    assert made[0] == made[2] and stored() == [True, True, True]
    monkeypatch.setattr(files, "LONGEST_HOLD", timedelta(seconds=-5))
    assert stored() == [True, False, True]
