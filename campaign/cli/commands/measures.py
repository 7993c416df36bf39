"""`runpool measures`: the measures and their formulas."""

import shutil
import textwrap

import click

from evaluation.measures import reference
from evaluation.measures.catalogue import BY_NAME, FAMILIES
from evaluation.measures.names import parse_measure, split_measures


@click.command("measures")
@click.argument("names", metavar="[MEASURE]...", nargs=-1)
@click.option("--format", "layout", type=click.Choice(["text", "markdown"]), default="text", show_default=True)
def command(names: tuple[str, ...], layout: str) -> None:
    """List the measures with their formulas, or explain those named."""
    width = max(40, min(shutil.get_terminal_size().columns, 120))
    if layout == "markdown":
        if names:
            raise click.UsageError("The Markdown page always has every measure. Name none.")
        click.echo(reference.as_markdown())
        return
    named = [
        BY_NAME.get(name) or parse_measure(name).definition
        for typed in names
        for name in ([typed] if typed in BY_NAME else split_measures(typed))
    ]
    click.echo(textwrap.fill(reference.NOTATION, width))
    if named:
        click.echo("\n" + reference.as_text(dict.fromkeys(named), width))
        return
    for family, definitions in FAMILIES.items():
        click.secho(f"\n{family}\n{'-' * len(family)}", bold=True)
        click.echo(reference.as_text(definitions, width))
