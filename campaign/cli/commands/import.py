import json
from pathlib import Path
from typing import Any

import click

from campaign.cli.input_files import encoding_option, rule_as_json
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from campaign.cli.site import Refusal, data_option, opened_site
from evaluation.problems import InputError, Problem


@click.command()
@click.argument("kind", type=click.Choice(["topics", "documents", "qrels"]))
@click.argument("track")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--ir-datasets", "dataset", metavar="NAME", help="Documents: a collection's name, in place of PATH.")
@click.option("--preview", is_flag=True, help="Say what would be imported, and change nothing.")
@click.option("--skip-bad", is_flag=True, help="Leave out bad records, and list them as warnings.")
@encoding_option
@click.option("--rewrite-topics", metavar="RULE", callback=rule_as_json, help="Respell topic ids by a rule in JSON.")
@click.option(
    "--rewrite-documents", metavar="RULE", callback=rule_as_json, help="Respell document ids by a rule in JSON."
)
@click.option("--keep-ids", is_flag=True, help="Topics, qrels: accept ids that nearly match others.")
@click.option("--replace", is_flag=True, help="Topics, documents: remove those that the file does not have.")
@click.option("--pooled-only", is_flag=True, help="Documents: keep every id, but text only for the pooled ones.")
@click.option("--name", help="Qrels: which of the track's they are.  [default: main]")
@click.option("--subtopics", is_flag=True, help="Qrels: read subtopics, whatever the track's measures.")
@data_option
def command(kind: str, track: str, path: Path | None, dataset: str | None, data: Path | None, **options: Any) -> None:
    """On the server: import a file, folder or archive into a track, with no upload.

    Prints what was read as JSON. The site may be running meanwhile.
    """
    place = path.absolute() if path else dataset
    if not place or (path and dataset) or (dataset and kind != "documents"):
        raise click.UsageError("Give PATH or, for documents, --ir-datasets NAME.")
    with opened_site(data):
        from tracks.actions.imports import import_from_server
        from tracks.models import Track

        if (found := Track.objects.filter(slug=track).first()) is None:
            raise Refusal(f"This site has no track {track!a}. Check its short name, and --data or DATABASE_URL.")
        with progress(f"Importing {kind}") as bar:
            record = import_from_server(found, kind, place, on_progress=bar, **options)
    assert record.job is not None
    problems = [Problem.from_json(problem) for problem in record.job.problems]
    if record.job.state == "failed" and not record.applied:
        raise InputError(problems)
    report(problems)
    click.echo(json.dumps(record.job.result, indent=2))
    if record.job.is_open:
        click.echo("The site's workers will score the runs.", err=True)
