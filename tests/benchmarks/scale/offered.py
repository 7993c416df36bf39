"""Every command, and every function that the package or the docs offer, so that the benchmark can leave none out."""

import re
from inspect import ismodule
from pathlib import Path
from pkgutil import resolve_name

import click

import evaluation
from campaign.cli.main import main
from tests.benchmarks.scale.bench import Row

ROOT = Path(__file__).parents[3]
HOLD_VALUES = {"Evaluation", "InputError", "InputWarning", "Limits", "RunRules", "Source", "Stratum", "FORMATS"}
"""These do no work that could be timed."""


def commands(group=main, path="runpool"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands(command, f"{path} {name}") if isinstance(command, click.Group) else [f"{path} {name}"]


def functions():
    """Dotted names: those in each `__all__`, and those that the docs import, name in full or call on a module."""
    names = {
        f"{module.__name__}.{name}"
        for module in (evaluation, evaluation.plots, evaluation.pooling)
        for name in module.__all__
    }
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8") if not page.name.startswith("speed") else ""
        names.update(re.findall(r"\bevaluation(?:\.\w+)+", text))
        for module, imported in re.findall(r"^from (evaluation[\w.]*) import (.+)$", text, re.MULTILINE):
            for name in imported.split(", "):
                names.update(f"{module}.{each}" for each in [name, *re.findall(rf"\b{name}\.\w+(?=\()", text)])
    return sorted(name for name in names if not ismodule(resolve_name(name)) and name.split(".")[-1] not in HOLD_VALUES)


def untimed_commands():
    from tests.benchmarks.scale import commands as plain
    from tests.benchmarks.scale import site_commands

    timed = {re.split(":| --", name)[0] for name in (*plain.CASES, *site_commands.CASES)}
    return [name for name in commands() if name not in timed]


def untimed_functions():
    from tests.benchmarks.scale.functions import CASES, function_of

    # A class is timed by any of its methods.
    timed = [function_of(each) for name in CASES for each in (name, re.sub(r"([A-Z]\w*)\.\w+.*", r"\1", name))]
    return [name for name in functions() if resolve_name(name) not in timed]


def report_untimed(bench, kind, names):
    for name in names:
        bench.record(Row(kind, name, error="The benchmark has no entry for it."))
