"""Campaigns' own files. The counts are taken here by other means than the readers'."""

import csv
import gzip
import re

import pytest

from evaluation.formats.documents import read_documents
from evaluation.formats.topics import read_topics, write_topics
from evaluation.problems import InputError

OTHER_TOPICS = [
    "dl19/topics.tsv",
    "llmjudge/queries.tsv",
    "robust03/topics.txt",
    "vaswani/query-text.trec",
    "web2013/topics.web.201-250.txt",
    "xquad-ru/queries.jsonl",
]
OTHER_DOCUMENTS = ["dl19/passages.tsv", "vaswani/doc-text.trec", "xquad-ru/corpus.jsonl"]


def counted(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if path.suffix == ".csv":
        return len(list(csv.DictReader(data.decode().splitlines(keepends=True))))
    if data.startswith(b"<"):
        return len(re.findall(rb"<num>|<qid>|<topic number|<DOC[ >]|<doc>", data))
    return len(data.strip().split(b"\n"))


def test_every_file_of_topics_loads_whole_and_survives_conversion(real_data, tmp_path):
    paths = [*(real_data / "formats/topics").iterdir(), *(real_data / name for name in OTHER_TOPICS)]
    assert len(paths) >= 20
    for path in paths:
        topics = read_topics(path)
        assert (len(topics), topics.warnings) == (counted(path), ()), path
        assert all(topic.title and not topic.narrative.startswith("Narrative") for topic in topics), path
        for format in ("tsv", "jsonl"):
            (tmp_path / "out").write_text("".join(write_topics(topics, format)), encoding="utf-8")
            assert read_topics(tmp_path / "out").topics == topics.topics, (path, format)


@pytest.mark.parametrize(
    ("name", "id", "title", "described", "extra"),
    [
        ("topics.adhoc.51-100.txt", "51", "Airbus Subsidies", True, {"head", "dom", "smry", "con"}),
        ("topics.core18.txt", "321", "Women in Parliaments", True, set()),
        ("topics.covid-round5.xml", "1", "coronavirus origin", True, set()),
        ("topics.www2.english.txt", "0001", "Halloween picture", True, set()),
        ("topics.microblog2011.txt", "MB001", "BBC World Service staff cuts", False, {"querytime", "querytweettime"}),
    ],
)
def test_fields_land_in_their_places(real_data, name, id, title, described, extra):
    first = read_topics(real_data / "formats/topics" / name).topics[0]
    assert (first.id, first.title, bool(first.description), set(first.extra)) == (id, title, described, extra)


def test_every_collection_loads_whole(real_data):
    paths = [*(real_data / "formats/docs").iterdir(), *(real_data / name for name in OTHER_DOCUMENTS)]
    assert len(paths) >= 12
    for path in paths:
        if path.name != "anserini-toy-trecweb.sgml":
            documents = read_documents(path)
            read = list(documents)
            assert len({document.id for document in read}) == len(read) == counted(path), path
            assert documents.warnings == (), path
            assert sum(bool(document.text or document.title) for document in read) > 0.99 * len(read), path


def test_passages_are_read_to_the_letter(real_data):
    path = real_data / "dl19/passages.tsv"
    lines = [line.split("\t") for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]
    assert [(it.id, it.text) for it in read_documents(path)] == [(id, text.strip()) for id, text in lines]


def test_a_document_with_no_id_is_refused_by_line_or_skipped(real_data):
    path = real_data / "formats/docs/anserini-toy-trecweb.sgml"
    with pytest.raises(InputError, match="line 10: This document has no id"):
        list(read_documents(path))
    assert [document.id for document in read_documents(path, skip_bad=True)] == ["WEB-0001", "WEB-0003"]
