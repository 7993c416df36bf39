"""The commands that need no site of the benchmark's: those that read plain files, and the demo."""

from tests.benchmarks.scale import launching, offered
from tests.benchmarks.scale.samples import DIFFERENT_RUNS, SHALLOW, samples_for

LINKS = f"The runs are links to {DIFFERENT_RUNS} files."
FEWER = f"A tenth of the track's runs, to save time. {LINKS}"
SHORT = f"Every run, each of depth {SHALLOW}."
PAIRS = f"{SHORT} The input counted is the pairs of runs."


def _many(verb, *options):
    return lambda it: [*verb.split(), it.shallow_qrels, *it.shallow_runs, *options]


def _pool(*options):
    return lambda it: ["pool", *it.runs(it.trec.runs // 10), *options]


def _plot(kind):
    return lambda it: [*_many(f"plot {kind}")(it), "-o", it.folder / "plot.pdf"]


CASES = {
    "runpool eval: the trec runs": (
        lambda it: ["eval", it.qrels(), *it.runs(it.trec.runs // 2)],
        f"Half of them. {LINKS}",
    ),
    "runpool eval: by topic": (_many("eval", "-q"), SHORT),
    "runpool eval: a romip run": (lambda it: ["eval", it.romip_qrels, it.romip_run("trec")], ""),
    "runpool eval: a board run": (lambda it: ["eval", it.board_qrels, it.run(it.board)], ""),
    "runpool trec_eval: a board run, by topic": (lambda it: ["trec_eval", "-q", it.board_qrels, it.run(it.board)], ""),
    "runpool check: a romip run": (lambda it: ["check", it.romip_run("trec"), "--topics", it.topics(it.romip)], ""),
    "runpool check: a romip run in XML": (lambda it: ["check", it.romip_run("xml")], ""),
    "runpool pool: depth 100": (_pool("--depth", 100), FEWER),
    "runpool pool: strata, with sources": (
        lambda it: ["pool", *it.shallow_runs[::4], "--strata", f"5:1,{SHALLOW}:0.2", "--format", "tsv"],
        f"A quarter of the runs, each of depth {SHALLOW}.",
    ),
    "runpool compare: all pairs": (_many("compare"), PAIRS),
    "runpool plot: means": (_plot("means"), SHORT),
    "runpool convert run: a romip run from XML": (lambda it: ["convert", "run", it.romip_run("xml")], ""),
    "runpool convert qrels": (lambda it: ["convert", "qrels", it.qrels(), "--to", "jsonl"], ""),
    "runpool convert topics": (lambda it: ["convert", "topics", it.topics(it.romip)], ""),
    "runpool topics": (lambda it: ["topics", it.topics(it.romip)], ""),
    "runpool measures": (lambda it: ["measures"], ""),
}
DEMO = {"runpool serve --demo: the first start": 15, "runpool serve --demo: a later start": 3}


def measure(bench):
    with samples_for(bench) as samples:
        for name, (arguments, note) in CASES.items():
            if bench.wants(name):
                pairs = samples.trec.runs**2 if note == PAIRS else None
                with bench.row("command", name, note=note, input_size=pairs) as row:
                    launching.run(row, *arguments(samples))
        for name, most_seconds in DEMO.items() if any(map(bench.wants, DEMO)) else ():
            demo = ["serve", "--demo", "--port", 0]
            with (
                bench.row("command", name, most_seconds=most_seconds, note="The same on both sizes.") as row,
                launching.started(row, launching.is_serving, *demo, RUNPOOL_DATA=str(samples.folder / "demo")),
            ):
                pass
    offered.report_untimed(bench, "command", offered.untimed_commands())
