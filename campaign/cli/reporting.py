"""Warnings and errors on standard error, which leaves standard output to results."""

from collections.abc import Iterable

import click

from evaluation.problems import Problem


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(f"{problem.severity}: {printable(str(problem))}", err=True)


def printable(text: str) -> str:
    """Ids and names come from users, and must not reach a terminal as control sequences."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
