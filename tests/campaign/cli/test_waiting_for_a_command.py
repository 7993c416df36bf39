"""A command that keeps its user waiting shows a bar in a terminal, and only there."""

import io
import sys

import pytest

from campaign.cli import printing, progress
from tests.services import wait_for


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "APPEARS_AFTER", 0)
    monkeypatch.setattr(progress, "REDRAWN_EVERY", 0.01)


def test_the_bar_tells_the_step_and_its_share_and_lets_warnings_through(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.progress("Reading [b]\x07") as bar:
        first, second = bar.parts(2)
        first(1), second(0.5)
        wait_for(lambda: "75%" in terminal.getvalue(), 30)
        print("warning: [red]", file=sys.stderr)
    assert "Reading [b]\\x07" in terminal.getvalue()
    assert "warning: [red]\n" in terminal.getvalue()
    assert sys.stderr is terminal


def test_a_script_gets_no_bar_and_nor_does_a_quick_command(monkeypatch):
    for stream, after in ((io.StringIO(), 0), (Terminal(), 60)):
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr(progress, "APPEARS_AFTER", after)
        monkeypatch.setenv("FORCE_COLOR", "1")
        with progress.progress("Reading") as bar:
            assert list(bar.each("Scoring", "ab")) == ["a", "b"]
        assert stream.getvalue() == ""


def test_a_long_table_is_printed_in_parts_and_never_narrows(monkeypatch):
    monkeypatch.setattr(printing, "ROWS_AT_ONCE", 2)
    rows = [("run", "AP"), ("a", "0.25"), ("b", "1")]
    assert list(printing.aligned(rows, names=1)) == ["run    AP\na    0.25\n", "b       1\n"]
