from pathlib import Path

import click

from campaign.cli.site import data_option, opened_site


@click.command()
@click.argument("email")
@data_option
def command(email: str, data: Path | None) -> None:
    """On the server: print a link that sets a new password for an account.

    The link works once, within a day. It starts with RUNPOOL_URL, so set that if the site is not on port 8000 here.
    """
    with opened_site(data):
        from campaign.links import link_address
        from tracks.actions.passwords import issue_reset_link_from_server

        click.echo(link_address(issue_reset_link_from_server(email)))
