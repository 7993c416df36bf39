"""`runpool convert`: write a run, qrels or topics in another format."""

from collections.abc import Iterable
from typing import Any

import click

from campaign.cli.input_files import FILE, encoding_option, open_source, open_sources, rule_as_json
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.formats.qrels import read_qrels, write_qrels
from evaluation.formats.runs import read_run, write_run
from evaluation.formats.topics import Topic, read_topics, write_topics
from evaluation.ids import IdRewrite

FORMATS = ["trec", "tsv", "jsonl"]


def _rule(context: click.Context, option: click.Parameter, text: str | None) -> IdRewrite | None:
    return None if text is None else IdRewrite.from_json(rule_as_json(context, option, text))


def _options(formats: list[str], *more: Any) -> Any:
    options = [
        click.option("--to", "--format", "format", type=click.Choice(formats), default="trec", show_default=True),
        click.option("-o", "--output", default="-", metavar="FILE", help="Write here, not to standard output."),
        encoding_option,
        click.option("--rewrite-topics", metavar="RULE", callback=_rule, help="Respell topic ids by a JSON rule."),
        *more,
    ]

    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


documents_option = click.option(
    "--rewrite-documents", metavar="RULE", callback=_rule, help="The same for document ids."
)
skip_option = click.option("--skip-bad", is_flag=True, help="Leave out bad records, and list them as warnings.")


@click.group("convert")
def command() -> None:
    """Write a run, qrels or topics as TREC, TSV or JSON Lines.

    The format of the input is recognised. A RULE for ids looks like {"strip_prefix": "MB", "digits": 1}.
    """


@command.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@_options([*FORMATS, "msmarco"], documents_option)
@click.option("--tag", help="The run's tag, in place of its own.")
@click.option("--unranked", is_flag=True, help="Accept results that have neither scores nor ranks.")
def run(
    files: tuple[str, ...],
    format: str,
    output: str,
    encoding: str | None,
    tag: str | None,
    unranked: bool,
    **rules: Any,
) -> None:
    """Convert one run, which may be spread over several FILES."""
    with progress("Reading") as bar:
        read = read_run(open_sources(files, encoding, bar), ranked=not unranked, **rules)
        pieces = write_run(read, format, tag)
    report(read.warnings)
    _write(pieces, output)


@command.command()
@click.argument("file", type=FILE)
@_options(FORMATS, documents_option, skip_option)
@click.option("--subtopics", is_flag=True, help="Read the second column as a subtopic, and keep it.")
def qrels(file: str, format: str, output: str, encoding: str | None, **options: Any) -> None:
    """Convert qrels."""
    with progress("Reading") as bar:
        read = read_qrels(open_source(file, encoding, bar), **options)
    report(read.warnings)
    _write(write_qrels(read, format), output)


@command.command()
@click.argument("file", type=FILE)
@_options(FORMATS, skip_option)
@click.option("--titles-only", is_flag=True, help="Write only ids and titles.")
def topics(
    file: str,
    format: str,
    output: str,
    encoding: str | None,
    rewrite_topics: IdRewrite | None,
    skip_bad: bool,
    titles_only: bool,
) -> None:
    """Convert topics. Every field is written, even one that holds the answer, unless you give --titles-only."""
    with progress("Reading") as bar:
        read = read_topics(open_source(file, encoding, bar), skip_bad=skip_bad, rewrite=rewrite_topics)
    report(read.warnings)
    kept = [Topic(topic.id, topic.title) for topic in read] if titles_only else read.topics
    _write((text.encode() for text in write_topics(kept, format)), output)


def _write(pieces: Iterable[bytes], output: str) -> None:
    """The input has been read whole by now, so the output may replace it."""
    try:
        with click.open_file(output, "wb") as file, progress("Writing", printing=output == "-"):
            file.writelines(pieces)
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has had enough.
    except OSError as error:
        raise click.BadParameter(f"{output} cannot be written ({error.strerror}).", param_hint="--output") from None
