from pathlib import Path

import click

from campaign.cli.site import data_option, opened_site


@click.command()
@click.argument("email")
@click.option("--organiser", is_flag=True, help="Let the account create campaigns.")
@click.option("--operator", is_flag=True, help="Let the account run the site: reset passwords, invite organisers.")
@data_option
def command(email: str, organiser: bool, operator: bool, data: Path | None) -> None:
    """On the server: make the account if it is new, and print an API token."""
    with opened_site(data):
        from tracks.actions.tokens import issue_token_from_server

        click.echo(issue_token_from_server(email, organiser=organiser, operator=operator))
