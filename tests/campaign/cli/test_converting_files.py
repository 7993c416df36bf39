import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from campaign.cli.main import main


def runpool(*arguments, input):
    return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)


def test_topics_prints_what_it_read():
    result = runpool("topics", "-", "--encoding", "cp1251", input="id;title;answer\n1;ёж\x1b;42\n".encode("cp1251"))
    assert json.loads(result.stdout) == {
        "id": "1",
        "title": "ёж\x1b",
        "description": "",
        "narrative": "",
        "extra": {"answer": "42"},
    }


def test_bad_input_exits_with_2_and_prints_no_result():
    result = runpool("topics", "-", input="1\ta\n1\tb\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: standard input, line 2: Topic 1 is listed twice")
    skipped = runpool("topics", "-", "--skip-bad", input="1\ta\n1\tb\n")
    assert (skipped.exit_code, skipped.stderr[:8]) == (0, "warning:")


@pytest.mark.parametrize(
    ("arguments", "given", "written"),
    [
        ("run --tag mine", '{"1": {"a": 0.1, "b": 3}}', "1 Q0 b 1 3.0 mine\n1 Q0 a 2 0.1 mine\n"),
        ("run --to msmarco", "1 Q0 a 0 2 r\n", "1\ta\t1\n"),
        ("run --to tsv", "1 Q0 a 0 2 r\n", "topic\tdocument\trank\tscore\ttag\n1\ta\t1\t2.0\tr\n"),
        ("run --unranked", "c,a\n", "c Q0 a 1 0.0 run\n"),
        ("qrels --to tsv", "1 a L2\n", "query-id\tcorpus-id\tscore\n1\ta\t2\n"),
        ("qrels --to jsonl --subtopics", "1 3 a 2\n", '{"topic":"1","document":"a","grade":2,"subtopic":"3"}\n'),
        ('qrels --rewrite-topics {"digits":3,"add_prefix":"MB"}', "1 0 a 1\n", "MB001 0 a 1\n"),
        ("topics --to tsv --titles-only", "<top><num> Number: 051 <title> t <desc> d</top>", "51\tt\n"),
        ("topics", "1\ta & b\n", "<top>\n<num> Number: 1 </num>\n<title> a &amp; b </title>\n</top>\n\n"),
    ],
)
def test_convert_writes_the_format_asked_for(arguments, given, written):
    result = runpool("convert", *arguments.split(), "-", input=given)
    assert (result.exit_code, result.stdout, result.stderr) == (0, written, "")


def test_a_refused_file_leaves_the_output_as_it_was(tmp_path):
    (tmp_path / "out").write_text("kept")
    assert runpool("convert", "qrels", "-", "-o", str(tmp_path / "out"), input="1 0 a x\n").exit_code == 2
    assert (tmp_path / "out").read_text() == "kept"
    assert runpool("convert", "qrels", "-", "-o", str(tmp_path), input="1 0 a 1\n").exit_code == 2
    assert runpool("convert", "qrels", "-", "--rewrite-topics", "MB", input="1 0 a 1\n").exit_code == 2


def test_a_trec_run_and_qrels_load_no_other_formats_code(tmp_path):
    (tmp_path / "run").write_text("1 Q0 a 1 2 r\n")
    (tmp_path / "qrels").write_text("1 0 a 1\n")
    script = """
import sys
from evaluation.formats.qrels import read_qrels
from evaluation.formats.runs import read_run
read_run("run"), read_qrels("qrels")
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    rare = {"django", "openpyxl", "xopen", "tarfile", "evaluation.formats.tables", "evaluation.formats.markup"}
    assert rare.isdisjoint(loaded.stdout.split())
