"""`runpool topics`: show what is read from a file of topics."""

import json
from dataclasses import fields

import click

from campaign.cli.input_files import FILE, encoding_option, open_source
from campaign.cli.printing import print_text
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.formats.topics import Topic, read_topics


@click.command("topics")
@click.argument("file", type=FILE)
@encoding_option
@click.option("--skip-bad", is_flag=True, help="Leave out bad records, and list them as warnings.")
def command(file: str, encoding: str | None, skip_bad: bool) -> None:
    """Print the topics in FILE as JSON Lines.

    Each line has id, title, description, narrative and extra, which holds all other fields.
    """
    with progress("Reading") as bar:
        topics = read_topics(open_source(file, encoding, bar), skip_bad=skip_bad)
    report(topics.warnings)
    print_text(map(_as_line, topics))


def _as_line(topic: Topic) -> str:
    line = json.dumps({field.name: getattr(topic, field.name) for field in fields(topic)}, ensure_ascii=False)
    # JSON may hold line separators and terminal controls unescaped; what reads this output should not meet them.
    if not line.isprintable():
        line = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)
    return f"{line}\n"
