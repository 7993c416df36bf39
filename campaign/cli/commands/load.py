from pathlib import Path

import click

from campaign.cli.progress import progress
from campaign.cli.reporting import report
from campaign.cli.site import Refusal, data_option, opened_site
from evaluation.problems import printable


@click.command()
@click.argument("file", metavar="TRACK.TOML", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--organiser",
    metavar="EMAIL",
    help="Whose track it is. The account is made if new.  [default: the site's organiser, if it has just one]",
)
@click.option("--update", is_flag=True, help="The track exists: bring it up to date with the file.")
@data_option
def command(file: Path, organiser: str | None, update: bool, data: Path | None) -> None:
    """On the server: make a track from a track.toml, with its topics, documents, teams, runs and qrels.

    Prints the path of the track's page. The site may be running meanwhile.
    """
    with opened_site(data):
        from campaign.loading.loader import Loader, track_for
        from campaign.loading.track_file import read_track_file
        from tracks.actions.tokens import account_from_server
        from tracks.models import User

        told = read_track_file(file)
        if organiser:
            user = account_from_server(organiser, organiser=True)
        elif len(organisers := User.objects.filter(may_organise=True, is_active=True)[:2]) == 1:
            user = organisers[0]
        else:
            raise Refusal("Say whose track it is, with --organiser EMAIL.")
        who = track_for(user, told, update=update)
        try:
            with progress("Loading") as bar:
                Loader(who, lambda text: click.echo(printable(text), err=True), report, bar).load(told)
        except BaseException:
            click.echo("The track is only partly loaded. Put right what follows, then load it with --update.", err=True)
            raise
        click.echo(f"/tracks/{who.track.slug}/")
        if not user.has_usable_password():
            click.echo(f"To get a password for the pages: runpool reset {user.email}", err=True)
