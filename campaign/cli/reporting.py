"""Warnings and errors on standard error, which leaves standard output to results."""

from collections.abc import Iterable

import click

from evaluation.problems import Problem


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        # Ids come from users' files and must not reach a terminal as control sequences.
        text = "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(problem))
        click.echo(f"{problem.severity}: {text}", err=True)
