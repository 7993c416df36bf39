"""Building a site stage by stage. A kept site carries on from the last stage that it finished."""

import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.scale.bench import Row, read_rows

STAGES = (
    "people",
    "topics",
    "documents",
    "runs trec",
    "runs romip",
    "runs board",
    "pool trec",
    "judge trec",
    "freeze trec",
    "pool romip",
    "judge romip",
    "freeze romip",
    "publish romip",
    "publish board",
    "publish trec",
    "preview trec",
    "model trec",
    "correct romip",
    "chores",
    "loose_ends",
    "archive",
)


def build(bench, until=STAGES[-1]):
    """The jobs are timed on the way, and their rows stay with the site. A stage that fails does not stop the next."""
    notes = Path(bench.folder) / "benchmark"
    notes.mkdir(parents=True, exist_ok=True)
    for stage in STAGES[: STAGES.index(until) + 1]:
        done, unfinished = notes / f"{stage}.jsonl", notes / "unfinished.jsonl"
        if not done.exists():
            unfinished.write_text("")
            began = time.perf_counter()
            if replace(bench, rows_file=str(unfinished)).spawn("stages", "take", *stage.split()).wait():
                faults = [row.error for row in read_rows(unfinished) if row.error]
                bench.record(
                    Row("job", f"Building the site: {stage}", error="".join(faults[:1]) or "The stage failed.")
                )
                continue
            bench.say(f"Building: {stage} took {time.perf_counter() - began:.0f} s")
            unfinished.rename(done)


def job_rows(bench):
    return [row for stage in STAGES for row in read_rows(Path(bench.folder) / "benchmark" / f"{stage}.jsonl")]
