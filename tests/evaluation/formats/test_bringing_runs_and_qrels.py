import json

import pytest

from evaluation.formats.qrels import read_judgments, read_qrels
from evaluation.formats.runs import read_run
from evaluation.ids import IdRewrite
from tests.evaluation.formats.files import codes, file, refusal, workbook, zipped

SCORED = [("1", "b", 2.5), ("1", "a", 1.25), ("02", "007", -3.0)]
ORDER = [row[:2] for row in SCORED]
GRADED = [("1", "b", 2), ("1", "a", 0), ("02", "007", 1)]

ROMIP_RUN = """<?xml version="1.0" encoding="windows-1251"?>
<romip:taskresult xmlns:romip="http://www.romip.ru/data/adhoc">
<run systemID="система" runID="прогон"/>
<doclist taskID="1"><docID>b</docID>
  <!-- <docID>left out</docID> -->
  <docID> a </docID></doclist>
<doclist taskID="empty"/>
<romip:doclist><romip:taskID>02</romip:taskID><romip:docID><![CDATA[007]]></romip:docID></romip:doclist>
</romip:taskresult>"""


@pytest.mark.parametrize(
    "content",
    [
        "1 Q0 b 1 2.5 r\n1 Q0 a 2 1.25 r\n02 Q0 007 1 -3 r\n",
        "# topic Q0 document rank score\n1 Q0 b 1 2.5 r\n1 Q0 a 2 1.25 r\n02 Q0 007 1 -3 r\n",
        "qid Q0 docno rank score tag\n1 Q0 b 1 2.5 r\n1 Q0 a 2 1.25 r\n02 Q0 007 1 -3 r\n",
        "1,Q0,b,1,2.5,r\n1,Q0,a,2,1.25,r\n,,,,,\n02,Q0,007,1,-3,r\n",
        "1;Q0;b;1;2,5;r\n1;Q0;a;2;1,25;r\n02;Q0;007;1;-3;r\n",
        '"1"\t"Q0"\t"b"\t1\t2.5\t"r"\n"1"\t"Q0"\t"a"\t2\t1.25\t"r"\n"02"\t"Q0"\t"007"\t1\t-3\t"r"\n',
        '1 "Q0" "b" 1 2.5 "r"\n1 "Q0" "a" 2 1.25 "r"\n02 "Q0" "007" 1 -3 "r"\n',
        ",qid,docid,docno,score,query\n0,1,9,a,1.25,x y\n1,1,8,b,2.5,x y\n2,02,7,007,-3,z\n",
        "My run\n\nScore;Doc ID;Topic\n2,5;b;1\n1,25;a;1\n-3;007;02\n",
        json.dumps({"1": {"a": 1.25, "b": 2.5}, "02": {"007": -3}}),
        json.dumps({"1": [["a", 1.25], ["b", 2.5]], "02": [["007", -3]]}, indent=2),
        json.dumps(
            {"1": [{"docid": "a", "score": 1.25}, {"docid": "b", "score": 2.5}], "02": [{"docid": "007", "score": -3}]}
        ),
        "\n".join(json.dumps({"query_id": topic, "doc_id": id, "score": score}) for topic, id, score in SCORED),
        json.dumps([{"topic": topic, "document": id, "score": score} for topic, id, score in SCORED]),
        workbook([["topic", "document", "score"], *SCORED]),
        zipped({"run.txt": "1 Q0 b 1 2.5 r\n1 Q0 a 2 1.25 r\n02 Q0 007 1 -3 r\n", "__MACOSX/._run.txt": "\0\5"}),
    ],
    ids=range(16),
)
def test_a_run_with_scores_reads_the_same_in_every_form(content):
    run = read_run(file(content))
    assert (run.frame.rows(), codes(run)) == (SCORED, [])


@pytest.mark.parametrize(
    "content",
    ["1\tb\t1\n1\ta\t2\n02\t007\t1\n", json.dumps({"1": ["b", "a"], "02": ["007"]}), ROMIP_RUN.encode("cp1251")],
    ids=["msmarco", "json", "romip"],
)
def test_without_scores_order_is_rank(content):
    assert read_run(file(content)).frame.drop("score").rows() == ORDER


def test_a_romip_run_keeps_its_tag_and_may_span_files(tmp_path):
    more = '<taskresult><result><doclist topicID="3"><docID>http://a.ru/?x=1&amp;y=2&copy=3</docID></doclist></result></taskresult>'
    parts = {"a.xml": ROMIP_RUN.encode("cp1251"), "b.xml": more.encode()}
    for name, content in parts.items():
        (tmp_path / name).write_bytes(content)
    for source in ([tmp_path / "a.xml", tmp_path / "b.xml"], tmp_path, file(zipped(parts))):
        run = read_run(source)
        assert run.frame.drop("score").rows() == [*ORDER, ("3", "http://a.ru/?x=1&y=2&copy=3")]
        assert run.tag == "прогон"


@pytest.mark.parametrize("content", ["c1 a\nc1 b\n", "c1,a\nc1,b\n", "category;document\nc1;a\nc1;b\n"])
def test_two_columns_are_a_run_only_where_order_does_not_matter(content):
    assert sorted(read_run(file(content), ranked=False).frame["document"]) == ["a", "b"]
    assert refusal(read_run, file(content)).keys() & {"no-order", "no-column"}


def test_ids_that_hold_commas_or_quotation_marks_stay_whole():
    ids = ['"Heroes"', "http://a/b,c;d", "Paris,_Texas"]
    run = read_run(file("".join(f"1\tQ0\t{id}\t{rank}\t{-rank}\tr\n" for rank, id in enumerate(ids))))
    assert run.frame["document"].to_list() == ids
    assert read_qrels(file("1 0 Paris,_Texas 1\n")).frame.rows() == [("1", "Paris,_Texas", 1)]


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ('{"1": {"a": 1},\n"2": {"a": 1, "a": 2}}', "duplicate", 2),
        ('{"1": {"a": 1},\n"2": {"a": "high"}}', "bad-score", 2),
        ('{"1": {"a": 1},\n"2": {"a": NaN}}', "bad-score", 2),
        ('{"1": {"a": 1},\n"2": 3}', "not-nested", 2),
        ('{"1": {"a": 1},\n"2": {"a": 1', "bad-json", 2),
        ('{"qid": 1, "docid": "a", "score": 1}\n{"qid": 1, "docid": "b"}', "no-key", 2),
        ('<taskresult>\n<doclist taskID="1"><docID>a</docID>\n<docID>a</docID></doclist></taskresult>', "duplicate", 3),
        ('<taskresult>\n<doclist taskID="1"><docID>a</docID></doclist>\n', "cut-short", 2),
        ("<taskresult>\n<doclist><docID>a</docID></doclist></taskresult>", "no-topic", 2),
        ('<taskresult>\n<doclist taskID="1"><doc>a</doc></doclist></taskresult>', "no-doc-ids", 2),
        ("topic;document;score\n1;a;1,000\n1;b;999\n", "decimal-comma", 2),
        ("1,Q0,a,1,2,r\n1,Q0,,2,1,r\n1,Q0,c,3,0,r\n", "bad-cell", 2),
        ("topic,document,score\n1,a,2,5\n", "too-many-cells", 2),
    ],
)
def test_a_faulty_run_is_refused_by_line(content, code, line):
    assert refusal(read_run, file(content))[code].lines == (line,)


@pytest.mark.parametrize(
    "content",
    [
        "1 0 b 2\n1 4.5 a 0\n02 Q0 007 1\n",
        "query-id\tcorpus-id\tscore\n1\tb\t2\n1\ta\t0\n02\t007\t1\n",
        "1\tb\t2\n1\ta\t0\n02\t007\t1\n",
        "1 b L2\n1 a L0\n02 007 L1\n",
        "1,0,b,2\n1,0,a,0\n02,0,007,1\n",
        '1\t0\t"b"\t2\n1\t0\t"a"\t0\n02\t0\t"007"\t1\n',
        'sep=;\nJudgments, round 2\n;;;\n RELEVANCE ;Note;Topic ID;DocNo\n2;"a\nb";1;b\n;;;\n0,0;;1;a\n1;;02;007\n',
        "Тема;Документ;Оценка\n1;b;2\n1;a;0\n02;007;1\n",
        json.dumps({"1": {"b": 2, "a": 0}, "02": {"007": 1}}),
        workbook(
            [["Notes"]],
            [["Title"], [], ["Topic", "Document", "Grade"], [1, "b", 2], [], [1, "a", 0], ["02", "007", 1.0]],
        ),
        workbook([[1, 0, "b", 2], [1, 0, "a", 0], ["02", 0, "007", 1]]),
    ],
    ids=range(11),
)
def test_qrels_read_the_same_in_every_form(content):
    qrels = read_qrels(file(content))
    assert (qrels.frame.rows(), codes(qrels)) == (GRADED, [])


def test_prels_are_plain_judgments_with_a_warning_and_strata_are_not_taken_for_them():
    prels = read_qrels(file("1 GX01 2 1 0.25\n1 GX02 0 0 1\n"))
    assert (prels.frame.rows(), codes(prels)) == ([("1", "GX01", 2), ("1", "GX02", 0)], ["prels"])
    stratified = read_qrels(file("1 0 7 2 1\n1 0 8 1 0\n"))
    assert stratified.frame.select("document", "stratum", "grade").rows() == [("7", "2", 1), ("8", "1", 0)]


def test_a_subtopic_column_counts_only_when_asked_for():
    table = "topic,subtopic,document,grade\n1,3,a,1\n"
    assert "subtopic" not in read_qrels(file(table)).frame
    assert read_qrels(file(table), subtopics=True).frame["subtopic"].to_list() == ["3"]


@pytest.mark.parametrize(
    ("words", "grades"),
    [(["vital", "notrelevant", "cantbejudged"], [1, 0, -1]), (["vital", "relevant-plus", "relevantminus"], [3, 2, 1])],
)
def test_a_romip_table_says_how_its_words_became_grades(words, grades):
    documents = "".join(f'<document id="d{at}" relevance="{word}"/>' for at, word in enumerate(words))
    qrels = read_qrels(file(f'<taskDocumentMatrix type="or"><task id="arw1">{documents}</task></taskDocumentMatrix>'))
    assert qrels.frame.rows() == [("arw1", f"d{at}", grade) for at, grade in enumerate(grades)]
    assert f"“vital” was read as grade {grades[0]}" in qrels.warnings[0].message


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ('<m><task id="1">\n<document id="a" relevance="so-so"/></task></m>', "bad-grade", 2),
        ("topic,document,note\n1,a,1\n", "no-column", 1),
        ("topic,document,grade,Grade\n1,a,1,2\n", "same-label", 1),
        ("topic,grade\n1,2\n", "unknown-header", 1),
        ('// exported today\n{"1": {"a": 1}}', "bad-json", 1),
        ("Frage;Dokument;Urteil\n1;a;1\n", "unknown-header", 1),
        ("topic,document,grade\n1,a,1\n1,b,\n", "bad-grade", 3),
        ("1\t0\t3.49522E+16\t1\n1\t0\t12\t1\n", "damaged-id", 1),
        (workbook([["topic", "document", "grade"], [1, 34952194402811904, 1]]), "damaged-id", 2),
    ],
    ids=range(9),
)
def test_faulty_qrels_are_refused_by_line(content, code, line):
    assert refusal(read_qrels, file(content))[code].lines == (line,)


def test_json_nested_deeply_is_refused_like_any_other():
    deep = '{"a":' * 500 + "1" + "}" * 500
    assert "bad-grade" in refusal(read_qrels, file(f'{{"1": [{{"docid": "a", "grade": {deep}}}]}}'))
    assert "bad-json" in refusal(read_qrels, file("[" * 100_000))


def test_ids_that_a_data_frame_wrote_as_numbers_are_kept_with_a_warning():
    qrels = read_qrels(file("topic,document,grade\n1,7.0,1.0\n1,8.0,0.0\n"))
    assert (qrels.frame["document"].to_list(), codes(qrels)) == (["7.0", "8.0"], ["ids-like-numbers"])


def test_a_run_of_three_columns_is_not_taken_for_qrels():
    assert "like-run" in refusal(read_qrels, file("".join(f"1\td{rank}\t{rank}\n" for rank in range(1, 20))))


def test_bad_rows_of_a_table_can_be_skipped():
    qrels = read_qrels(file("topic,document,grade\n1,a,1\n1,b,7\n1,c,1,1\n"), grades=[0, 1], skip_bad=True)
    assert qrels.frame.rows() == [("1", "a", 1)]
    assert {problem.code: problem.lines for problem in qrels.warnings} == {"off-scale": (3,), "too-many-cells": (4,)}


def test_ids_are_rewritten_before_they_are_checked():
    rules = {"rewrite_topics": IdRewrite("MB", digits=1), "rewrite_documents": IdRewrite(case="upper")}
    assert read_qrels(file("MB001 0 a 1\n"), **rules).frame.rows() == [("1", "A", 1)]
    assert "duplicate" in refusal(read_run, file("MB01 Q0 a 1 2 r\nMB001 Q0 A 2 1 r\n"), **rules)


def test_one_table_may_hold_several_assessors_judgments():
    table = "assessor,topic,document,grade\nA,1,a,1\nB,1,a,0\n"
    assert {name: qrels.frame.rows() for name, qrels in read_judgments(file(table)).items()} == {
        "A": [("1", "a", 1)],
        "B": [("1", "a", 0)],
    }
    assert "conflict" in refusal(read_qrels, file(table))
    assert list(read_judgments(file("1 0 a 1\n"))) == [""]
    assert refusal(read_judgments, file(table + "B,1,b,x\nA,1,c,1,1\n")).keys() == {"bad-grade", "too-many-cells"}
    assert "empty" in refusal(read_judgments, file(""))
