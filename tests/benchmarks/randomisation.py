"""Randomisation tests for all pairs of 100 runs on 50 topics with 10,000 draws, beside ranx.

    uv run --group benchmark python -m tests.benchmarks.randomisation [--whole] [--large]

ranx is timed after its compiler has run, and once for each pair, though its own `compare` tests each pair twice. It
takes the same time for any pair, so it is timed on a sample and scaled unless --whole is given. --large adds our own
times for tracks of 1,000 runs and of 7,000 topics.
"""

import argparse
import statistics
import time
from functools import partial
from itertools import combinations

import numpy as np

from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import compare_runs
from evaluation.trust import intervals, stability

DRAWS = 10_000
SAMPLE = 500


def track(runs, topics):
    rng = np.random.default_rng(1)
    expected = np.outer(rng.uniform(0.6, 1, runs), rng.beta(1.5, 3, topics))
    values = rng.beta(0.1 + 5 * expected, 0.1 + 5 * (1 - expected))
    return ScoreMatrix([f"run{n}" for n in range(runs)], [str(n) for n in range(topics)], values)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def beside_ranx(whole):
    from ranx.statistical_tests import fisher_randomization_test

    matrix = track(100, 50)
    pairs = np.array(list(combinations(matrix.values, 2)))
    chosen = np.arange(len(pairs)) if whole else np.random.default_rng(1).choice(len(pairs), SAMPLE, replace=False)
    ours = partial(compare_runs, matrix, "randomisation", draws=DRAWS)
    our_p = ours().pairs["p"].to_numpy()
    fisher_randomization_test(*pairs[0], DRAWS, 0.05, 42)

    our_seconds = statistics.median(timed(ours)[0] for _ in range(9))
    seconds, their_p = timed(lambda: [fisher_randomization_test(a, b, DRAWS, 0.05, 42)[0] for a, b in pairs[chosen]])
    seconds *= len(pairs) / len(chosen)
    if (gap := np.abs(our_p[chosen] - their_p).max()) > 0.035:  # five standard errors of the difference
        raise SystemExit(f"A p-value differs from ranx's by {gap:.3f}.")
    print("| Job | Runpool | ranx | Ratio | Target |\n|---|--:|--:|--:|--:|")
    job = f"{len(pairs):,} pairs" + ("" if whole else f" (ranx scaled from {SAMPLE})")
    print(f"| {job} | {our_seconds:.3f} s | {seconds:.1f} s | {seconds / our_seconds:.0f}× | 200× |")


def large():
    jobs = {test: partial(compare_runs, test=test) for test in ("t", "randomisation", "tukey")}
    jobs |= {"intervals": intervals, "stability": stability}
    print(f"\n| Runs | Topics | {' | '.join(jobs)} |\n|{'--:|' * (len(jobs) + 2)}")
    for size in ((100, 50), (1000, 50), (100, 7000), (1000, 7000)):
        matrix = track(*size)
        cells = [f"{timed(partial(job, matrix))[0]:.1f} s" for job in jobs.values()]
        print(f"| {size[0]:,} | {size[1]:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    beside_ranx(options.whole)
    if options.large:
        large()
