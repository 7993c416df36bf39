"""Scoring from files, beside trec_eval, pytrec_eval, ir_measures and ranx.

    uv run --group benchmark python -m tests.benchmarks.scoring [PART...]

It needs `trec_eval` on PATH (conda-forge has it), and RUNPOOL_TEST_DATA for the real campaigns. Unless a row says
otherwise, a figure is for whole processes, start-up and all checks included. Short ones are medians of several repeats.
Any answer that differs from ours stops the benchmark.
"""

import argparse
import gzip
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks.peers import OURS
from tests.benchmarks.synthetic import Campaign

TREC_EVAL = ["map", "bpref", "recip_rank", "P.10", "recall.1000", "ndcg_cut.10"]
RUNPOOL = Path(sys.executable).with_name("runpool")
PEERS = Path(__file__).with_name("peers.py")
# Four printed decimals, and the 32-bit scores of trec_eval 9, which tie a few documents that differ in 64 bits.
TOLERANCE = 2e-4
FORMS = {
    "tabs": {"separator": "\t"},
    "CRLF": {"line_end": "\r\n"},
    "nearly every result tied": {"decimals": 1},
    "ids of 44 bytes": {"long_ids": True},
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    means: list


def execute(commands, parse, at_once=1):
    def one(command):
        with tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
            with process.stdout:
                output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                sys.exit(f"{command[:3]} failed:\n{errors.read()}")
        return output, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    started = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        results = list(pool.map(one, commands))
    seconds = time.perf_counter() - started
    return Timing(seconds, max(size for _, size in results), [mean for text, _ in results for mean in parse(text)])


def last_column(text, skip=0):
    return [float(line.split("\t")[-1]) for line in text.splitlines()[skip:]]


def ours(*campaigns):
    flags = ["--format", "tsv", "-m", " ".join(OURS)]
    commands = [[RUNPOOL, "eval", *flags, qrels, *runs] for qrels, runs in campaigns]
    return lambda: execute(commands, lambda text: last_column(text, skip=1))


def trec_eval(*campaigns, at_once=1):
    flags = [f"-m{name}" for name in TREC_EVAL]
    commands = [["trec_eval", "-c", *flags, qrels, run] for qrels, runs in campaigns for run in runs]
    return lambda: execute(commands, last_column, at_once)


def script(name, qrels, runs):
    return lambda: execute([[sys.executable, PEERS, name, qrels, *runs]], lambda text: map(float, text.split()))


def stored(qrels, runs, start_up):
    def work():
        timing = execute([[sys.executable, PEERS, "stored", qrels, *runs]], str.split)
        *means, inside = timing.means
        seconds = timing.seconds if start_up else float(inside.removeprefix("seconds="))
        return Timing(seconds, timing.megabytes, list(map(float, means)))

    return work


def measure(work, repeats, agreeing_with=None):
    timings = [work() for _ in range(repeats)]
    if agreeing_with:
        gap = max(abs(a - b) for a, b in zip(timings[0].means, agreeing_with.means, strict=True))
        if not gap <= TOLERANCE:
            sys.exit(f"The answers differ by {gap}.")
    return Timing(
        statistics.median(each.seconds for each in timings), max(each.megabytes for each in timings), timings[0].means
    )


def write_files(folder, campaign, runs, long_ids=False, decimals=6, **form):
    folder.mkdir()
    campaign = replace(campaign, long_ids=long_ids)
    return campaign.write_qrels(folder / "qrels.txt", **form), [
        campaign.write_run(folder / f"{number}.txt", number, decimals=decimals, **form) for number in range(runs)
    ]


def write_copies(qrels, runs):
    from evaluation import read_qrels, read_run

    read_qrels(qrels).write_parquet(qrels.with_suffix(".parquet"))
    for run in runs:
        read_run(run).write_parquet(run.with_suffix(".parquet"))
    return qrels.with_suffix(".parquet"), [run.with_suffix(".parquet") for run in runs]


def apart(function, *args, **kwargs):
    """In a process of its own: a child's peak memory is reported as no less than its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args, **kwargs).result()


def row(work, mine, peer, theirs, ratio, target="", met=None):
    verdict = "" if met is None else "met" if met else "**missed**"
    print(f"| {work} | {mine} | {peer} | {theirs} | {ratio} | {target} | {verdict} |", flush=True)


def faster(work, mine, peer, theirs, target=None):
    ratio = theirs.seconds / mine.seconds
    goal = (f"{target}×", ratio >= target) if target else ()
    row(work, f"{mine.seconds:.2f} s", peer, f"{theirs.seconds:.2f} s", f"{ratio:.1f}× faster", *goal)


def at_most(work, mine, peer, theirs, limit, unit="s"):
    digits = 2 if unit == "s" else 0
    ratio = mine / theirs
    figures = f"{mine:.{digits}f} {unit}", peer, f"{theirs:.{digits}f} {unit}"
    row(work, *figures, f"{ratio:.2f} of it", f"at most {limit}", ratio <= limit)


def many(folder, repeats):
    qrels, runs = files = apart(write_files, folder / "many", Campaign(), 40)
    work = "40 runs of 250 × 1,000, 250,000 judgments"
    mine = measure(ours(files), repeats)
    loop = measure(trec_eval(files), 1, mine)
    faster(work, mine, "trec_eval in a loop", loop, 5)
    faster(work, mine, "trec_eval, two at a time", measure(trec_eval(files, at_once=2), 1, mine), 2)
    copies = apart(write_copies, *files)
    for start_up, where in ((False, "in a running worker"), (True, "in a new process")):
        rescored = measure(stored(*copies, start_up), repeats, mine)
        faster(f"The same from stored copies, {where}", rescored, "trec_eval in a loop", loop, 15)
    few = measure(ours((qrels, runs[:10])), repeats)
    at_most("Memory for the 40 runs", mine.megabytes, "ours for 10 of them", few.megabytes, 1.2, "MB")


def peers(folder, repeats):
    files = apart(write_files, folder / "peers", Campaign(), 10)
    warm_up = apart(write_files, folder / "warm", Campaign(topics=20, depth=20, judged=200), 1)
    mine = measure(ours(files), repeats)
    for peer in ("pytrec_eval", "ir_measures", "ranx"):
        if not importlib.util.find_spec(peer):
            print(f"{peer} is not installed, so it is left out.", file=sys.stderr)
            continue
        script(peer, *warm_up)()  # ranx compiles its code on first use, and keeps it.
        faster("10 runs of 250 × 1,000", mine, peer, measure(script(peer, *files), 1, mine), 2)


def real(folder, repeats):
    if "RUNPOOL_TEST_DATA" not in os.environ:
        print("RUNPOOL_TEST_DATA is not set, so the real campaigns are left out.", file=sys.stderr)
        return
    campaigns = []
    for name in ("dl19", "robust03"):
        source, runs = Path(os.environ["RUNPOOL_TEST_DATA"], name), []
        for packed in sorted(source.glob("runs/*.gz")):
            runs.append(folder / f"{name}-{packed.stem}")
            runs[-1].write_bytes(gzip.decompress(packed.read_bytes()))
        campaigns.append((source / "qrels.txt", runs))
    mine = measure(ours(*campaigns), repeats)
    loop = measure(trec_eval(*campaigns), min(repeats, 3), mine)
    faster("The 54 runs of DL19 and Robust03, a command for each", mine, "trec_eval in a loop", loop, 3)
    (first_qrels, first_runs), (second_qrels, second_runs) = campaigns
    program = script("campaigns", first_qrels, [*first_runs, "and", second_qrels, *second_runs])
    faster("The same in one Python program", measure(program, repeats, mine), "trec_eval in a loop", loop, 3)


def large(folder, repeats):
    files = apart(write_files, folder / "large", Campaign(topics=6980, judged=10), 1)
    mine = measure(ours(files), repeats)
    theirs = measure(trec_eval(files), min(repeats, 3), mine)
    faster("One run of 6,980 × 1,000", mine, "trec_eval", theirs, 4)
    at_most("Its memory", mine.megabytes, "trec_eval", theirs.megabytes, 1, "MB")
    tenth = measure(ours(apart(write_files, folder / "tenth", Campaign(topics=698, judged=10), 1)), repeats)
    at_most("Its time", mine.seconds, "ours for a tenth of the lines", tenth.seconds, 11)


def small(folder, repeats):
    files = apart(write_files, folder / "small", Campaign(topics=50), 1)
    imports = [[sys.executable, "-c", "import polars, numpy"]]
    # Turn about, as these are short enough for the machine's drift to matter.
    pairs = [(ours(files)(), execute(imports, str.split)) for _ in range(3 * repeats)]
    measure(trec_eval(files), 1, pairs[0][0])
    mine, theirs = (statistics.median(timing.seconds for timing in side) for side in zip(*pairs, strict=True))
    at_most("One run of 50 × 1,000", mine, "`import polars, numpy`", theirs, 1.5)


def forms(folder, repeats):
    for number, (name, form) in enumerate(FORMS.items()):
        files = apart(write_files, folder / f"form{number}", Campaign(), 40, **form)
        mine = measure(ours(files), min(repeats, 3))
        faster(f"The 40 runs with {name}", mine, "trec_eval in a loop", measure(trec_eval(files), 1, mine), 5)
        shutil.rmtree(files[0].parent)


def main():
    parts = {part.__name__: part for part in (many, forms, real, large, small, peers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not shutil.which("trec_eval"):
        parser.error("trec_eval is not on PATH")
    # An installed program has its bytecode, so this first run leaves it for the others.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        ours(apart(write_files, Path(folder, "warm"), Campaign(topics=2), 1))()
    version = subprocess.run(["trec_eval", "-v"], capture_output=True, text=True, check=False)
    print(f"{(version.stdout + version.stderr).strip()}; {os.cpu_count()} cores; measures: {', '.join(OURS)}\n")
    print("| Work | Runpool | Beside | Its figure | Ratio | Target | |\n|---|--:|---|--:|--:|---|---|")
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), options.repeats)


if __name__ == "__main__":
    main()
