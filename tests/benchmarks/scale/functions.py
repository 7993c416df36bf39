"""The public Python functions. A case is named for its function, and gives the arguments; only the call is timed."""

import gc
import io
import re
import warnings
from collections import deque
from functools import cached_property
from itertools import cycle, islice
from pkgutil import resolve_name

import numpy as np
import polars as pl

import evaluation
from evaluation import plots, pooling
from evaluation.tables import Column
from tests.benchmarks.scale import inputs, offered
from tests.benchmarks.scale.meter import metered
from tests.benchmarks.scale.samples import DIFFERENT_RUNS, FORMATS, frame_of, nested, samples_for

MEASURES = ["AP", "nDCG@10", "P@10", "R@1000", "RR", "Judged@10"]
CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
POOL_DEPTH = 20
DRAWS = 1000


class Given:
    """Inputs in memory."""

    def __init__(self, samples):
        self.files, self.count, self.random = samples, samples.trec.runs, np.random.default_rng(inputs.SEED)

    @cached_property
    def runs(self):
        """Five for each team. They are the same few again and again."""
        different = [evaluation.read_run(run) for run in self.files.runs(DIFFERENT_RUNS)]
        return [(f"team{number // 5}", run) for number, run in enumerate(islice(cycle(different), self.count))]

    @property
    def fifth(self):
        return self.runs[: self.count // 5]

    @cached_property
    def qrels(self):
        return evaluation.read_qrels(self.files.qrels())

    @cached_property
    def scorer(self):
        return evaluation.Scorer(self.qrels, MEASURES)

    @cached_property
    def scores(self):
        return evaluation.Evaluator(self.files.shallow_qrels, "AP").evaluate(self.files.shallow_runs).scores

    @cached_property
    def matrix(self):
        scores = {f"run{number}": each for number, each in enumerate(self.scores.values())}
        return evaluation.ScoreMatrix.of(scores, "AP")

    @cached_property
    def board(self):
        """Two runs' scores on the leaderboard's topics."""
        topics = list(map(str, range(self.files.board.topics)))
        return evaluation.ScoreMatrix(["a", "b"], topics, self.random.random((2, len(topics))), "RR")

    @cached_property
    def comparison(self):
        return evaluation.compare_runs(self.matrix, "t")

    @cached_property
    def strata(self):
        return pooling.stratified_pool(self.runs[: self.count // 10], [(10, 1), (100, 0.2)])

    @cached_property
    def adaptive(self):
        return pooling.adaptive_topics(self.runs, topics=["1"])["1"]

    def curves(self, points):
        return dict(zip(self.matrix.runs, -np.sort(-self.random.random((self.count, points))), strict=True))

    def topic_ids(self, prefix=""):
        return [f"{prefix}{number}" for number in range(self.files.romip.topics)]


def _stored(kind, value):
    value.write_parquet(file := io.BytesIO())
    return kind.read_parquet(io.BytesIO(file.getvalue()))


def _tiny(it):
    """As in a training loop: ten topics of ten results."""
    frame = frame_of(it.files.run(it.files.board)).filter(pl.col("rank") <= 10).head(100)
    return nested(frame.with_columns(grade=pl.col("rank") % 2), "grade"), nested(frame, "score"), "AP nDCG@10"


def _ranks(it):
    ranks = np.arange(1, it.count + 1)
    return it.matrix.runs, ranks, np.maximum(ranks - 20, 1), np.minimum(ranks + 20, it.count)


def _documents(it):
    return [it.files.documents]


def _named_collection(it):
    """ir_datasets reads it from a file here, and downloads nothing."""
    import ir_datasets

    text = pl.read_ndjson(_documents(it)[0]).write_csv(separator="\t", include_header=False)
    ir_datasets.registry.register("seeded", ir_datasets.create_dataset(it.files.file("documents.tsv", text.encode)))
    return ["seeded"]


def _exported(table_class, *arguments):
    table = table_class(*arguments)
    return table.to_csv(), table.to_json(), table.to_latex()


def _read_through(read, *arguments):
    return deque(read(*arguments), 0)


def _drawn(draw, *arguments):
    return plots.render(draw(*arguments))


PLOTS = {
    "eleven_point": lambda it: [it.curves(11)],
    "precision_at_cutoffs": lambda it: [it.curves(len(CUTOFFS)), CUTOFFS],
    "precision_recall": lambda it: [it.scorer.curve(it.runs[0][1], "1")],
    "pool_preview": lambda it: [pooling.pool_sizes(it.runs[:DIFFERENT_RUNS], 100)],
    "means_with_intervals": lambda it: [it.matrix.runs, *(it.matrix.scores + by for by in (0, -0.02, 0.02)), "AP"],
    "rank_stability": _ranks,
    "all_pairs": lambda it: [it.matrix.runs, it.matrix.scores, it.random.random((it.count, it.count))],
    "score_against_score": lambda it: [it.matrix.scores, it.matrix.values[:, 0], "AP", "P@10"],
    "box_plots": lambda it: [dict(zip(it.matrix.topics, it.matrix.values.T, strict=True)), "AP"],
    "difference_from_median": lambda it: [it.board.topics, *it.board.values, "RR"],
    "wins_and_losses": lambda it: [it.board.topics, *it.board.values, "a", "b", "RR"],
}

CASES = {
    "evaluate: the board's runs, from files": lambda it: [
        it.files.board_qrels,
        [it.files.run(it.files.board, number % 5) for number in range(it.files.board.runs)],
    ],
    "evaluate: 100 results in a dict": _tiny,
    "Evaluator": lambda it: [it.files.qrels()],
    "Evaluator.evaluate: the trec runs, in memory": lambda it: [
        evaluation.Evaluator(it.qrels),
        [run for _, run in it.fifth],
    ],
    "Scorer": lambda it: [it.qrels, MEASURES],
    "Scorer.score": lambda it: [it.scorer, it.runs[0][1]],
    "Scorer.curve": lambda it: [it.scorer, it.runs[0][1], "1"],
    "parse_measure": lambda it: ["nDCG@10"],
    **{
        f"read_run: a romip run as {format}": lambda it, format=format: [it.files.romip_run(format)]
        for format in FORMATS
    },
    "check_run: a romip run": lambda it: [it.files.romip_run("trec"), evaluation.RunRules(it.topic_ids(), 100)],
    "as_run: a board run in a dict": lambda it: [nested(frame_of(it.files.run(it.files.board)), "score")],
    "as_run: a romip run in a frame": lambda it: [frame_of(it.files.romip_run("trec"))],
    "as_qrels: a dict": lambda it: [nested(it.qrels.frame, "grade")],
    "read_qrels": lambda it: [it.files.qrels()],
    "Run: to Parquet and back": lambda it: [evaluation.read_run(it.files.romip_run("trec"))],
    "Qrels: to Parquet and back": lambda it: [it.qrels],
    "formats.qrels.read_judgments": lambda it: [it.files.file("judgments.csv", it.files.judgments.write_csv().encode)],
    "formats.topics.read_topics": lambda it: [it.files.topics(it.files.romip)],
    "formats.documents.read_documents": _documents,
    "formats.documents.read_named_collection": _named_collection,
    "ids.suggest_rewrite": lambda it: [it.topic_ids("MB"), it.topic_ids()],
    "pooling.depth_pool": lambda it: [it.runs, 100],
    "pooling.budget_pool": lambda it: [it.fifth, 100],
    "pooling.stratified_pool": lambda it: [it.runs, [(5, 1), (POOL_DEPTH, 0.2)]],
    "pooling.pool_sizes": lambda it: [it.runs, POOL_DEPTH],
    "pooling.adaptive_topics": lambda it: [it.runs, POOL_DEPTH],
    "pooling.AdaptiveTopic.next_documents": lambda it: [it.adaptive, dict.fromkeys(it.adaptive.documents[::3], True)],
    "pooling.sample_topics": lambda it: [it.topic_ids(), 50],
    "pooling.sampled_qrels": lambda it: [it.strata, it.qrels.frame],
    "merging.merge": lambda it: [it.files.judgments, "median"],
    "merging.disagreements": lambda it: [it.files.judgments],
    "agreement.agreement": lambda it: [it.files.judgments],
    "qrels_changes.compare_qrels": lambda it: [it.qrels, evaluation.read_qrels(it.files.qrels(judge=1))],
    "ScoreMatrix.of": lambda it: [it.scores, "AP"],
    **{
        f"compare_runs: all pairs, {test}": lambda it, test=test: [it.matrix, test]
        for test in ("t", "tukey", "randomisation")
    },
    "compare_two: the board's topics": lambda it: [it.board, "a", "b"],
    "trust.intervals": lambda it: [it.matrix],
    "trust.stability": lambda it: [it.matrix],
    "tables.ResultTable: as CSV, JSON and LaTeX": lambda it: [
        {"run": it.matrix.runs},
        [Column.tested(it.comparison, it.matrix.runs)],
    ],
    **{f"plots.{name}: drawn as SVG": arguments for name, arguments in PLOTS.items()},
    "plots.render: as PDF": lambda it: [plots.eleven_point(it.curves(11)), "pdf"],
}
USES = {
    "Run": _stored,
    "Qrels": _stored,
    "formats.documents.read_documents": _read_through,
    "formats.documents.read_named_collection": _read_through,
    "tables.ResultTable": _exported,
    "compare_runs": lambda compare, *arguments: compare(*arguments, draws=DRAWS),
    **{f"plots.{name}": _drawn for name in PLOTS},
}
"""For a function that is not simply called, as when its work is not done when it returns."""
NOTES = {
    r"Evaluator\.evaluate|budget_pool": "A fifth of the runs.",
    r"stratified_pool|pool_sizes|adaptive_topics": f"To depth {POOL_DEPTH}.",
    r"formats\.documents": "A fifth of the collection.",
    r"tukey|randomisation": f"{DRAWS:,} draws, which is a tenth of the usual number.",
    r"all.pairs": "The input counted is the pairs of runs.",
}


def function_of(name):
    return resolve_name(f"evaluation.{name.partition(':')[0]}")


def measure(bench):
    import scipy.special  # noqa: F401 (no row pays for an import)

    warnings.simplefilter("ignore", evaluation.InputWarning)
    with samples_for(bench) as samples:
        given = Given(samples)
        for name, arguments in CASES.items():
            if bench.wants(f"evaluation.{name}"):
                note = " ".join(note for names, note in NOTES.items() if re.search(names, name))
                pairs = given.count**2 if "pairs" in note else None
                with bench.row("function", f"evaluation.{name}", note=note, input_size=pairs) as row:
                    use = USES.get(name.partition(":")[0], lambda function, *arguments: function(*arguments))
                    _time(row, use, function_of(name), *arguments(given))
    offered.report_untimed(bench, "function", offered.untimed_functions())


def _time(row, use, *arguments):
    """A quick call is made twice, since the first also loads what it needs."""
    gc.collect()
    with metered(row):
        use(*arguments)
    if row.seconds < 0.2:
        row.seconds = row.cpu_seconds = None
        with metered(row):
            use(*arguments)
