"""Opening a site from the command line. Django is loaded here, and only by the commands that need it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="RUNPOOL_DATA",
    help="The site's folder.  [default: runpool-data]",
)


class Refusal(click.ClickException):
    exit_code = 2


@contextmanager
def opened_site(data: Path | None) -> Iterator[None]:
    """Set Django up on the folder, bring its database up to date, and report what an action refuses."""
    if data:
        os.environ["RUNPOOL_DATA"] = str(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "campaign.settings"

    import django

    django.setup()

    from campaign.migrating import migrate
    from tracks.refusals import Hidden, Refused

    migrate()
    try:
        yield
    except Refused as refusal:
        raise Refusal(f"{refusal.field}: {refusal}" if refusal.field else str(refusal)) from refusal
    except Hidden as hidden:
        raise Refusal("There is no such campaign or track, or this account may not see it.") from hidden
