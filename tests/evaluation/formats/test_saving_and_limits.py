"""Encodings, line ends and compression give one result; input past a limit gets a quick refusal."""

import bz2
import gzip
import io
import lzma
import os
import threading
import zipfile

import pytest
import xlsxwriter

from evaluation.formats.documents import read_documents
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
from evaluation.formats.source import Limits, Source
from evaluation.formats.topics import read_topics
from tests.evaluation.formats.files import file, refusal, tarred, workbook, zipped

READERS = [read_topics, read_documents, read_run, read_qrels]
SAMPLES = [
    (lambda source: read_topics(source).topics, 'id,title\n1,"ёж\nуж"\n2,b\n'),
    (lambda source: read_topics(source).topics, "<top>\n<num> Number: 1\n<title> ёж\nуж\n</top>\n"),
    (lambda source: list(read_documents(source)), '{"id": "1", "text": "ёж"}\n{"id": "2", "text": "b"}\n'),
    (lambda source: read_run(source).frame.rows(), "1 Q0 ёж 1 2 r\n1 Q0 b 2 1 r\n"),
    (lambda source: read_qrels(source).frame.rows(), "1 0 ёж 1\n1 0 b 0\n"),
]
SAVINGS = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "classic-mac": lambda text: text.replace("\n", "\r").encode(),
    "no-final-line-end": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode()),
    "bzip2": lambda text: bz2.compress(text.encode("utf-16")),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: zipped({"folder/file": text}),
    "tar": lambda text: tarred({"./file": text}, "xz"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_however_a_file_was_saved_it_gives_the_clean_result(saving):
    for read, text in SAMPLES:
        assert read(file(SAVINGS[saving](text), "misleading.csv.gz")) == read(file(text))


def test_another_encoding_is_refused_until_it_is_named():
    for read, text in SAMPLES:
        problem = refusal(read, file(text.encode("cp1251")))["encoding"]
        assert "--encoding" in problem.message
        assert problem.lines == (text[: text.index("ё")].count("\n") + 1,)
        assert read(file(text.encode("cp1251"), encoding="Windows-1251")) == read(file(text))
        assert "encoding" in refusal(read, file(text.encode("utf-16-le")))
        assert read(file(text.encode("utf-16-le"), encoding="utf-16-le")) == read(file(text))


@pytest.mark.parametrize("encoding", ["klingon", "base64", "rot13", "punycode", "a\0b"])
def test_a_name_that_is_no_text_encoding_is_refused(encoding):
    assert "not a known text encoding" in refusal(read_topics, file("1\ta\n", encoding=encoding))["encoding"].message


@pytest.mark.parametrize("size", [1024, 1025, 1031])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_chunks_are_whole_numbered_lines_wherever_blocks_end(size, end, tmp_path):
    lines = [f"{number} ё" for number in range(1, 2000)]
    (tmp_path / "file").write_bytes(end.join(lines).encode())
    for source in (Source(tmp_path / "file"), file(end.join(lines).encode("utf-16"))):
        chunks = list(source.numbered_chunks(size))
        assert all(chunk.startswith(b"%d " % first) for first, chunk in chunks)
        assert b"".join(chunk for _, chunk in chunks).decode() == "\n".join(lines)


def test_files_joined_with_their_marks_lose_them():
    assert read_qrels(file("1 0 a 1\n".encode("utf-8-sig") + "2 0 b 1\n".encode("utf-8-sig"))).topics == ["1", "2"]


def test_a_pipe_is_read_like_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_text, args=["1 0 a 1\n"])
    writer.start()
    assert len(read_qrels(tmp_path / "pipe")) == 1
    writer.join()


@pytest.mark.parametrize("read", READERS)
def test_what_is_no_file_of_text_is_refused_with_its_cause(read, tmp_path):
    assert "unreadable" in refusal(read, tmp_path / "missing")
    assert "unreadable" in refusal(read, tmp_path / ("long" * 100))
    assert "empty" in refusal(read, tmp_path)
    assert "empty" in refusal(read, file(" \n"))
    assert "not-text" in refusal(read, file(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
    assert "not-text" in refusal(read, file(zipped({"[Content_Types].xml": "", "word/document.xml": ""})))
    for compress in (gzip.compress, bz2.compress, lzma.compress):
        assert "damaged" in refusal(read, file(compress(b"1\ta\t1\n")[:-6]))


class Counted(io.BytesIO):
    furthest = 0

    def read(self, size=-1):
        data = super().read(size)
        self.furthest = max(self.furthest, self.tell())
        return data


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("start", "filler"), [(b"", b"\n"), (b"", b"1\n"), (b"", b"a"), (b'{"a": "', b"a"), (b"<doc><top>", b" ")]
)
def test_a_file_that_unpacks_without_end_is_refused_near_its_start(read, start, filler):
    stored = Counted(gzip.compress(start) + gzip.compress(filler * (1 << 20)) * 10_000)
    found = refusal(read, Source(stored))
    assert found.keys() <= {"too-large", "unknown-format"}
    assert stored.furthest < len(stored.getvalue()) / 50


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("start", ["1\t", '{"id": "', "<x><top><doc><task><document><doclist>"])
def test_one_endless_line_is_refused_near_its_start(read, start):
    stored = Counted(start.encode() + b"a" * (20 << 20))
    assert "line-too-long" in refusal(read, Source(stored, limits=Limits(line_bytes=1 << 20)))
    assert stored.furthest < 10 << 20


def test_a_small_file_may_shrink_by_any_factor():
    assert len(read_qrels(file(bz2.compress(b"1 0 a 1" + b" " * (3 << 20) + b"\n1 0 b 0\n")))) == 2


def test_each_limit_is_a_setting():
    run = "".join(f"1 Q0 d{rank} {rank} {-rank} r\n" for rank in range(10))
    assert len(read_run(file(run, lines=10, unpacked_bytes=len(run), line_bytes=16))) == 10
    assert "too-many-lines" in refusal(read_run, file(run, lines=9))
    assert "too-many-lines" in refusal(read_run, file('{"1": {"a": 1, "b": 2}}', lines=1))
    assert "too-large" in refusal(read_run, file(gzip.compress(run.encode()), unpacked_bytes=len(run) - 1))
    assert refusal(read_run, file(run + "x" * 99, line_bytes=50))["line-too-long"].lines == (11,)
    assert "too-large" in refusal(read_topics, file("1\ta title\n", in_memory_bytes=5))
    assert "too-many-topics" in refusal(read_topics, file("1\ta\n2\tb\n", topics=1))
    assert "too-large" in refusal(read_topics, file(workbook([[1, "a"], [2, "b"]]), lines=3))
    assert "too-many-files" in refusal(read_documents, file(zipped({"a": "1\ta", "b": "2\tb"}), archive_files=1))


def test_a_collection_has_a_limit_of_its_own_that_holds_across_files():
    files = {f"{name}.gz": gzip.compress(f"{name}\t{'text ' * 1000}\n".encode()) for name in "abc"}
    assert len(list(read_documents(file(zipped(files), lines=1, unpacked_bytes=1)))) == 3
    assert "too-large" in refusal(read_documents, file(zipped(files), collection_bytes=12_000))


def test_entities_are_not_expanded_and_no_file_is_read(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    content = f"""<!DOCTYPE topics [<!ENTITY a "laugh"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">]>
    <topics><topic number="1"><query>&a; &b;</query></topic></topics>"""
    assert read_topics(file(content)).topics[0].title == "&a; &b;"


def test_a_workbook_that_defines_entities_is_refused():
    book = zipfile.ZipFile(io.BytesIO(workbook([[1, "title"]])))
    parts = {name: book.read(name) for name in book.namelist()}
    strings = parts["xl/sharedStrings.xml"].replace(b"<sst", b'<!DOCTYPE sst [<!ENTITY a "laugh">]><sst', 1)
    parts["xl/sharedStrings.xml"] = strings.replace(b"title", b"&a;")
    assert "damaged" in refusal(read_topics, file(zipped(parts)))


def test_a_stray_cell_in_a_sheets_far_corner_costs_little():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "title"])
        sheet.write_row(1, 0, [1, "a"])
        sheet.write(1_048_575, 16_383, "stray")
    assert refusal(read_topics, file(data.getvalue()))["no-id"].lines == (1_048_576,)


def test_a_stray_carriage_return_inside_a_long_file_ends_no_line():
    text = "".join(f"{number}\t{'text ' * 20}\r\n" for number in range(30_000)).replace("20000\ttext ", "20000\ta\rb ")
    lines = dict(file(text).lines())
    assert (len(lines), lines[20_001][:10], lines[30_000][-5:]) == (30_000, "20000\ta\rb ", "text ")
