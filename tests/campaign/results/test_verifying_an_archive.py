import csv
import hashlib
import re
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from campaign.cli.main import main
from campaign.results import archive
from tests.cast import Cast, api, pages, work
from tests.publishing import API, EVERYTHING, FIRST, content, ids, publish, score_two_teams, unpacked


def verify(path):
    result = CliRunner().invoke(main, ["verify", str(path)], catch_exceptions=False)
    return result.exit_code, result.output


def download(folder):
    (folder / "archive.zip").write_bytes(content(pages().get(f"{FIRST}files/archive.zip")))
    return folder / "archive.zip"


def altered(path, name, change, *, manifest_too=False):
    members = unpacked(path.read_bytes())
    name, manifest = f"trees-1/{name}", "trees-1/manifest.sha256"
    before, members[name] = members[name], change(members[name])
    assert members[name] != before
    if manifest_too:
        old, new = (hashlib.sha256(each).hexdigest().encode() for each in (before, members[name]))
        members[manifest] = members[manifest].replace(old, new)
    with zipfile.ZipFile(path.with_name("altered.zip"), "w") as packed:
        for member, data in members.items():
            packed.writestr(member, data)
    return path.with_name("altered.zip")


def test_dl19_verifies_and_a_changed_run_or_score_is_named(db, real_data, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_RUNS_WITH_PLOTS", 0)
    cast, data = Cast(measures=["nDCG@10", "AP"], relevant_from=2), real_data / "dl19"
    topics = {"file": (data / "topics.tsv").open("rb")}
    with topics["file"]:
        api(cast.organiser).post(f"{API}topics/", topics, format="multipart")
    work()
    for file in sorted((data / "runs").iterdir()):
        cast.submit(file.read_bytes(), by=cast.organiser, name=file.name.partition(".")[0], team=file.name[:3])
    cast.add_qrels((data / "qrels.txt").read_bytes())
    publish(cast, **EVERYTHING)
    path, (best, run) = download(tmp_path), next(iter(ids().items()))

    status, said = verify(path)
    assert status == 0, said
    assert f"all {37 * 44 * 23:,} scores" in said

    def first_document(text):
        return re.sub(rb"Q0 \d", b"Q0 x", text, count=1)

    status, said = verify(altered(path, f"runs/{run}.txt", first_document))
    assert status == 1 and f"runs/{run}.txt: The file has changed" in said
    assert f"of the run {best} for topic" in said, "the scores that it alters are named too"

    changed = altered(path, "tables/main.json", lambda text: text.replace(b"0.764", b"0.774", 1), manifest_too=True)
    status, said = verify(changed)
    assert status == 1 and f"tables/main.json: nDCG@10 of the run {best} for topic all is published as 0.774" in said


def test_the_pages_of_an_archive_lead_only_to_its_own_files(cast, tmp_path):
    score_two_teams(cast)
    cast.add_qrels("7 0 birch 1\n8 0 elm 1\n8 0 oak -1\n", name="other")
    publish(cast, qrels=["main", "other"], **EVERYTHING)
    path = download(tmp_path)
    with zipfile.ZipFile(path) as packed:
        packed.extractall(tmp_path / "unpacked")
    folder = tmp_path / "unpacked" / "trees-1"
    links = {link for page in folder.glob("*.html") for link in re.findall(r'(?:href|src)="([^"]*)"', page.read_text())}
    assert [link for link in links if not (folder / link).is_file()] == [f"http://127.0.0.1:8000{FIRST}"]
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


def test_verify_says_what_was_not_released(cast, tmp_path):
    score_two_teams(cast)
    publish(cast, release_qrels=True)
    assert pages().get(f"{FIRST}files/archive.zip").status_code == 404
    pages(cast.organiser).post("/tracks/trees/manage/publish/1/", {"step": "archive"})
    work()
    status, said = verify(download(tmp_path))
    assert status == 3 and "did not release the runs." in said and "Verified" not in said


@pytest.mark.django_db
def test_a_classification_track_verifies(tmp_path):
    cast = Cast(kind="classification", measures=["MicroF1", "MacroF1"])
    cast.submit("7 ash\n7 birch\n8 oak\n")
    cast.add_qrels()
    publish(cast, **EVERYTHING)
    assert verify(download(tmp_path))[0] == 0
