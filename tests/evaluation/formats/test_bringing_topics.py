import datetime
import json

import pytest

from evaluation.formats.topics import Topic, read_topics, write_topics
from evaluation.ids import IdRewrite
from tests.evaluation.formats.files import codes, file, refusal, workbook, zipped

TWO = [Topic("1", "cats & dogs"), Topic("2", "ёж, уж")]


@pytest.mark.parametrize(
    "content",
    [
        "<top>\n<num> Number: 001\n<title> Topic: cats & dogs\n</top>\n<top><num>2<title>ёж,\nуж</top>",
        "<TOP><NUM>1</NUM><TITLE>cats &amp; <b>dogs</b></TITLE>\n<TOP><NUM>2</NUM><RU-title>ёж, уж</RU-title></TOP>",
        "Topics of 2027\n\n<top><num>1<title>cats & dogs</top><!-- <top><num>9</top> --><top><num>2<title>ёж, уж</top>",
        "<t><topic number=\"1\"><query>cats &#38; dogs</query></topic><topic number='2'><query>ёж, уж</query></t>",
        "<q><query><qid>1</qid><content><![CDATA[cats & dogs]]></content></query><query id='2'>ёж, уж</query></q>",
        '<?xml version="1.0" encoding="windows-1251"?><task-set xmlns="http://www.romip.ru/data/common">'
        '<task id="1"><querytext>cats &amp; dogs</querytext></task>'
        '<r:task id="2"><r:querytext>ёж, уж</r:querytext></r:task></task-set>'.encode("cp1251"),
        "1\tcats & dogs\n\n2\t ёж, уж \t\n",
        '1\tcats & dogs\n2\t"ёж, уж"\n',
        '"id"\t"title"\n1\t"cats & dogs"\n2\t"ёж, уж"\n',
        '1,cats & dogs\n2,"ёж, уж"\n',
        "1;cats & dogs\n2;ёж, уж\n",
        "Our topics, 2027;\n;\nQUERY ; Topic No.\ncats & dogs;1\n;\nёж, уж;2\n",
        '№,Запрос,,\n1,cats & dogs,,\n2, "ёж, уж",,\n',
        "topic\tquery\n1\tcats & dogs\ntopic\tquery\n2\tёж, уж\n",
        '{"_id": "1", "title": "", "text": "cats & dogs", "metadata": {}}\n\n{"qid": 2.0, "query": "ёж, уж"}\n',
        json.dumps([{"id": 1, "title": "cats & dogs"}, {"id": 2, "title": "ёж, уж"}], indent=1),
        '{\n"id": 1,\n"title": "cats & dogs"\n}\n{\n"id": 2,\n"title": "ёж, уж"\n}',
        json.dumps({"1": "cats & dogs", "2": {"title": "ёж, уж"}}),
        json.dumps({"title": "Ours", "topics": [{"id": 1, "title": "cats & dogs"}, {"id": 2, "title": "ёж, уж"}]}),
        workbook(
            [["Read me"]], [["Topics"], [], [None, "Title", "ID"], [None, "cats & dogs", 1], [], [None, "ёж, уж", 2]]
        ),
        zipped({"topics.xlsx": workbook([[1, "cats & dogs"], [2, "ёж, уж"]])}),
    ],
    ids=range(21),
)
def test_topics_read_the_same_in_every_form(content):
    topics = read_topics(file(content))
    assert (topics.topics, codes(topics)) == (TWO, [])


@pytest.mark.parametrize(
    "content",
    [
        "<top><num>7<title>t<desc> Description:\nd\n<narr> Narrative\nn\n<answer>42</top>",
        "<topic><identifier>7</identifier><title>t</title><description>d</description><narrative>n</narrative>"
        "<answer>42</answer></topic>",
        "<TOPIC><NUM>7</NUM><TITLE>t</TITLE><DESC>d</DESC><NARR><REL>n</REL></NARR><ANSWER>42</ANSWER></TOPIC>",
        '<topic number="7" answer="42"><query>t</query><question>d</question><narrative>n</narrative></topic>',
        "Answer,Narrative,Description,Title,Number\n42,n,d,t,7\n",
        '{"id": "7", "title": "t", "desc": "d", "narr": "n", "answer": 42}',
    ],
)
def test_other_fields_are_kept_apart_from_those_that_everyone_sees(content):
    assert read_topics(file(content)).topics == [Topic("7", "t", "d", "n", {"answer": "42"})]


def test_an_extra_field_is_not_written_under_a_name_that_would_release_it():
    for format in ("trec", "tsv", "jsonl"):
        text = "".join(write_topics([Topic("1", "t", extra={"question": "secret", "title": "too"})], format))
        (topic,) = read_topics(file(text))
        assert (topic.title, topic.description, sorted(topic.extra.values())) == ("t", "", ["secret", "too"])


@pytest.mark.parametrize(
    ("content", "titles"),
    [
        ('1\t"exact phrase"\n2\t"open quote\n3\tsize 5"\n', ['"exact phrase"', '"open quote', 'size 5"']),
        ('1\t"say ""hi"""\n2\t"two\nlines"\n', ['say "hi"', "two\nlines"]),
        ("<top><num>1<title>List<T> if a < b</top>", ["List<T> if a < b"]),
        ("<top>\n<num>1\n<title>the <div> tag <!-- and more\n</top>", ["the <div> tag <!-- and more"]),
        ("1\tsort by name, id, title\n", ["sort by name, id, title"]),
        ('{"topics": [\n{"id": 1, "title": "a"},\n{"id": 2, "title": "b"}\n]}', ["a", "b"]),
        ("<note>Ours</note><top><num>1<title>a<solution>42</top>", ["a"]),
        ("1\tid\n2\ttitle\n", ["id", "title"]),
    ],
)
def test_text_is_not_mistaken_for_syntax(content, titles):
    topics = read_topics(file(content))
    assert ([topic.title for topic in topics], codes(topics)) == (titles, [])


def test_leading_zeros_go_only_after_trecs_label():
    assert read_topics(file("<top><num>051<title>t</top>")).topics[0].id == "051"
    assert read_topics(file(workbook([[51, "t"]], number_format="000"))).topics[0].id == "051"
    assert read_topics(file("MB051\tt\n"), rewrite=IdRewrite("MB", digits=1)).topics[0].id == "51"


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("<top><num>1<title>a</top>\n<num>2<title>b</top>", "no-start-tag", 2),
        ("<top><num>1<title>a\n<num>2<title>b</top>", "two-ids", 2),
        ("<top><num>1<title>a</top>\n<top><title>b</top>", "no-id", 2),
        ("<top><num>1<title>a</top>\n<!-- <top><num>2<title>b</top>", "open-comment", 2),
        ("1\ta\n1\tb\n", "duplicate-topic", 2),
        ("1\ta\nTopic 2\tb\n", "bad-id", 2),
        ("1\ta\n2\t\n", "no-text", 2),
        ("1\ta\nb\n", "one-cell", 2),
        ("Our topics,\n1,a\n2,b\n", "unknown-header", 1),
        ('// exported\n{"id": 1, "text": "a"}\n', "bad-json", 1),
        ("Номер;Запрос\n1;a\n".encode("cp1251"), "encoding", 1),
        ("1 cats and dogs\n", "unknown-format", 1),
        ("Kennung\tFrage\n1\ta\n2\tb\n", "unknown-header", 1),
        ("id,title\n1,cats, dogs\n", "too-many-cells", 2),
        ('id,title\n1,"cats\n2,dogs\n', "bad-quotes", 2),
        ('{"id": 1, "text": "a"}\n{"id": 2, "text": "b"\n', "bad-json", 2),
        (workbook([["id", "title"], [datetime.date(2027, 1, 2), "a"]]), "bad-id", 2),
    ],
    ids=range(17),
)
def test_a_faulty_topic_is_refused_by_line(content, code, line):
    assert refusal(read_topics, file(content))[code].lines == (line,)


def test_all_kinds_of_fault_are_listed_at_once_and_can_be_skipped():
    content = "id,title\n1,a\n,b\n3,\n,d\n5,e\n"
    assert {code: fault.lines for code, fault in refusal(read_topics, file(content)).items()} == {
        "no-id": (3, 5),
        "no-text": (4,),
    }
    topics = read_topics(file(content), skip_bad=True)
    assert ([topic.id for topic in topics], topics.skipped, codes(topics)) == (["1", "5"], 3, ["no-id", "no-text"])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("<top><num>1<title>a</top><top><num>2<title>half a ti", "cut-short"),
        ("1\ta\tanswer\n", "no-header"),
        ("<top><num>1<desc>only this</top>", "no-title"),
        ("1.0\ta\n2.0\tb\n", "ids-like-numbers"),
        ("1\ta\n1\ta\n", "repeated-topic"),
        ("1,a\nid,title\n2,b\n", "above-header"),
        ('{"id": 1, "text": "a\\u0000\\ud800"}', "unstorable-text"),
    ],
)
def test_what_may_be_a_misreading_is_warned_of(content, code):
    assert codes(read_topics(file(content))) == [code]


def test_of_two_sheets_or_two_files_neither_is_picked():
    sheet = [["id", "title"], [1, "a"]]
    assert "several-sheets" in refusal(read_topics, file(workbook(sheet, sheet)))
    assert "several-files" in refusal(read_topics, file(zipped({"a": "1\ta\n", "b": "2\tb\n"})))
