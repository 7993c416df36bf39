"""What the commands and functions are given: files in a scratch folder, each made when it is first asked for."""

import gzip
import io
import json
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from tests.benchmarks.scale import inputs

DIFFERENT_RUNS = 25
SHALLOW = 20
FORMATS = ("trec", "gzip", "xml", "csv", "json", "jsonl")


class Samples:
    def __init__(self, bench, folder):
        self.folder, self.trec, self.romip, self.board = Path(folder), *bench.shapes.tracks

    def file(self, name, make):
        if not (path := self.folder / name).exists():
            path.write_bytes(make())
        return path

    @cached_property
    def documents(self):
        """A fifth of the collection."""
        fifth = replace(self.trec, documents=self.trec.documents // 5)
        return self.file("documents.jsonl", lambda: inputs.documents(fifth))

    def topics(self, shape):
        return self.file(f"{shape.slug}-topics.jsonl", lambda: inputs.topics(shape))

    def run(self, shape, number=0):
        return self.file(f"{shape.slug}-{shape.depth}-{number}.txt", lambda: inputs.run(shape, number))

    def runs(self, count):
        """TREC-like runs. They are links to a few, as a thousand would take 11 GB."""
        (folder := self.folder / f"runs-{count}").mkdir(exist_ok=True)
        for number in range(count):
            if not (link := folder / f"run{number}.txt").exists():
                link.symlink_to(self.run(self.trec, number % DIFFERENT_RUNS))
        return [folder / f"run{number}.txt" for number in range(count)]

    @cached_property
    def shallow(self):
        return replace(self.trec, depth=SHALLOW)

    @cached_property
    def shallow_runs(self):
        """All different, for work whose cost lies in the number of runs."""
        return [self.run(self.shallow, number) for number in range(self.trec.runs)]

    @cached_property
    def shallow_qrels(self):
        pool = pl.concat(frame_of(run) for run in self.shallow_runs[:50])[["topic", "document"]]
        labels = inputs.graded(self.shallow, pool.unique(maintain_order=True), 0)
        return self.file("shallow-qrels.txt", lambda: inputs.qrels(labels))

    @cached_property
    def pairs(self):
        """As many as the TREC-like track has judgments."""
        pool = pl.concat(frame_of(self.run(self.trec, 5 * team)) for team in range(2 + self.trec.judgments // 50_000))
        pool = pool.sort("rank", maintain_order=True)[["topic", "document"]].unique(maintain_order=True)
        return pool.head(self.trec.judgments).sort("topic", "document")

    @cached_property
    def judgments(self):
        """Half of the pairs, each judged twice."""
        half = self.pairs.gather_every(2)
        assessor = (pl.col("topic").cast(pl.Int64) + pl.col("judge")) % self.trec.assessors
        both = pl.concat(inputs.graded(self.trec, half, judge).with_columns(judge=judge) for judge in (0, 1))
        return both.select("topic", "document", "grade", assessor=pl.format("assessor{}", assessor))

    def qrels(self, judge=0):
        return self.file(f"qrels-{judge}.txt", lambda: inputs.qrels(inputs.graded(self.trec, self.pairs, judge)))

    @cached_property
    def romip_qrels(self):
        """For 50 of the topics."""
        pairs = frame_of(self.run(self.romip)).head(50 * self.romip.depth)[["topic", "document"]]
        return self.file("romip-qrels.txt", lambda: inputs.qrels(inputs.graded(self.romip, pairs, 0)))

    @cached_property
    def board_qrels(self):
        return self.file("board-qrels.txt", lambda: inputs.sparse_qrels(self.board))

    def romip_run(self, format):
        """The same run in one of `FORMATS`."""
        plain = self.run(self.romip)
        return plain if format == "trec" else self.file(f"romip.{format}", lambda: _converted(plain, format))


@contextmanager
def samples_for(bench):
    with tempfile.TemporaryDirectory(prefix="runpool-") as folder:
        yield Samples(bench, folder)


def frame_of(run):
    columns = dict.fromkeys(["topic", "iteration", "document"], pl.String)
    columns |= {"rank": pl.Int32, "score": pl.Float64, "tag": pl.String}
    return pl.read_csv(run, has_header=False, separator=" ", schema=columns).drop("iteration", "tag")


def nested(frame, value):
    topics = frame.group_by("topic", maintain_order=True).agg("document", value)
    return {topic: dict(zip(documents, values, strict=True)) for topic, documents, values in topics.iter_rows()}


def _converted(plain, format):
    if format == "gzip":
        return gzip.compress(plain.read_bytes(), 1)
    frame = frame_of(plain)
    if format == "json":
        return json.dumps(nested(frame, "score")).encode()
    if format == "xml":
        ids = pl.format("  <docID>{}</docID>\n", "document").str.join()
        lists = frame.group_by("topic", maintain_order=True).agg(ids)
        text = "".join(f'<doclist taskID="{topic}">\n{body}</doclist>\n' for topic, body in lists.iter_rows())
        start = '<?xml version="1.0" encoding="windows-1251"?>\n<taskresult>\n<run systemID="a" runID="run0"/>\n'
        return f"{start}{text}</taskresult>\n".encode()
    (frame.write_csv if format == "csv" else frame.write_ndjson)(written := io.BytesIO())
    return written.getvalue()
