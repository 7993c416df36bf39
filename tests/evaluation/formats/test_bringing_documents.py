import base64
import gzip
import json
import sys

import pytest

from evaluation.formats.documents import Document, read_documents, read_named_collection
from evaluation.ids import IdRewrite
from tests.evaluation.formats.files import codes, file, refusal, tarred, workbook, zipped

TWO = [Document("d1", text="Один & two"), Document("d2")]


@pytest.mark.parametrize(
    "content",
    [
        "<DOC>\n<DOCNO> d1 </DOCNO>\n<TEXT>\nОдин &amp; two\n</TEXT>\n</DOC>\n<DOC><DOCNO>d2</DOCNO></DOC>",
        '<doc><docno>d1</docno>Один & two<doc id="d2"><!-- nothing --></doc>',
        '{"_id": "d1", "id": "no", "text": "Один & two"}\n{"docid": "no", "pid": "d2", "passage": ""}\n',
        json.dumps([{"id": "d1", "contents": "Один & two"}, {"id": "d2", "contents": None}], indent=2),
        json.dumps({"d1": "Один & two", "d2": ""}),
        "d1\tОдин & two\nd2\t\n",
        "Text;Year;Doc ID\nОдин & two;1999;d1\n;;d2\n",
        workbook([["id", "text"], ["d1", "Один & two"], ["d2"]]),
    ],
    ids=range(8),
)
def test_documents_read_the_same_in_every_form(content):
    documents = read_documents(file(content))
    assert (list(documents), codes(documents), documents.count) == (TWO, [], 2)


def test_a_news_story_with_a_body_is_no_web_page():
    content = "<DOC><DOCNO>1</DOCNO><BODY><HEADLINE>News</HEADLINE><TEXT><P>a</P><P>b&hyph;c</P></TEXT></BODY></DOC>"
    assert list(read_documents(file(content))) == [Document("1", "News", "a\n\nb-c")]


@pytest.mark.parametrize("content", ["<dbpedia:A>\ta\n<dbpedia:B>\tb\n", "<dbpedia:A>\n<dbpedia:B>\n"])
def test_ids_in_angle_brackets_are_not_tags(content):
    assert [document.id for document in read_documents(file(content))] == ["<dbpedia:A>", "<dbpedia:B>"]


def test_a_web_page_keeps_its_markup_and_its_address():
    page = "<html><title>A &amp;\nB</title><!-- open <p>Hi</html>"
    content = f"<DOC>\n<DOCNO>w1</DOCNO>\n<DOCHDR>\nhttp://a.example/ 200\nType: text/html\n</DOCHDR>\n{page}\n</DOC>"
    assert list(read_documents(file(content))) == [Document("w1", "A & B", page, "http://a.example/", html=True)]


def test_ms_marcos_documents_have_an_address_and_a_title():
    content = 'D1\thttps://a.example/\t"Quoted\tends in one"\nD2\thttps://b.example/\tB\tb\n'
    assert next(iter(read_documents(file(content)))) == Document("D1", '"Quoted', 'ends in one"', "https://a.example/")


def test_romips_content_is_decoded_and_its_address_is_the_id():
    def document(fields, text):
        encoded = base64.encodebytes(text.encode("cp1251")).decode()
        return f'<document>{fields}<content encoding="base64">{encoded}</content></document>'

    first = document("<docID>1</docID><docURL>http://a.example/</docURL>", "<html><title>Ёж</title></html>")
    content = f"<romip:dataset>{first}\n{document('<docID>2</docID>', 'уж ' * 50)}</romip:dataset>"
    assert list(read_documents(file(content))) == [
        Document("http://a.example/", "Ёж", "<html><title>Ёж</title></html>", "http://a.example/", html=True),
        Document("2", text=("уж " * 50).strip()),
    ]
    assert "bad-base64" in refusal(read_documents, file(content.replace('base64">', 'base64">*')))


def test_a_list_of_ids_skips_and_reports_bad_lines():
    documents = read_documents(file("docid\na\nnot an id\n\nhttp://b.example/c,d\n007\ne\n"))
    assert list(documents) == [Document(id, has_text=False) for id in ("a", "http://b.example/c,d", "007", "e")]
    assert (documents.format, documents.skipped, documents.warnings[0].lines) == ("ids", 1, (3,))


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("d1\ta text\nbroken\nd2\tb\n", "one-cell", 2),
        ('{"id": "1", "text": "a"}\n{"text": "b"}\n', "no-id", 2),
        ('{"id": "1", "text": "a"}\n{"id": "2", "te', "bad-json", 2),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2</DOCNO><DOCNO>3</DOCNO></DOC>", "two-ids", 2),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOCNO>2</DOCNO></DOC>", "no-start-tag", 2),
        ("This is some prose.\nAnd more of it.\n", "unknown-format", 1),
        ("id,text\n1,a\n```\n", "one-cell", 3),
        ('```jsonl\n{"id": "1", "text": "a"}\n```\n', "bad-json", 1),
        ("id,Inhalt\n1,a\n", "unknown-header", 1),
    ],
)
def test_a_bad_record_is_refused_by_line(content, code, line):
    assert refusal(read_documents, file(content))[code].lines == (line,)


def test_text_under_an_unknown_name_is_not_lost_without_a_word():
    documents = read_documents(file('{"id": "1", "story": "a"}\n'))
    assert (list(documents), codes(documents)) == ([Document("1", has_text=False)], ["no-text-field"])


def test_text_is_fit_for_a_database_and_ids_can_be_rewritten():
    documents = read_documents(file('{"id": 7, "text": "a\\u0000\\udc00"}\n'), rewrite=IdRewrite(digits=3))
    assert (list(documents), codes(documents)) == ([Document("007", text="a��")], ["unstorable-text"])


def passages(prefix, count):
    return "".join(f"{prefix}{number}\t{number * 7919} {'word ' * 20}\n" for number in range(count)).encode()


@pytest.mark.parametrize("pack", ["folder", "zip", "tar", "tar.gz"])
def test_a_folder_or_archive_is_read_whole_with_rising_progress(pack, tmp_path, monkeypatch):
    monkeypatch.setattr("evaluation.formats.archives.REREADABLE", 1 << 20)
    files = {
        "README.txt": b"About this collection",
        "a/.DS_Store": b"\0\0\0\1",
        "a/large.tsv": passages("a", 30_000),
        "b.tsv.gz": gzip.compress(passages("b", 10)),
        "c.sgml": b"<DOC><DOCNO>c0</DOCNO></DOC>",
        "queries.jsonl": b'{"_id": "q1", "text": "not a document"}',
    }
    if pack == "folder":
        (tmp_path / "a").mkdir()
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
    packers = {"zip": zipped, "tar": lambda files: tarred(files, ""), "tar.gz": tarred}
    documents = read_documents(tmp_path if pack == "folder" else file(packers[pack](files)))
    seen = {document.id: documents.progress for document in documents}
    assert seen.keys() == {*(f"a{n}" for n in range(30_000)), *(f"b{n}" for n in range(10)), "c0"}
    assert list(seen.values()) == sorted(seen.values())
    assert 0 < seen["a15000"] < seen["c0"] <= documents.progress == 1
    assert [problem.file.rpartition("/")[2] for problem in documents.warnings] == ["README.txt", "queries.jsonl"]


def test_a_fault_in_an_archive_names_its_file():
    archive = file(zipped({"a.tsv": "1\ta\n", "b/c.tsv": "2\tb\nx y\tc\n"}), "all.zip")
    assert str(refusal(read_documents, archive)["bad-id"]).startswith("all.zip/b/c.tsv, line 2")


@pytest.mark.parametrize("cut", [1024, 1600])
def test_an_archive_that_was_cut_short_is_refused(cut):
    files = {"a": "1\ta\n", "b": passages("b", 10)}
    for whole in (tarred(files, ""), zipped(files), tarred(files)):
        assert "damaged" in refusal(read_documents, file(whole[: min(cut, len(whole) - 9)]))


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for pack in (zipped, tarred):
        assert len(list(read_documents(file(pack({"../out": "1\ta\n", f"{tmp_path}/abs": "2\tb\n"}))))) == 2
    assert [path.name for path in tmp_path.rglob("*")] == ["work"]


def test_a_collection_is_read_by_its_name_in_ir_datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    import ir_datasets

    (tmp_path / "docs.tsv").write_text("d1\tОдин & two\nd2\t\n", encoding="utf-8")
    ir_datasets.registry.register("test-local", ir_datasets.create_dataset(docs_tsv=str(tmp_path / "docs.tsv")))
    assert list(read_named_collection("test-local")) == TWO
    assert "unknown-collection" in refusal(read_named_collection, "no-such-collection")
    monkeypatch.setitem(sys.modules, "ir_datasets", None)
    assert "not-installed" in refusal(read_named_collection, "test-local")
