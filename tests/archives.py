"""Downloading the first publication's archive, spoiling it and verifying it."""

import hashlib
import zipfile

from click.testing import CliRunner

from campaign.cli.main import main
from tests.cast import pages
from tests.publishing import FIRST, content, unpacked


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
