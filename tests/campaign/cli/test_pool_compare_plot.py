import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from campaign.cli.commands.plot import KINDS
from campaign.cli.main import main

# The rank of each topic's one relevant document, so AP is its reciprocal.
HITS = {"a.txt": [1, 1, 2, 1, 1, 1, 3, 1], "b.txt": [2, 4, 4, 5, 3, 2, 5, 4], "=c_.txt": [1, 2, 1, 1, 3, 1, 2, 2]}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("qrels").write_text("".join(f"{topic} 0 hit 1\n" for topic in range(8)))
    for name, hits in HITS.items():
        lines = [
            f"{topic} Q0 {'hit' if rank == hit else name[0] + str(rank)} {rank} {-rank} tag\n"
            for topic, hit in enumerate(hits)
            for rank in range(1, 6)
        ]
        Path(name).write_text("".join(lines))


def runpool(line, code=0):
    result = CliRunner().invoke(main, line.replace("RUNS", " ".join(HITS)).split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    if code:
        assert not result.stdout
    return result.stderr if code else result.stdout


def tsv(line):
    return list(csv.DictReader(io.StringIO(runpool(f"{line} --format tsv")), delimiter="\t"))


def test_pool_prints_topic_and_document():
    assert runpool("pool RUNS --depth 1 --topic 0 --topic 6") == "0 b1\n0 hit\n6 =1\n6 a1\n6 b1\n"
    assert runpool("pool RUNS --budget 1 --topic 0") == "0 hit\n"
    assert runpool("pool RUNS --budget 1 --topic 0 --exclude qrels") == "0 b1\n"
    assert runpool("pool RUNS --depth 2 --topic 0 --preview") == "depth\tsize\n1\t2\n2\t4\n"
    assert tsv("pool RUNS --depth 1 --topic 0")[1] == {
        "topic": "0",
        "document": "hit",
        "best_rank": "1",
        "sources": "=c_.txt,a.txt",
    }


def test_pool_samples_and_shuffles_by_seed():
    whole = runpool("pool RUNS --depth 5").splitlines()
    shuffled = runpool("pool RUNS --depth 5 --order shuffle").splitlines()
    assert sorted(shuffled) == whole != shuffled
    assert len({line.split()[0] for line in runpool("pool RUNS --depth 1 --sample-topics 3").splitlines()}) == 3
    rows = tsv("pool RUNS --strata 1:1,5:0.3")
    sampled = [f"{row['topic']} {row['document']}" for row in rows if row["sampled"] == "true"]
    assert len(sampled) < len(rows) == len(whole)
    assert sampled == runpool("pool RUNS --strata 1:1,5:0.3").splitlines()


def test_compare_gives_each_pairs_difference_and_p_values():
    rows = tsv("compare qrels RUNS -m AP")
    assert [(row["run_a"], row["run_b"]) for row in rows] == [
        ("a.txt", "b.txt"),
        ("a.txt", "=c_.txt"),
        ("b.txt", "=c_.txt"),
    ]
    a, b = 1 / np.array([HITS["a.txt"], HITS["b.txt"]])
    p = stats.ttest_rel(a, b).pvalue
    assert [float(rows[0][name]) for name in ("difference", "p", "p_adjusted")] == pytest.approx(
        [np.mean(a - b), p, 3 * p]
    )
    assert tsv("compare qrels a.txt b.txt --test randomisation")[0]["p"] == str(2 / 2**8)
    assert [float(row["p_adjusted"]) < 0.05 for row in tsv("compare qrels RUNS --test tukey")][:2] == [True, False]
    assert tsv("compare qrels a.txt a.txt")[0]["p"] == "1.0"


def test_compare_marks_its_tables():
    found = json.loads(runpool("compare qrels a.txt =c_.txt --baseline b.txt -m AP,P@5 --format json"))
    assert [(row["run"], row["marks"]) for row in found["results"]][::2] == [("a.txt", {"AP": "better"}), ("b.txt", {})]
    assert [(pair["measure"], pair["run_b"]) for pair in found["pairs"]] == [("AP", "b.txt")] * 2 + [
        ("P@5", "b.txt")
    ] * 2
    assert "a.txt    0.8542†" in runpool("compare qrels RUNS")
    assert '"\'=c_.txt",0.729' in runpool("compare qrels RUNS --format csv")
    assert r"=c\_.txt & 0.7292" in runpool("compare qrels RUNS --format latex")


@pytest.mark.parametrize("kind", KINDS)
def test_plot_writes_each_kind(kind):
    runs = {"curve": "=c_.txt --topic 4", "wins": "a.txt =c_.txt", "median": "=c_.txt a.txt"}.get(kind, "RUNS")
    runpool(f"plot {kind} qrels {runs} -o plot.svg --draws 100")
    assert (">AP<" if kind == "topics" else ">=c_") in Path("plot.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pool RUNS", "Choose one of"),
        ("pool RUNS --depth 0", "--depth"),
        ("pool RUNS --strata 10", "DEPTH:RATE"),
        ("pool RUNS --strata 10:20", "a rate above 0 and at most 1"),
        ("pool RUNS --depth 1 --topic 00", "No run answers '00'"),
        ("pool RUNS missing --depth 1", "missing"),
        ("compare qrels a.txt", "at least two runs"),
        ("compare qrels RUNS -m nDGC", "nDCG"),
        ("compare qrels RUNS --alpha nan", "--alpha"),
        ("plot means qrels RUNS -o plot.doc", ".svg"),
        ("plot means qrels RUNS -o nowhere/plot.pdf --draws 5", "cannot be written"),
        ("plot wins qrels RUNS -o plot.svg", "two runs"),
        ("plot curve qrels a.txt --topic 99 -o plot.svg", "not in the qrels"),
    ],
)
def test_a_mistake_exits_with_2_and_says_what_is_wrong(line, message):
    assert message in runpool(line, code=2)


def test_these_commands_do_not_load_django():
    imports = "; ".join(f"import campaign.cli.commands.{name}" for name in ("pool", "compare", "plot"))
    check = f"import sys; {imports}; assert not {{'django', 'matplotlib', 'scipy'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_pool_says_so_when_the_qrels_to_exclude_spell_their_topics_differently():
    Path("other").write_text("MB000 0 hit 1\n")
    for qrels, warned in (("other", True), ("qrels", False)):
        result = CliRunner().invoke(main, ["pool", "a.txt", "--depth", "1", "--exclude", qrels])
        assert (result.exit_code, "Nothing was left out" in result.stderr) == (0, warned)


def test_a_baseline_is_the_same_run_however_its_path_is_spelt():
    assert tsv("compare qrels RUNS --baseline ./a.txt") == tsv("compare qrels RUNS --baseline a.txt")
