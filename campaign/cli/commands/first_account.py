from pathlib import Path

import click

from campaign.cli.site import Refusal, data_option, opened_site


@click.command()
@data_option
def command(data: Path | None) -> None:
    """On the server: print the link that makes the operator's account. It works once."""
    with opened_site(data):
        from campaign.links import link_address
        from tracks.actions.links import issue_first_account_link

        if not (secret := issue_first_account_link()):
            raise Refusal("The site has an operator already.")
        click.echo(link_address(secret))
