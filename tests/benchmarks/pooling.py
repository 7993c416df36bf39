"""A depth-100 pool of 100 runs of 250 topics and 1,000 documents, beside trectools.

    uv run --group benchmark python -m tests.benchmarks.pooling [--whole]

trectools' time grows in step with the runs, so it is timed on a tenth of them and scaled unless --whole is given. Its
import is not timed; ours is, in the row for files. Pools that differ stop the benchmark.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from evaluation.formats.runs import read_run
from evaluation.pooling import AdaptiveTopic, adaptive_topics, depth_pool
from tests.benchmarks.randomisation import timed
from tests.benchmarks.synthetic import Campaign

RUNS, DEPTH = 100, 100
RUNPOOL = Path(sys.executable).with_name("runpool")


def main(folder, share):
    from trectools import TrecPoolMaker, TrecRun

    # Nine decimals leave no ties, which trectools breaks the other way.
    files = [Campaign().write_run(folder / f"{number}.txt", number, decimals=9) for number in range(RUNS)]
    command = [RUNPOOL, "pool", *files, "--depth", str(DEPTH)]
    from_files = statistics.median(
        timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))[0] for _ in range(3)
    )
    runs = [(file.stem, read_run(file)) for file in files]
    in_memory = statistics.median(timed(lambda: depth_pool(runs, DEPTH))[0] for _ in range(3))

    some = RUNS // share
    reading, their_runs = timed(lambda: [TrecRun(str(file)) for file in files[:some]])
    pooling, theirs = timed(lambda: TrecPoolMaker().make_pool(their_runs, "topX", topX=DEPTH).pool)
    ours = set(depth_pool(runs[:some], DEPTH).select("topic", "document").rows())
    if ours != {(topic, document) for topic, documents in theirs.items() for document in documents}:
        raise SystemExit("The pools differ.")

    peer = "trectools" + (f" (scaled from {some} runs)" if share > 1 else "")
    print(f"| Job | Runpool | {peer} | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for job, seconds, other in (("From files", from_files, reading + pooling), ("Runs in memory", in_memory, pooling)):
        print(f"| {job} | {seconds:.2f} s | {share * other:.1f} s | {share * other / seconds:.0f}× | 10× |")

    (table,) = adaptive_topics(runs, topics=runs[0][1].topics[:1]).values()
    stored, judged = table.to_bytes(), {document: n % 5 == 0 for n, document in enumerate(table.documents[:500])}
    step = statistics.median(
        timed(lambda: AdaptiveTopic.from_bytes(stored).next_documents(judged))[0] for _ in range(200)
    )
    print(f"\nAn adaptive choice after 500 judgments, from a stored {len(stored) // 1000} kB: {1000 * step:.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), 1 if options.whole else 10)
