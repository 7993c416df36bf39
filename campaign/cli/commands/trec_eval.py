"""`runpool trec_eval`: a stand-in for trec_eval in existing scripts."""

from typing import Any

import click

from campaign.cli.input_files import FILE, encoding_option, open_sources
from campaign.cli.printing import print_text
from campaign.cli.progress import progress
from campaign.cli.reporting import report
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.trec_eval import Flags, TrecEval

COUNT = click.IntRange(0, 10**15, clamp=True)


def _only(*supported: str) -> Any:
    def refuse_others(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value not in (None, *supported):
            raise click.UsageError(f"{option.opts[0]} {value} is not supported: {option.metavar}.", context)

    return refuse_others


def _unsupported(*names: str, reason: str, but: tuple[str, ...] = ()) -> Any:
    return click.option(*names, metavar=reason, callback=_only(*but), expose_value=False, hidden=True)


@click.command("trec_eval", context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("qrels", type=FILE)
@click.argument("run", type=FILE)
@click.option("-q", "--query_eval_wanted", "by_topic", is_flag=True, help="Print each topic's rows too.")
@click.option("-n", "--nosummary", is_flag=True, help="Print no summary.")
@click.option("-c", "--complete_rel_info_wanted", "complete", is_flag=True, help="Average over every judged topic.")
@click.option(
    "-m",
    "--measure",
    "measures",
    metavar="NAME[.PARAMETERS]",
    multiple=True,
    help="A measure, or a group: official (the default), set or all_trec.",
)
@click.option(
    "-l",
    "--level_for_rel",
    "level",
    type=click.IntRange(-(2**31), 2**31),
    metavar="N",
    default=1,
    help="The lowest relevant grade.",
)
@click.option("-M", "--Max_retrieved_per_topic", "depth", type=COUNT, metavar="N", help="Keep each topic's top N.")
@click.option("-J", "--Judged_docs_only", "judged_only", is_flag=True, help="Drop unjudged documents, after -M.")
@click.option(
    "-N", "--Number_docs_in_coll", "collection_size", type=COUNT, metavar="N", default=0, help="The collection's size."
)
@click.option(
    "--compat",
    type=click.Choice(["9", "10"]),
    default="10",
    show_default=True,
    help="9 gives the numbers of trec_eval 9 and pytrec_eval.",
)
@_unsupported("-R", "--Rel_info_format", but=("qrels",), reason="preference and judgment-group qrels cannot be read")
@_unsupported("-T", "--Results_format", but=("trec_results",), reason="the only format of results is trec_results")
@_unsupported("-Z", "--Zscore", reason="there are no Z-scores")
@_unsupported("-D", "--Debug_level", but=("0",), reason="there is no debugging output")
@encoding_option
@click.version_option(None, "-v", "--version", package_name="runpool", message="trec_eval 10.0 by runpool %(version)s")
def command(qrels: str, run: str, nosummary: bool, compat: str, encoding: str | None, **flags: Any) -> None:
    """Stand in for trec_eval 10.0: its flags and its output.

    A file named - is standard input.
    """
    trec_eval = TrecEval(Flags(summary=not nosummary, version=int(compat), **flags))
    with progress("Scoring") as bar:
        judgments, results = open_sources([qrels, run], encoding, bar)
        text, warnings = trec_eval.report(read_qrels(judgments), read_run(results, ranked=trec_eval.ranked))
    report(warnings)
    print_text(text)
