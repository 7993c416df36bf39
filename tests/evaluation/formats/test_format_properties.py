"""Writing and then reading is the identity; any bytes give a result or our own error."""

import base64
import csv
import gzip
import io
import json
from xml.sax.saxutils import escape, quoteattr

import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from evaluation.formats.documents import Document, read_documents
from evaluation.formats.qrels import read_judgments, read_qrels, write_qrels
from evaluation.formats.runs import read_run, write_run
from evaluation.formats.topics import Topic, read_topics, write_topics
from evaluation.problems import InputError
from evaluation.qrels import Qrels
from evaluation.runs import Run
from tests.evaluation.formats.files import file, tarred, workbook, zipped

AWKWARD = [
    "<b>",
    "</top>",
    "&amp;",
    '"',
    '""',
    ",",
    ";",
    "Topic:",
    "Narrative",
    "<!--",
    "\\",
    "{",
    "id",
    "ё",
    "😀",
    "=1",
]
words = st.lists(st.sampled_from(AWKWARD) | st.text("ab1", min_size=1, max_size=3), min_size=1, max_size=4)
titles = words.map(" ".join) | words.map("".join)
# Markup treats a single line break as wrapping, so only paragraphs are the same in every format.
texts = st.lists(titles, max_size=2).map("\n\n".join)
ids = st.from_regex(r'[01aЖ]{1,2}([-_.:/#&<",;]{1,2}[0a])?', fullmatch=True)
extras = st.dictionaries(st.sampled_from(["answer", "subtopic 1", 'a "b" <c>', "con", "ответ"]), titles, max_size=2)
topic_lists = st.lists(
    st.builds(Topic, ids, titles) | st.builds(Topic, ids, titles, texts, texts, extras),
    min_size=1,
    max_size=4,
    unique_by=lambda topic: topic.id,
)
pairs = st.tuples(ids, ids)
results = st.dictionaries(pairs, st.floats(allow_nan=False), min_size=1, max_size=6)
judgments = st.dictionaries(pairs, st.integers(-2, 16), min_size=1, max_size=6)


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def by_topic(values):
    nested = {}
    for (topic, document), value in values.items():
        nested.setdefault(topic, {})[document] = value
    return nested


def rows(values):
    return [(*pair, value) for pair, value in values.items()]


def topic_rows(topics):
    names = sorted({name for topic in topics for name in topic.extra})
    body = [
        [it.id, it.title, it.description, it.narrative, *(it.extra.get(name, "") for name in names)] for it in topics
    ]
    return [["id", "title", "description", "narrative", *names], *body]


TOPIC_WRITERS = {
    **{
        format: lambda topics, format=format: "".join(write_topics(topics, format))
        for format in ("trec", "tsv", "jsonl")
    },
    "csv": lambda topics: table(topic_rows(topics)),
    "semicolons": lambda topics: table(topic_rows(topics), ";"),
    "excel-tabs": lambda topics: table(topic_rows(topics), "\t"),
    "xlsx": lambda topics: workbook(topic_rows(topics)),
}


@pytest.mark.parametrize("format", TOPIC_WRITERS)
@given(topic_lists)
def test_topics_come_back_as_written(format, topics):
    assert read_topics(file(TOPIC_WRITERS[format](topics))).topics == topics


def romip_run(run):
    lists = (
        f"<doclist taskID={quoteattr(topic)}>"
        + "".join(f"<docID>{escape(id)}</docID>" for id in run.ranking(topic)["document"])
        + "</doclist>"
        for topic in run.topics
    )
    return f"<taskresult>{''.join(lists)}</taskresult>"


@pytest.mark.parametrize("format", ["trec", "tsv", "jsonl", "msmarco", "nested", "csv", "romip"])
@given(results)
def test_a_run_comes_back_as_written(format, scores):
    run = Run.from_frame(pl.DataFrame(rows(scores), ["topic", "document", "score"], orient="row"), tag="tag")
    others = {
        "nested": lambda: json.dumps(by_topic(scores)),
        "csv": lambda: table([["topic", "document", "score"], *rows(scores)]),
        "romip": lambda: romip_run(run),
    }
    read = read_run(file(others[format]() if format in others else b"".join(write_run(run, format))))
    kept = ["topic", "document"] if format in ("msmarco", "romip") else ["topic", "document", "score"]
    assert read.frame[kept].rows() == run.frame[kept].rows()
    assert read.tag == ("tag" if format in ("trec", "tsv", "jsonl") else "")


@pytest.mark.parametrize("format", ["trec", "tsv", "jsonl"])
@given(judgments, st.sets(st.sampled_from(["subtopic", "stratum"])))
def test_qrels_come_back_as_written(format, grades, optional):
    frame = pl.DataFrame(rows(grades), ["topic", "document", "grade"], orient="row")
    qrels = Qrels.from_frame(frame.with_columns(pl.lit("2").alias(name) for name in sorted(optional)))
    read = read_qrels(file(b"".join(write_qrels(qrels, format))), subtopics="subtopic" in optional)
    assert read.frame.to_dicts() == qrels.frame.to_dicts()


def romip_table(grades):
    tasks = (
        f"<task id={quoteattr(topic)}>"
        + "".join(f'<document id={quoteattr(id)} relevance="{grade}"/>' for id, grade in documents.items())
        + "</task>"
        for topic, documents in by_topic(grades).items()
    )
    return f"<taskDocumentMatrix>{''.join(tasks)}</taskDocumentMatrix>"


QRELS_WRITERS = {
    "nested": lambda grades: json.dumps(by_topic(grades)),
    "semicolons": lambda grades: table([["topic", "document", "grade"], *rows(grades)], ";"),
    "xlsx": lambda grades: workbook([["topic", "document", "grade"], *rows(grades)]),
    "ntcir": lambda grades: "".join(f"{t} {d} {f'L{g}' if 0 <= g < 5 else g}\n" for t, d, g in rows(grades)),
    "prels": lambda grades: "".join(f"{t} {d} {g} 1 0.5\n" for t, d, g in rows(grades)),
    "romip": romip_table,
}


@pytest.mark.parametrize("format", QRELS_WRITERS)
@given(judgments)
def test_qrels_that_other_programs_write_come_back(format, grades):
    assume(format != "prels" or any(document != "0" for _, document in grades))  # Or they are stratified qrels.
    assert sorted(read_qrels(file(QRELS_WRITERS[format](grades))).frame.rows()) == sorted(rows(grades))


DOCUMENT_WRITERS = {
    "trec": lambda it: "".join(f"<DOC><DOCNO>{escape(id)}</DOCNO><TEXT>{escape(text)}</TEXT></DOC>" for id, text in it),
    "jsonl": lambda it: "\n".join(json.dumps({"id": id, "contents": text}) for id, text in it),
    "csv": lambda it: table([["id", "text"], *it]),
    "tsv": lambda it: table([["id", "text"], *it], "\t"),
    "romip": lambda it: "".join(
        f"<document><docID>{escape(id)}</docID><content>{base64.b64encode(text.encode()).decode()}</content></document>"
        for id, text in it
    ),
}


@pytest.mark.parametrize("format", DOCUMENT_WRITERS)
@given(st.lists(st.tuples(ids, texts), min_size=1, max_size=4))
def test_documents_come_back_as_written(format, documents):
    read = read_documents(file(DOCUMENT_WRITERS[format](documents), encoding="utf-8"))
    assert list(read) == [Document(id, text=text) for id, text in documents]


PIECES = r"""
    <top> </top> <num> <title> <DOC> </DOC> <DOCNO> <DOCHDR> <document> <docID> <content> <doclist taskID='1'>
    </doclist> <task id='1'> </task> <document id='a' relevance='vital'/> <!-- --> <![CDATA[ &#0; &#xD800;
    { } [ ] : , ; " \ud800 \u0000 "id" "text" "qid" "docid" "score" "grade" null NaN 1e999 1 -1 0.5 L1 Q0 a #
    id title text topic document score grade assessor
""".split()  # noqa: SIM905 (a list would fill a page)
soup = st.lists(st.sampled_from([*PIECES, *" \t\n\r\0\ufeff" * 3]), max_size=25).map(
    lambda parts: "".join(parts).encode()
)
json_soup = st.recursive(
    st.sampled_from([None, True, 1, 0.5, 1e300, 10**30, "", "a", "a b", "\ud800", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["1", "", "\ud800", "id", "text", "qid", "docid", "score", "url"]), inner)
    ),
    max_leaves=8,
).map(lambda value: json.dumps(value).encode())
SOUND = [
    b"1 Q0 a 1 2.5 r\n1 Q0 b 2 1.5 r\n",
    b"1 0 a 1\n1 0 b 0\n",
    b'id,title,topic,document,score\n1,"a",1,b,2\n2,c,1,d,1\n',
    b'{"id": "1", "text": "a", "qid": "1", "docid": "a", "score": 1}\n{"id": "2", "text": "b"}\n',
    b"<?xml version='1.0' encoding='cp1251'?><x><task id='1'><querytext>a</querytext>"
    b"<document id='a' relevance='vital'/></task></x>",
    gzip.compress(b"1\ta\t1\n", mtime=0),
    zipped({"a": "1\ta\t1\n"}),
    tarred({"a": "1\ta\t1\n"}, "")[:2048],
    workbook([["id", "title", "topic", "document", "score"], [1, "a", 1, "b", 2]]),
]


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(SOUND)))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 3))] = draw(st.binary(max_size=3) | st.sampled_from(PIECES).map(str.encode))
    return bytes(data)


@pytest.mark.parametrize("read", [read_topics, read_documents, read_run, read_qrels, read_judgments])
@settings(max_examples=200)
@given(st.binary() | soup | json_soup | damaged())
def test_any_bytes_give_a_result_or_an_error_that_can_be_stored(read, data):
    try:
        result = read(file(data))
        if read is read_documents:
            list(result)
        problems = getattr(result, "warnings", ())
    except InputError as error:
        problems = error.problems
        assert str(error)
    for problem in problems:
        assert "\\u0000" not in json.dumps(problem.as_json(), allow_nan=False).replace("\\\\", "")
        assert str(problem).encode()
