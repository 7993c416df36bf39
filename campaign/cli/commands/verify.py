"""`runpool verify`: check a publication's archive, with no server."""

from pathlib import Path

import click

from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.verifying import verify

DIFFERS, NOT_RELEASED = 1, 3


@click.command("verify")
@click.argument("archive", type=click.Path(exists=True, path_type=Path))
@click.pass_context
def command(context: click.Context, archive: Path) -> None:
    """Recompute every score in a publication's archive.

    ARCHIVE is the zip file, or the folder that it unpacks to. The exit status is 0 if everything agrees, 1 if a file
    or a score differs, and 3 if the files are intact but the qrels or runs were not released.
    """
    with progress("Verifying") as bar:
        found = verify(archive, bar)
    report(found.problems)
    if found.title:
        click.echo("".join(filter(str.isprintable, found.title)))
    if errors := sum(problem.severity == "error" for problem in found.problems):
        click.echo(f"NOT VERIFIED. Faults found: {errors:,}.")
        context.exit(DIFFERS)
    click.echo(f"All {found.files:,} files match the manifest.")
    if found.withheld:
        click.echo(
            f"No score could be recomputed: the organisers did not release the {' or the '.join(found.withheld)}."
        )
        context.exit(NOT_RELEASED)
    click.echo(f"Verified: all {found.recomputed:,} scores were recomputed and agree (runs: {found.runs:,}).")
