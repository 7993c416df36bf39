import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation import InputError, RunRules, Source, check_run, grouped, read_qrels, read_run
from evaluation.formats import columns


def source(text, name="file"):
    return Source(io.BytesIO(text.encode()), name)


def faults(problems):
    return {problem.code: problem.lines for problem in problems}


def qrels_faults(text, **options):
    with pytest.raises(InputError) as refusal:
        read_qrels(source(text), **options)
    return faults(refusal.value.problems)


def lines_of_run(count):
    return [f"{n // 50} Q0 d{n % 50} {n % 50 + 1} {50 - n % 50} sys" for n in range(count)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(columns, "CHUNK_BYTES", 1024)
    monkeypatch.setattr(columns, "UNTIDY_BYTES", 300)
    monkeypatch.setattr(columns, "CACHED_BYTES", 128)
    monkeypatch.setattr(grouped, "BLOCK_ROWS", 100)


GAPS = st.sampled_from([" ", " ", " ", "\t", "  ", " \t "])
ENDS = st.sampled_from(["\n", "\n", "\n", "\r\n", " \n", "\t\r\n", "\n\n", "\n \n", "\n  ", "\n#7 Q0 d 1 1 sys\n"])
WORDS = st.sampled_from(["x^", '"a', "a#1", "NA", "null", "007", "яя", "a;b", "\\", "1e3"])


@given(st.dictionaries(st.tuples(WORDS, WORDS), st.floats(allow_nan=False), min_size=1), st.data())
def test_spacing_and_odd_ids_do_not_change_what_is_read(results, data):
    text = "".join(
        data.draw(GAPS).join([topic, "Q0", document, "0", repr(score), "sys"]) + data.draw(ENDS)
        for (topic, document), score in results.items()
    )
    run = read_run(source(text))
    assert {(topic, document): score for topic, document, score in run.frame.rows()} == results
    assert run.tag == "sys"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("3 Q0 new 60 sys", "columns"),
        ("3  new 60 -1 sys", "columns"),
        ("3 Q0 new 60 -1 ", "columns"),
        ("3", "columns"),
        ("3 Q0 new\xa060 -1 sys", "columns"),
        ("3 Q0 new doc 60 -1 sys", "shifted"),
        ("3 Q0 new\tdoc 60 -1 sys", "shifted"),
        ("3 Q0 Apollo 11 60 -1 sys", "shifted"),
        ("#N/A Q0 new 60 -1 sys", "spreadsheet-error"),
        ("3 Q0 new 60 NaN sys", "bad-score"),
        ("3 Q0 new 60 -nan sys", "bad-score"),
        ("3 Q0 new 60 None sys", "bad-score"),
        ("3 Q0 new 60 tensor(0.5) sys", "bad-score"),
        ("3 Q0 new 60 1.5x sys", "bad-score"),
        ("3 Q0 new 60 −1 sys", "bad-score"),
        ("3 Q0 new 60 -1,5E-03 sys", "decimal-comma"),
        ("3 Q0 d7 60 -1 sys", "duplicate"),
        ("3 Q0 ne\0w 60 -1 sys", "bad-id"),
        ("3 Q0 ne\x7fw 60 -1 sys", "bad-id"),
        ("3 Q0 new\xa0 60 -1 sys", "bad-id"),
        ("3\u200b Q0 new 60 -1 sys", "bad-id"),
        (f"3 Q0 {'я' * 501} 60 -1 sys", "long-id"),
        (f"{'3' * 256} Q0 new 60 -1 sys", "long-id"),
    ],
)
@pytest.mark.usefixtures("small_chunks")
def test_a_bad_line_is_named_wherever_it_stands(line, code):
    for place in (200, 333, 400):
        lines = lines_of_run(400)
        lines.insert(place, line)
        verdict = check_run(source("\n".join(lines)))
        errors = [problem for problem in verdict.problems if problem.severity == "error"]
        assert (verdict.run, faults(errors)) == (None, {code: (place + 1,)})


def test_a_short_line_and_a_long_one_do_not_make_up_for_each_other():
    problems = check_run(source("7 Q0 a 1 3 s\n7 Q0 b 2 2\n7 Q0 c 3 1 s note\n")).problems
    assert faults(problems) == {"columns": (2,), "extra-columns": (3,)}


@pytest.mark.usefixtures("small_chunks")
def test_each_kind_of_problem_is_given_once_with_its_count_and_first_lines():
    lines = lines_of_run(600)
    lines[5::20] = [f"0 Q0 bad{n} 1 ? sys" for n in range(30)]
    lines += ["0 Q0 d1 2 49 other", "11 Q0 d1 2 49 sys", "99 Q0 d1 1 1"]
    rules = RunRules(topics=[str(n) for n in range(1, 14)], max_depth=48)
    problems = {problem.code: problem for problem in check_run(source("\n".join(lines)), rules).problems}
    assert {code: (problem.severity, problem.count) for code, problem in problems.items()} == {
        "bad-score": ("error", 30),
        "columns": ("error", 1),
        "duplicate": ("error", 2),
        "too-deep": ("error", 1),
        "several-tags": ("warning", 1),
        "missing-topics": ("warning", 2),
        "unknown-topics": ("warning", 1),
    }
    assert problems["bad-score"].lines == tuple(range(6, 206, 20))
    assert problems["duplicate"].lines == (601, 602)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7 Q0 a 0 3 s\n7 Q0 b 1 3 s\n7 Q0 c 2 1 s\n", {}),
        ("7 Q0 a 2 3 s\n7 Q0 b 1 3 s\n7 Q0 c 3 1 s\n8 Q0 c 1 5 s\n", {}),
        ("7 Q0 c 3 -inf s\n7 Q0 a 1.0 3 s\n7 Q0 b 2.0 2 s\n", {}),
        ("7 Q0 a 3 3 s\n7 Q0 b 1 3 s\n7 Q0 c 2 1 s\n", {"ranks-disagree": (1,)}),
        ("7 Q0 a 1 1 s\n7 Q0 b 2 2 s\n7 Q0 c 3 3 s\n", {"ranks-disagree": (2, 3)}),
        ("7 Q0 a 0.9 1 s\n7 Q0 b 0.5 2 s\n", {"odd-rank": (1, 2)}),
        ("7 Q0 a 1 2 s\n8 Q0 a 1 0 s\n8 Q0 b 2 0 s\n", {"all-tied": (2,)}),
        ("7 a 1\n7 b 2\n", {}),
        ("7 a 1000\n7 b 999\n", {"falling-ranks": (1,)}),
    ],
)
def test_what_is_legal_but_suspect_gets_a_warning(text, expected):
    assert faults(read_run(source(text)).warnings) == expected


def test_scores_are_not_taken_for_ranks():
    assert faults(check_run(source("7 a 0.9\n7 b 0.5\n")).problems) == {"bad-rank": (1, 2)}


def test_a_run_in_several_files_is_checked_as_one():
    texts = {"one": "7 Q0 a 1 3 s\n", "two": "8 Q0 a 1 3 s\n7 Q0 b 0 4 s\n"}
    run = read_run([source(text, name) for name, text in texts.items()])
    assert run.frame.rows() == [("7", "b", 4), ("7", "a", 3), ("8", "a", 3)]
    [problem] = check_run([source(texts["one"], "one"), source("\n7 Q0 a 2 1 s", "two")]).problems
    assert str(problem) == "two, line 2: a is listed twice for topic 7 (first in one, line 1). Remove one."


def test_a_tracks_rules_decide_the_verdict():
    def verdict(**rules):
        found = check_run(source("MB01 Q0 a 1 3 s\nMB02 Q0 a 1 3 s\nMB02 Q0 b 2 2 s\n"), RunRules(**rules))
        return found.run is not None, [problem.code for problem in found.problems]

    assert verdict(topics=["MB01", "MB02"], max_depth=2) == (True, [])
    assert verdict(max_depth=1) == (False, ["too-deep"])
    assert verdict(topics=["MB01", "MB02", "MB03"]) == (True, ["missing-topics"])
    assert verdict(topics=["MB01", "MB02", "MB03"], missing_topics_fail=True) == (False, ["missing-topics"])
    assert verdict(topics=["1", "2"]) == (False, ["no-shared-topic", "near-match"])


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"71 \t\n\r\0\x0b#x^,.-é", " Q0 ", "7 Q0 a 1 1 s\n", "7 0 a 1\n"])).map("".join))
def test_any_text_gets_a_verdict_that_can_be_stored(text):
    problems = list(check_run(source(text), RunRules(["7"], 1)).problems)
    try:
        problems += read_qrels(source(text), skip_bad=True).warnings
    except InputError as error:
        problems += error.problems
    assert all(map(str, problems))
    assert "\\u0000" not in json.dumps([problem.as_json() for problem in problems], allow_nan=False)


def test_grades_are_whole_and_on_the_scale():
    assert read_qrels(source("7 0 a 1.0\n7 0 b +2\n7 0 c -1\n"), grades=[1, 2]).frame["grade"].to_list() == [1, 2, -1]
    text = "7 0 a 1\n7 0 b 1,5\n7 0 c yes\n7 0 d 99999999999\n7 0 e 5\n7 0 f\n7 0 g inf\n"
    expected = {"bad-grade": (2, 3, 7), "huge-grade": (4,), "off-scale": (5,), "columns": (6,)}
    assert qrels_faults(text, grades=[0, 1]) == expected
    kept = read_qrels(source(text), grades=[0, 1], skip_bad=True)
    assert (kept.frame.rows(), faults(kept.warnings)) == ([("7", "a", 1)], expected)


def test_conflicting_judgments_are_never_settled_silently():
    text = "7 1 a 1\n7 1 b 1\n7 2 a 0\n7 1 b 1\n"
    assert qrels_faults(text) == {"conflict": (3,), "repeated": (4,)}
    assert read_qrels(source(text), skip_bad=True).frame.rows() == [("7", "b", 1)]
    assert len(read_qrels(source(text), subtopics=True)) == 3
    assert qrels_faults("7 0 ash 1 1\n7 0 ash 2 1\n") == {"two-strata": (2,)}


def test_files_joined_without_a_line_end_do_not_lose_a_result():
    lines = lines_of_run(100)
    with pytest.raises(InputError) as refusal:
        read_run(source("\n".join(lines[:50]) + "\n".join(lines[50:])))
    assert faults(refusal.value.problems) == {"joined": (50,)}
    remarks = read_run(source("".join(f"{line} and five more words here\n" for line in lines)))
    assert (len(remarks), list(faults(remarks.warnings))) == (100, ["extra-columns"])
