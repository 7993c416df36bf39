"""What each pooling method finds for its budget, with NIST's qrels as the assessor.

    RUNPOOL_TEST_DATA=... uv run python -m tests.benchmarks.pooling_methods

The figures are counts, and the same on any machine. A pair that NIST did not judge counts as not relevant.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl

from evaluation.correlation import kendall_tau
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.merging import PAIR
from evaluation.pooling import adaptive_topics, budget_pool, depth_pool, sampled_qrels, stratified_pool
from evaluation.qrels import Qrels
from evaluation.scoring import Scorer

CAMPAIGNS = {"robust03": 1, "dl19": 2}  # the lowest relevant grade
DEPTHS = (10, 20, 50)
FIRST_DEPTH = 5
TARGETS = {("robust03", 20): 0.30, ("robust03", 50): 0.40}


class Simulation:
    def __init__(self, folder, relevant_from):
        self.relevant_from = relevant_from
        self.qrels = read_qrels(folder / "qrels.txt")
        self.runs = [(file.name, read_run(file).only(self.qrels.topics)) for file in sorted(folder.glob("runs/*"))]
        self.adaptive_order = self._judge_adaptively()

    def _judge_adaptively(self):
        """Every pair in the order that it is asked for. `turn` is 0 for the first pool, then the topic's judgments."""
        relevant = set(self.qrels.frame.filter(pl.col("grade") >= self.relevant_from).select(PAIR).rows())
        first = depth_pool(self.runs, FIRST_DEPTH)
        rows = [(*pair, 0) for pair in first.select(PAIR).rows()]
        for topic, table in adaptive_topics(self.runs).items():
            judged = {document: (topic, document) in relevant for document in first.filter(topic=topic)["document"]}
            while offered := table.next_documents(judged):
                judged[offered[0]] = (topic, offered[0]) in relevant
                rows.append((topic, offered[0], len(judged)))
        return pl.DataFrame(rows, schema=[*PAIR, "turn"], orient="row")

    def graded(self, pool):
        return pool.join(self.qrels.frame, on=PAIR, how="left")

    def found(self, pool):
        return (self.graded(pool)["grade"] >= self.relevant_from).sum()

    def adaptive(self, per_topic):
        return self.adaptive_order.filter(pl.col("turn") <= per_topic)

    def adaptive_saving(self, depth):
        """The least budget for each topic that finds as much as this depth, its judgments, and the share saved."""
        pool = depth_pool(self.runs, depth)
        turns = self.graded(self.adaptive_order).filter(pl.col("grade") >= self.relevant_from)["turn"].sort()
        per_topic = turns[self.found(pool) - 1]
        judgments = self.adaptive(per_topic).height
        return per_topic, judgments, 1 - judgments / pool.height

    def pools(self, depth):
        """Each method's pool, with as many judgments as this depth takes or a few less."""
        by_depth = depth_pool(self.runs, depth)
        size = by_depth.height
        first, whole = depth_pool(self.runs, FIRST_DEPTH).height, depth_pool(self.runs, 100).height
        rate = (size - first - len(self.qrels.topics)) / (whole - first)  # each topic's quota is rounded up
        return {
            f"depth {depth}": by_depth,
            "budget": budget_pool(self.runs, size // len(self.qrels.topics)),
            "stratified": stratified_pool(self.runs, [(FIRST_DEPTH, 1), (100, rate)]),
            "adaptive": self.adaptive(self.adaptive_order["turn"].sort()[size] - 1),
        }

    def scores(self, qrels, measure="AP"):
        scorer = Scorer(qrels, [measure], relevant_from=self.relevant_from)
        return np.array([scorer.score(run).means[measure] for _, run in self.runs])


def main():
    folder, savings = Path(os.environ["RUNPOOL_TEST_DATA"]), []
    print("| Campaign | Method | Judgments | Relevant found | Not judged by NIST | Kendall's tau |")
    print("|---|---|--:|--:|--:|--:|")
    for name, relevant_from in CAMPAIGNS.items():
        campaign = Simulation(folder / name, relevant_from)
        truth = campaign.scores(campaign.qrels)
        print(
            f"| {name} | NIST's qrels | {len(campaign.qrels):,} | {campaign.found(campaign.qrels.frame[PAIR]):,} | | |"
        )
        for depth in DEPTHS:
            for method, pool in campaign.pools(depth).items():
                asked = pool.filter("sampled") if method == "stratified" else pool
                graded = campaign.graded(asked)
                grades = graded.select(*PAIR, pl.col("grade").fill_null(0))
                if method == "stratified":
                    scores = campaign.scores(Qrels.from_frame(sampled_qrels(pool, grades)), "xinfAP")
                else:
                    scores = campaign.scores(Qrels.from_frame(grades))
                print(
                    f"| {name} | {method} | {asked.height:,} | {campaign.found(asked):,} "
                    f"| {graded['grade'].is_null().mean():.1%} | {kendall_tau(truth, scores):.3f} |"
                )
        savings += [(name, depth, *campaign.adaptive_saving(depth)) for depth in DEPTHS[1:]]
    print("\n| Campaign | To find as much as | Budget for a topic | Judgments | Saving | Target |")
    print("|---|---|--:|--:|--:|--:|")
    for name, depth, per_topic, judgments, saving in savings:
        target = f"{TARGETS[name, depth]:.0%}" if (name, depth) in TARGETS else ""
        print(f"| {name} | depth {depth} | {per_topic} | {judgments:,} | {saving:.1%} | {target} |")


if __name__ == "__main__":
    main()
