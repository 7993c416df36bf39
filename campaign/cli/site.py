"""Opening a site from the command line. Django is loaded here, and only by the commands that need it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from campaign.cli.progress import progress
from evaluation.importing import collector_paused

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="RUNPOOL_DATA",
    help="The site's folder.  [default: runpool-data]",
)


class Refusal(click.ClickException):
    exit_code = 2


def as_service() -> None:
    """For a process whose log is read by programs."""
    os.environ.setdefault("RUNPOOL_LOG_FORMAT", "json")
    os.environ.setdefault("RUNPOOL_LOG_LEVEL", "INFO")


def refuse_to_start(faults: Iterable[str]) -> None:
    if found := list(faults):
        raise Refusal("\n- ".join(["Runpool does not start with these settings.", *found]))


@contextmanager
def opened_site(data: Path | None, *, production: bool = False, migrating: bool = True) -> Iterator[None]:
    """Set Django up on the folder, bring its database up to date, and report what an action refuses."""
    if data:
        os.environ["RUNPOOL_DATA"] = str(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "campaign.settings"

    import django
    from django.core.exceptions import ImproperlyConfigured

    try:
        with progress("Starting", redirecting=False), collector_paused():
            django.setup()
    except (ImproperlyConfigured, ValueError, OSError) as error:
        raise Refusal(f"The settings in the environment cannot be used: {error}") from error

    from campaign.logs import without_secrets
    from campaign.migrating import migrate
    from campaign.production import safety
    from tracks.outages import StorageAway, is_outage
    from tracks.refusals import Hidden, Refused

    try:
        if production:
            refuse_to_start(safety.production_faults())
        if migrating:
            with progress("Preparing the database"), collector_paused():
                migrate()
        if production:
            refuse_to_start(safety.service_faults())
        yield
    except Refused as refusal:
        raise Refusal(f"{refusal.field}: {refusal}" if refusal.field else str(refusal)) from refusal
    except Hidden as hidden:
        raise Refusal("There is no such campaign or track, or this account may not see it.") from hidden
    except Exception as error:
        if not is_outage(error):
            raise
        service = "storage" if isinstance(error, StorageAway | OSError) else "database"
        raise click.ClickException(without_secrets(f"The {service} cannot be used: {error}")) from error
