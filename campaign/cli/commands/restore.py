import shutil
import tempfile
from pathlib import Path
from typing import IO

import click

from campaign.cli.progress import progress
from campaign.cli.site import data_option, opened_site


@click.command()
@click.argument("file", type=click.File("rb"))
@data_option
def command(file: IO[bytes], data: Path | None) -> None:
    """Fill a new, empty site from a backup FILE of any database and storage. `-` is standard input."""
    with opened_site(data, migrating=False), tempfile.TemporaryFile() as spooled:
        from campaign.backups.restoring import restore

        with progress("Reading the backup") as bar:
            if not file.seekable():
                shutil.copyfileobj(file, spooled, 1 << 20)
            manifest = restore(file if file.seekable() else spooled, bar)
        click.echo(f"Restored the site as it was at {manifest['taken_at'][:19].replace('T', ' ')} UTC.", err=True)
        if missing := manifest["missing"]:
            click.echo(f"Warning: {len(missing):,} of its files had been lost before the backup was taken.", err=True)
