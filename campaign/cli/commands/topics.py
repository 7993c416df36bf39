"""`runpool topics`: show what is read from a file of topics."""

import json
from dataclasses import asdict

import click

from campaign.cli.input_files import FILE, encoding_option, open_source
from campaign.cli.reporting import report
from evaluation.formats.topics import read_topics


@click.command("topics")
@click.argument("file", type=FILE)
@encoding_option
@click.option("--skip-bad", is_flag=True, help="Leave out bad records, and list them as warnings.")
def command(file: str, encoding: str | None, skip_bad: bool) -> None:
    """Print the topics in FILE as JSON Lines.

    Each line has id, title, description, narrative and extra, which holds all other fields.
    """
    topics = read_topics(open_source(file, encoding), skip_bad=skip_bad)
    report(topics.warnings)
    for topic in topics:
        line = json.dumps(asdict(topic), ensure_ascii=False)
        # JSON may hold line separators and terminal controls unescaped; what reads this output should not meet them.
        click.echo("".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line).encode())
