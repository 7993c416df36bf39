"""Campaigns' own files, against a reading of them with `str.split`."""

import gzip

from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from tests.evaluation.formats.files import refusal

QRELS = [
    "formats/qrels/*",
    "*/qrels.txt",
    "dl19/assessors/*",
    "llmjudge/nist.txt",
    "llmjudge/models/*",
    "trec_eval/test/qrels*",
    "vaswani/qrels",
    "web2013/qrels*",
    "xquad-ru/qrels/*",
]


def split(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [
        line.split() for line in data.decode().splitlines() if line.strip() and not line.startswith(("#", "query-id"))
    ]


def test_every_file_of_qrels_gives_its_judgments(real_data):
    paths = [path for pattern in QRELS for path in real_data.glob(pattern)]
    assert len(paths) >= 37
    for path in paths:
        lines = split(path)
        document, grade = (2, 3) if len(lines[0]) == 4 else (1, 2)
        expected = [(line[0], line[document], int(line[grade].removeprefix("L"))) for line in lines]
        qrels = read_qrels(path, subtopics="ndeval" in path.name)
        assert set(qrels.frame.select("topic", "document", "grade").rows()) == set(expected), path
        assert len(qrels) == len({tuple(line) for line in lines}), path


def test_every_run_has_all_its_lines(real_data):
    paths = [*real_data.glob("*/runs/*"), *real_data.glob("trec_eval/test/results*")]
    assert len(paths) >= 57
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert len(read_run(path)) == sum(line[:1] not in b"#" for line in data.splitlines()), path


def test_a_models_grades_outside_the_scale_are_refused_by_line(real_data):
    refused = 0
    for path in (real_data / "llmjudge/models").iterdir():
        if outside := [number for number, line in enumerate(split(path), 1) if line[3] not in ("0", "1", "2", "3")]:
            assert refusal(read_qrels, path, grades=range(4))["off-scale"].lines == tuple(outside)
            refused += 1
    assert refused == 2
