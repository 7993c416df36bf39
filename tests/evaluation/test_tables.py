import csv
import io
import json
import shutil
import subprocess

import numpy as np
import pytest

from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import compare_runs
from evaluation.tables import Column, ResultTable, latex_text, marks_note, spreadsheet_text

NAMES = ["=1+1", "<b>", "a_b%", "[x]", "*$y$", r"\input{z}", "a--b&c#~^", "-2"]


def table(names=NAMES, baseline=None):
    values = np.random.default_rng(0).random((len(names), 20)) / 10
    values[:2] += 0.5
    comparison = compare_runs(ScoreMatrix(names, list(map(str, range(20))), values, "P_10"), "t", baseline=baseline)
    errors = Column("error", [None, -0.25, *[0.5] * (len(names) - 2)], higher_is_better=False)
    return ResultTable(
        {"run": names}, [Column.tested(comparison, names), errors], "50% of <it>", marks_note(comparison)
    )


def test_csv_keeps_names_as_text_and_scores_as_numbers():
    header, *rows = csv.reader(io.StringIO(table().to_csv()), quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["run", "P_10", "P_10 significance", "error"]
    assert [row[0] for row in rows] == ["'=1+1", *NAMES[1:-1], "'-2"]
    assert [row[1] for row in rows] == table().columns[0].scores
    assert [row[2:] for row in rows[:3]] == [["top", ""], ["top", -0.25], ["", 0.5]]


@pytest.mark.parametrize(
    ("text", "safe"),
    [("@x", "'@x"), (" +1", "' +1"), ("a;=1", "a;'=1"), ("a\n=1", "a\n'=1"), ("bm25-rm3", "bm25-rm3"), ("", "")],
)
def test_no_part_of_a_cell_starts_a_formula(text, safe):
    assert spreadsheet_text(text) == safe


def test_json_has_scores_and_marks_against_a_baseline():
    found = json.loads(table(baseline="<b>").to_json())
    assert found["note"] == "↑ Better, ↓ worse than <b> (paired t test with Holm's correction, α = 0.05)."
    assert [row["marks"] for row in found["results"][:3]] == [{}, {}, {"P_10": "worse"}]
    assert (found["results"][0]["run"], found["results"][0]["scores"]["error"]) == ("=1+1", None)


def test_latex_escapes_names_and_marks_the_best():
    latex = table().to_latex()
    assert r"run & P\_10 & error \\" in latex
    assert latex.count(r"\rlap{\textsuperscript{$\dagger$}}") == 2
    assert r"\textbf{$-$0.2500}" in latex
    assert latex_text("<b> a_b% \\x{}\n\n--") == r"\textless{}b\textgreater{} a\_b\% \textbackslash{}x\{\}  -{}-"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    tables = table().to_latex() + table([*NAMES, *(f"`r'\"|{n}" for n in range(90))], "[x]").to_latex()
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{tables}\\end{{document}}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
