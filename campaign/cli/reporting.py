"""Warnings and errors on standard error, which leaves standard output to results."""

from collections.abc import Iterable

import click

from evaluation.problems import Problem, printable


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(f"{problem.severity}: {printable(str(problem))}", err=True)
