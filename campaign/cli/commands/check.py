import tempfile
from dataclasses import replace
from pathlib import Path

import click

from campaign.cli.client import RemoteTrack, track_options
from campaign.cli.input_files import FILE, encoding_option, open_source, open_sources
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.checking import RunRules, check_run
from evaluation.formats.source import Limits

REJECTED = 2


@click.command()
@click.argument("files", metavar="RUN...", nargs=-1, required=True, type=FILE)
@track_options
@click.option("--topics", type=FILE, help="Offline: the track's topics, to compare the run's with.")
@click.option("--max-depth", type=click.IntRange(1), metavar="N", help="Offline: the most documents for a topic.")
@click.option("--all-topics", is_flag=True, help="Offline: a topic that is left out is an error.")
@click.option("--unranked", is_flag=True, help="Offline: the run is a set or a classification, and needs no scores.")
@encoding_option
def command(
    files: tuple[str, ...],
    track: str | None,
    url: str | None,
    token: str | None,
    topics: str | None,
    max_depth: int | None,
    all_topics: bool,
    unranked: bool,
    encoding: str | None,
) -> None:
    """Give the server's verdict on a run without submitting it.

    Several files are parts of one run. With --track the rules come from the site, and the run stays on this machine.
    The exit status is 0 if it would be accepted, and 2 if not.
    """
    if track and (topics or max_depth or all_topics or unranked):
        raise click.UsageError("With --track the rules come from the site. Leave out the offline options.")
    if all_topics and not topics:
        raise click.UsageError("--all-topics needs --topics.")
    with tempfile.TemporaryDirectory() as folder, progress("Checking") as bar:
        sources = open_sources(files, encoding, bar)
        if track:
            rules, limits = _rules_of(RemoteTrack(track, url, token), Path(folder))
            sources = [replace(source, limits=limits) for source in sources]
        else:
            rules = RunRules(_topic_ids(topics, encoding) if topics else None, max_depth, all_topics, not unranked)
        verdict = check_run(sources, rules)
    report(verdict.problems)
    if verdict.run is None:
        click.echo("The run would be rejected.")
        raise click.exceptions.Exit(REJECTED)
    size = f"lines: {len(verdict.run):,}; topics: {len(verdict.run.topics):,}; warnings: {len(verdict.problems)}"
    click.echo(f"The run would be accepted ({size})." if track else f"The run is sound ({size}).")


def _topic_ids(file: str, encoding: str | None) -> list[str]:
    from evaluation.formats.topics import read_topics

    return [topic.id for topic in read_topics(open_source(file, encoding)).topics]


def _rules_of(remote: RemoteTrack, folder: Path) -> tuple[RunRules, Limits]:
    told = remote.ask(f"{remote.path}/rules/")
    if not told["topics"]:
        raise click.UsageError("The track has no topics yet, so a run cannot be checked.")
    documents = folder / "documents" if told["checks_documents"] else None
    if documents:
        remote.save(f"{remote.path}/rules/documents/", documents)
    rules = RunRules(told["topics"], told["max_depth"], told["missing_topics_fail"], told["ranked"], documents)
    return rules, Limits(**{name: limit for name, limit in told["limits"].items() if hasattr(Limits, name)})
