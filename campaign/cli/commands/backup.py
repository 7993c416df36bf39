import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import click

from campaign.cli.progress import progress
from campaign.cli.site import Refusal, data_option, opened_site


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@data_option
def command(file: Path, data: Path | None) -> None:
    """Copy the whole site, while it runs, to a new zip FILE. `-` is standard output."""
    if file.exists():
        raise Refusal(f"{file} exists already. Choose a new name, so that a good backup is never overwritten.")
    # Not migrated, so that a new version can take the backup that precedes its own upgrade.
    with opened_site(data, migrating=False):
        from django.db import Error

        from campaign.backups.taking import back_up
        from tracks.queries.operations import note_backup

        with progress("Backing up") as bar, _whole_or_not_at_all(file) as out:
            manifest = back_up(out, bar)
        rows = sum(table["rows"] for table in manifest["tables"].values())
        click.echo(f"Backed up {rows:,} rows and {manifest['files']:,} files.", err=True)
        if missing := manifest["missing"]:
            raise click.ClickException(
                f"The storage lacks {len(missing):,} of the site's files, such as {missing[0]}. "
                "The backup holds all the rest, and its backup.json lists them."
            )
        with suppress(Error):
            note_backup()


@contextmanager
def _whole_or_not_at_all(file: Path) -> Iterator[IO[bytes]]:
    from tracks.storage import sync_folder

    if file == Path("-"):
        yield sys.stdout.buffer
        return
    try:
        handle, partial = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.partial-")
    except OSError as error:
        raise Refusal(f"Cannot write to {file.parent}: {error.strerror}.") from error
    try:
        with os.fdopen(handle, "wb") as out:
            yield out
            out.flush()
            os.fsync(handle)
        Path(partial).replace(file)
        sync_folder(file.parent)
    finally:
        Path(partial).unlink(missing_ok=True)
