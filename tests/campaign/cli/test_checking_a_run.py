import subprocess
import sys

import pytest
from click.testing import CliRunner

from campaign.cli.main import main

RUN = "7 Q0 ash 1 3 tag\n7 Q0 birch 2 2 tag\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.txt").write_text(RUN)
    (tmp_path / "set.txt").write_text("7 ash\n7 birch\n")
    (tmp_path / "topics.tsv").write_text("7\tBark\n8\tAcorns\n")


def runpool(line):
    return CliRunner().invoke(main, line.split(), env={"RUNPOOL_TOKEN": None, "RUNPOOL_URL": None})


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("check run.txt", 0, "lines: 2; topics: 1; warnings: 0"),
        ("check run.txt --topics topics.tsv", 0, "warning: run.txt: The run is incomplete: topic 8"),
        ("check run.txt --topics topics.tsv --all-topics", 2, "error: run.txt: The run is incomplete: topic 8"),
        ("check run.txt --max-depth 1", 2, "Topic 7 has 2 results"),
        ("check run.txt run.txt", 2, "would be rejected"),
        ("check set.txt", 2, "would be rejected"),
        ("check set.txt --unranked", 0, "lines: 2"),
        ("check absent.txt", 2, "cannot be read"),
        ("submit run.txt --track trees", 2, "address of the track's page"),
        ("submit run.txt --track https://example.org/tracks/trees/", 2, "RUNPOOL_TOKEN"),
    ],
)
def test_the_exit_status_follows_the_verdict(line, status, says):
    done = runpool(line)
    assert (done.exit_code, says in done.output) == (status, True), done.output


def test_checking_loads_no_django():
    script = "import sys; from campaign.cli.main import main; main(['check', 'run.txt'], standalone_mode=False); "
    script += "print('django' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("False\n")
