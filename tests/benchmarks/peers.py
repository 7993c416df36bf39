"""The scoring benchmark's work as a user of each Python peer would write it: `peers.py PEER QRELS RUN...`.

Each prints a line for each run, with its means in the benchmark's order of measures.
"""

import sys
import time
from pathlib import Path

OURS = ["AP", "Bpref", "RR", "P@10", "R@1000", "nDCG@10"]


def pytrec_eval(qrels, runs):
    import pytrec_eval

    with Path(qrels).open() as file:
        judgments = pytrec_eval.parse_qrel(file)
    evaluator = pytrec_eval.RelevanceEvaluator(
        judgments, {"map", "bpref", "recip_rank", "P.10", "recall.1000", "ndcg_cut.10"}
    )
    for run in runs:
        with Path(run).open() as file:
            topics = evaluator.evaluate(pytrec_eval.parse_run(file)).values()
        names = ("map", "bpref", "recip_rank", "P_10", "recall_1000", "ndcg_cut_10")
        yield [sum(topic[name] for topic in topics) / len(topics) for name in names]


def ir_measures(qrels, runs):
    import ir_measures
    from ir_measures import AP, RR, Bpref, P, R, nDCG

    measures = [AP, Bpref, RR, P @ 10, R @ 1000, nDCG @ 10]
    evaluator = ir_measures.evaluator(measures, ir_measures.read_trec_qrels(qrels))
    for run in runs:
        means = evaluator.calc_aggregate(ir_measures.read_trec_run(run))
        yield [means[measure] for measure in measures]


def ranx(qrels, runs):
    import ranx

    judgments = ranx.Qrels.from_file(qrels, kind="trec")
    measures = ["map", "bpref", "mrr", "precision@10", "recall@1000", "ndcg@10"]
    for run in runs:
        means = ranx.evaluate(judgments, ranx.Run.from_file(run, kind="trec"), measures)
        yield [means[measure] for measure in measures]


def stored(qrels, runs):
    """Ours, as a worker rescores stored copies after the qrels change. It ends with its time, start-up aside."""
    from evaluation import Qrels, Scorer
    from evaluation.parallel import in_order

    started = time.perf_counter()
    scorer = Scorer(Qrels.read_parquet(qrels), OURS)
    for scores in in_order(scorer.score_parquet, runs):
        yield scores.means.values()
    yield [f"seconds={time.perf_counter() - started}"]


def campaigns(qrels, runs):
    """Ours, for two campaigns: `QRELS RUN... and QRELS RUN...`."""
    from evaluation import Evaluator

    split = runs.index("and")
    for judgments, *files in ([qrels, *runs[:split]], runs[split + 1 :]):
        yield from Evaluator(judgments, OURS).evaluate(files).means.drop("run").rows()


if __name__ == "__main__":
    work = {each.__name__: each for each in (pytrec_eval, ir_measures, ranx, stored, campaigns)}[sys.argv[1]]
    for means in work(sys.argv[2], sys.argv[3:]):
        print(*means)
