"""Tidy stretches of tables, JSON and XML are read by polars. The result is that of reading them row by row."""

import errno
import gzip
import io
import json
import random

import pytest

from evaluation.formats import markup, pair_json, pair_tables, romip, tidy
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.formats.source import Source
from evaluation.problems import InputError
from tests.evaluation.formats.files import file, tarred, zipped

ODD_IDS = [
    "",
    " a",
    "a b",
    "ё",
    "#N/A",
    "#x",
    "1.2E+17",
    'a"b',
    "a,b",
    "a;b",
    "a&b",
    "a\\b",
    "x^",
    "d1",
    "\x01",
    "a\nb",
]
ODD_SCORES = ["", "x", "NaN", "1,5", " 2", "1e3", "-0.0", "7", "null", "1" * 30]
ODD_LINES = ["\n", "  \n", "# note\n", '"\n', "<!-- <docID>z</docID> -->\n", "one\n", "<docID/>\n"]


def table(separator, header, quote=""):
    def write(rows):
        lines = [separator.join([f"{quote}{t}{quote}", "Q0", f"{quote}{d}{quote}", r, s, "a"]) for t, d, r, s in rows]
        return [f"{line}\n" for line in [header.replace(" ", separator)] * bool(header) + lines]

    return write


def json_lines(rows):
    return [
        f'{{"qid": {t}, "note": "a, b", "docid": {json.dumps(d, ensure_ascii=False)}, "score": {s}}}\n'
        for t, d, _, s in rows
    ]


def by_topic(rows):
    return {topic: [row for row in rows if row[0] == topic] for topic, *_ in rows}.items()


def nested(rows):
    topics = [f'"{t}": {{{", ".join(f"{json.dumps(d)}: {s}" for _, d, _, s in its)}}},\n' for t, its in by_topic(rows)]
    return ["{\n", *topics, '"empty": {}}']


def xml(rows):
    lines = ["<taskresult>\n", '<run runID="a"/>\n']
    for topic, its in by_topic(rows):
        lines += [f'<r:docList taskID="{topic}">\n' if int(topic) % 2 else f"<doclist>\n<taskID>{topic}</taskID>"]
        lines += [*(f" <docID>{markup.escaped(document)}</docID>\n" for _, document, *_ in its), "</doclist>\n"]
    return [*lines, '<doclist taskID="empty"/></taskresult>']


HEADER = "qid iter docno rank score tag"
WRITERS = {
    "csv": table(",", HEADER),
    "quoted": table(",", HEADER, '"'),
    "semicolons": lambda rows: table(";", HEADER)([(*row[:3], row[3].replace(".", ",")) for row in rows]),
    "tsv": table("\t", HEADER),
    "columns": table(" ", HEADER),
    "no header": table(",", ""),
    "jsonl": json_lines,
    "nested": nested,
    "xml": xml,
}


def text(write, seed):
    """Seed 0 gives a sound file. The others have an odd id, score or line, or two."""
    chance = random.Random(seed)
    rows = [[str(at // 20), f"d{at % 20}", str(at % 20 + 1), f"{30 - at % 20}.25"] for at in range(240)]
    oddities = chance.choices(["id", "score", "line"], k=chance.randint(1, 2)) if seed else []
    for oddity in oddities:
        if oddity != "line":
            chance.choice(rows)[1 if oddity == "id" else 3] = chance.choice(ODD_IDS if oddity == "id" else ODD_SCORES)
    lines = write(rows)
    for _ in range(oddities.count("line")):
        lines.insert(chance.randrange(1, len(lines) + 1), chance.choice([*ODD_LINES, lines[0]]))
    return "".join(lines)


def outcome(read, content):
    try:
        found = read(file(content))
    except InputError as error:
        return sorted((each.code, each.lines, each.count) for each in error.problems)
    return found.frame.rows(), found.warnings, getattr(found, "topic_lines", None), getattr(found, "tag", None)


def row_by_row(monkeypatch, read, content):
    with monkeypatch.context() as patch:
        for module, name in ((pair_json, "_tidy_topics"), (romip, "_tidy_lists"), (tidy, "cells")):
            patch.setattr(module, name, lambda *_: None)
        patch.setattr(markup, "RARE_NAME", 100)
        return outcome(read, content)


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_run_reads_the_same_either_way(write, monkeypatch, seeds=8):
    for seed in range(seeds):
        content = text(write, seed)
        expected = row_by_row(monkeypatch, read_run, content)
        with monkeypatch.context() as patch:
            patch.setattr(tidy, "PIECE_BYTES", 2000)
            assert outcome(read_run, content) == expected, seed


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_sound_run_is_not_read_row_by_row(write, monkeypatch):
    for module, name in ((tidy, "as_frames"), (pair_json, "as_frames"), (pair_tables, "_rows")):
        monkeypatch.delattr(module, name)
    run = read_run(file(text(write, 0)))
    assert (len(run), run.warnings, run.ranking("11")["document"][19]) == (240, (), "d19")


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\nx^\t007\t2\n1\tb\t0\n",
        '{"1": {"007": 2, "b": 0.0}, "2": {"c": -1}}',
        '{"qid":1,"docid":7,"rel":2}\n{"qid":1,"docid":8,"rel":0}\n',
    ],
)
def test_qrels_read_the_same_either_way(content, monkeypatch):
    found = outcome(read_qrels, content)
    assert found == row_by_row(monkeypatch, read_qrels, content)
    assert found[0][0][2] == 2


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"run": data})])
def test_a_disk_that_fails_is_not_blamed_on_the_file(pack):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if self.tell() < len(stored) // 2 < self.tell() + size:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    chance = random.Random(0)
    stored = pack("".join(f"1 {chance.randbytes(20).hex()} {rank}\n" for rank in range(9999)).encode())
    with pytest.raises(OSError, match=r"Input/output error: 'run\.gz'"):
        read_run(Source(Failing(stored), "run.gz"))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_report_of_progress_that_fails_is_not_blamed_on_the_file(pack):
    def report(share):
        raise TimeoutError("The database is locked.")

    with pytest.raises(TimeoutError):
        read_run(Source(io.BytesIO(pack({"run": b"1 a 1\n"})), "run", on_progress=report))
