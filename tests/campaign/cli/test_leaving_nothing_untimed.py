"""The benchmark of scale has an entry for every command and every public function."""

from tests.benchmarks.scale import commands, functions, offered


def test_every_command_is_timed(monkeypatch):
    assert offered.untimed_commands() == []
    monkeypatch.delitem(commands.CASES, "runpool convert qrels")
    assert offered.untimed_commands() == ["runpool convert qrels"]


def test_every_function_that_is_exported_or_documented_is_timed(monkeypatch):
    assert offered.untimed_functions() == []
    for name in ("merging.merge", "pooling.pool_sizes", "trust.intervals"):
        monkeypatch.delitem(functions.CASES, name)
    assert len(offered.untimed_functions()) == 3
