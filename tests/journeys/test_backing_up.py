"""`runpool backup` and `runpool restore`. The drill takes a backup under load."""

import io
import json
import shutil
import sys
from zipfile import ZipFile

import pytest

from tests.deployments import Deployment
from tests.stored_sites.make import build


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    build(folder := tmp_path_factory.mktemp("source"))
    return folder


def contents(backup):
    """Every row and file."""
    with ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name != "backup.json"}
    return {
        name: list(map(json.loads, data.splitlines())) if "tables/" in name else data for name, data in members.items()
    }


def rewritten(backup, change):
    with ZipFile(backup) as old, ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)
    return out.getvalue()


def test_a_backup_holds_every_stored_file(source):
    """It fails if a file is named anywhere but in a `stored_file()` column."""
    stored = {
        str(path.relative_to(source / "data/files")) for path in (source / "data/files").rglob("*") if path.is_file()
    }
    stored = {name for name in stored if not name.startswith("replaced/")}  # Empty notes of what may be cleared.
    assert {name for name in contents(source / "backup.zip") if "tables/" not in name} == stored
    assert any(name.startswith("uploads/") for name in stored)
    assert (source / "backup.zip").stat().st_mode & 0o077 == 0


def test_a_site_moves_to_postgresql_through_pipes_with_every_row_unchanged(source, tmp_path, postgres):
    site = Deployment(tmp_path, DATABASE_URL=postgres.new_database())
    site.run("first_account")  # It has been started, and is still empty.
    site.run("restore", "-", input=(source / "backup.zip").read_bytes())
    assert contents(io.BytesIO(site.attempt("backup", "-").stdout)) == contents(source / "backup.zip")
    again = site.attempt("restore", source / "backup.zip", text=True)
    assert (again.returncode, "has accounts or campaigns already" in again.stderr) == (2, True)


def test_a_damaged_backup_restores_nothing_and_a_good_one_can_follow(source, tmp_path):
    site, backup = Deployment(tmp_path), source / "backup.zip"
    for damaged, cause in [
        (backup.read_bytes()[:-500], "not a whole Runpool backup"),
        (rewritten(backup, lambda name, data: data.replace(b'"taken_at"', b'"taken"')), "backup.json has been changed"),
        (rewritten(backup, lambda name, data: data + b"!" * name.startswith("kept/")), "has changed since"),
        (rewritten(backup, lambda name, data: b"" if "tracks_topic." in name else data), "tracks_topic"),
        (rewritten(backup, lambda name, data: data.replace(b"0001_initial", b"9999_future")), "a later version"),
    ]:
        done = site.attempt("restore", "-", input=damaged)
        assert (done.returncode, cause in done.stderr.decode()) == (2, True), done.stderr
    site.run("restore", backup)
    assert site.query("SELECT count(*) FROM tracks_run") == [(7,)]


def test_a_backup_before_an_upgrade_changes_nothing_and_is_migrated_when_restored(source, tmp_path):
    def applied(site):
        return len(site.query("SELECT name FROM django_migrations"))

    shutil.copytree(source / "data", tmp_path / "old/data")
    old, new = Deployment(tmp_path / "old"), Deployment(tmp_path / "new")
    all_of_them = applied(old)
    old.run("manage.py", "migrate", "account", "0001", "--skip-checks", program=sys.executable)
    next((old.files / "kept").glob("*/*")).unlink()
    done = old.attempt("backup", tmp_path / "backup.zip", text=True)
    assert (done.returncode, "The storage lacks 1 of" in done.stderr) == (1, True)
    new.run("restore", tmp_path / "backup.zip")
    assert applied(old) < all_of_them == applied(new)
    columns = ", ".join(name for (name,) in old.query("SELECT name FROM pragma_table_info('tracks_judgment')"))
    judgments = f"SELECT {columns} FROM tracks_judgment"
    assert new.query(judgments) == old.query(judgments) != []
