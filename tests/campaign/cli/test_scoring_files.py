import csv
import gzip
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from campaign.cli.main import main
from evaluation.measures.definition import DEFINITIONS

CASES = tomllib.loads(Path(__file__).with_name("surprising_inputs.toml").read_text(encoding="utf-8"))
QRELS = "7 0 ash 2\n7 0 birch 1\n8 0 oak 1\n"
RUN = "7 Q0 birch 1 3 sys\n7 Q0 elm 2 2 sys\n7 Q0 ash 3 1 sys\n8 Q0 oak 1 1 sys\n"


def runpool(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines(), delimiter="\t"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("qrels").write_text(QRELS)
    Path("run").write_text(RUN)


@pytest.mark.parametrize("name", CASES)
def test_inputs_on_which_other_scorers_go_wrong(name):
    case = CASES[name]
    Path("qrels").write_bytes(case["qrels"].encode())
    Path("run").write_bytes(case["run"].encode())
    result = runpool("eval", "qrels", "run", "--format", "tsv", *(f"-m{each}" for each in case.get("scores", ["AP"])))
    if "refused" in case:
        assert (result.exit_code, result.stdout) == (2, "")
        assert case["refused"] in result.stderr
        return
    assert {row["measure"]: round(float(row["value"]), 4) for row in rows(result)} == case["scores"]
    assert case["warning"] in result.stderr if "warning" in case else result.stderr == ""


@pytest.mark.parametrize(("campaign", "figures"), [("dl19", 814), ("robust03", 68)])
def test_every_published_figure_is_reproduced(real_data, campaign, figures):
    folder = real_data / campaign
    with (folder / "published.tsv").open() as file:
        published = {(row["run"], row["measure"]): row["value"] for row in csv.DictReader(file, delimiter="\t")}
    measures = " ".join(measure for _, measure in published)
    result = runpool("eval", folder / "qrels.txt", *folder.glob("runs/*"), "-m", measures, "--format", "tsv")
    ours = {(Path(row["run"]).stem, row["measure"]): f"{float(row['value']):.4f}" for row in rows(result)}
    assert len(published) == figures
    assert ours == published


def test_tsv_has_names_as_typed_and_values_in_full():
    result = runpool("eval", "qrels", "./run", "-q", "-m", "map", "-m", "P( rel=2 )@3", "--format", "tsv")
    assert result.stdout.splitlines() == [
        "run\tmeasure\ttopic\tvalue",
        f"./run\tmap\t7\t{(1 + 2 / 3) / 2}",
        "./run\tmap\t8\t1.0",
        f"./run\tmap\tall\t{((1 + 2 / 3) / 2 + 1) / 2}",
        f"./run\tP( rel=2 )@3\t7\t{1 / 3}",
        "./run\tP( rel=2 )@3\t8\t0.0",
        f"./run\tP( rel=2 )@3\tall\t{1 / 6}",
    ]


def test_the_table_names_the_threshold_where_it_applies():
    result = runpool("eval", "qrels", "run", "-l2", "-m", "RR, nDCG@1 NumRel")
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["run", "RR(rel=2)", "nDCG@1", "NumRel(rel=2)"],
        ["run", "0.1667", "0.7500", "1"],
    ]


def test_json_for_a_packed_run_on_standard_input():
    result = runpool("eval", "qrels", "-", "-q", "-m", "P@2", "--format", "json", input=gzip.compress(RUN.encode()))
    assert json.loads(result.stdout) == [
        {"run": "-", "means": {"P@2": 0.5}, "topics": {"7": {"P@2": 0.5}, "8": {"P@2": 0.5}}}
    ]


def test_the_faults_of_all_runs_are_given_and_no_scores():
    Path("bad").write_text("7 Q0 ash 1 high sys\n")
    result = runpool("eval", "qrels", "bad", "run", "absent")
    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.split(":")[1] for line in result.stderr.splitlines()] == [" bad, line 1", " absent"]


def test_swapped_files_are_noticed():
    assert "swapped" in runpool("eval", "run", "qrels").stderr
    assert "swapped" in runpool("eval", "qrels", "qrels").stderr


def test_two_columns_serve_only_measures_that_ignore_order():
    Path("run").write_text("7 ash\n7 elm\n8 oak\n")
    result = runpool("eval", "qrels", "run", "-m", "SetP", "--format", "tsv")
    assert (rows(result)[0]["value"], result.stderr) == ("0.75", "")
    assert "give no order" in runpool("eval", "qrels", "run", "-m", "SetP AP").stderr


def test_scoring_loads_nothing_heavy():
    program = (
        "import sys; from campaign.cli.main import main\n"
        "main(['eval', 'qrels', 'run'], standalone_mode=False)\n"
        "main(['trec_eval', 'qrels', 'run'], standalone_mode=False)\n"
        "print(sorted({'django', 'scipy', 'matplotlib', 'pandas', 'lxml', 'rich', 'httpx'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert output.splitlines()[-1] == "[]"


def test_measures_are_listed_with_their_formulas():
    listing = runpool("measures").stdout
    assert {line.split("@")[0] for line in listing.splitlines()} >= set(DEFINITIONS)
    assert "h(k)/k" in runpool("measures", "P_10").stdout
    assert "Did you mean Bpref?" in runpool("measures", "Bperf").stderr


def test_the_reference_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "measures.md"
    assert page.read_text(encoding="utf-8") == runpool("measures", "--format", "markdown").stdout
