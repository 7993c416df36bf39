import random
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from campaign.cli.main import main

QRELS = "7 0 ash 2\n7 0 birch 0\n7 0 cedar -1\n7 0 fir 12\n8 0 oak 1\n"
RUN = "7 Q0 elm 1 5 one\n7 Q0 cedar 2 4 one\n7 Q0 ash 3 3 one\n7 Q0 birch 4 2 one\n7 Q0 fir 5 1 one\n"
WHOLE_RUN = RUN + "8 Q0 oak 1 1 one\n"


def trec_eval(arguments, **options):
    return CliRunner().invoke(main, ["trec_eval", *arguments.split()], catch_exceptions=False, **options)


def table(flags, run=WHOLE_RUN):
    result = trec_eval(f"{flags} qrels -", input=run)
    assert result.exit_code == 0, result.stderr
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("qrels").write_text(QRELS)
    Path("run").write_text(RUN)


@pytest.mark.parametrize("number", range(1, 10))
def test_trec_evals_own_cases_match_byte_for_byte(real_data, monkeypatch, number):
    def without_rbp(text):  # trec_eval's values for it depend on the other measures asked for.
        return [line.rpartition(b"\t")[0] if line.startswith(b"rbp") else line for line in text.split(b"\n")]

    monkeypatch.chdir(real_data / "trec_eval")
    expected, arguments = Path("cases.tsv").read_text().splitlines()[number].split("\t")
    assert without_rbp(trec_eval(arguments).stdout_bytes) == without_rbp(Path(expected).read_bytes())


@pytest.mark.skipif(not shutil.which("trec_eval"), reason="trec_eval is not on PATH")
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-q -m all_trec -m yaap",
        "-q -c -m all_trec -m yaap",
        "-qn -l2 -M 7 -m all_trec",
        "-q -J -M20 -m all_trec",
        "-c -m set -N 500 -m utility.1,-2,-0.5,0.25 -m set_F.0.25",
        "-q -m ndcg.1=3,2=9,0=-1 -m G.1=2,3=7 -m Rndcg.1=4 -m ndcg_rel.2=5 -m P.7,3 -m P.9 -m 11pt_avg.0.2,0.6",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_compat_9_prints_what_version_9_prints(flags, seed):
    if "version 9" not in subprocess.run(["trec_eval", "-v"], capture_output=True, text=True, check=False).stderr:
        pytest.skip("the trec_eval on PATH is not version 9")
    draw, qrels, run = random.Random(seed), [], []
    for topic in range(20):
        documents = [f"d{number}" for number in draw.sample(range(200), draw.randint(2, 60))]
        # Version 9 crashes on a topic with only negative grades, and prints NaN when -J leaves nothing.
        qrels += [f"{topic} 0 top {draw.choice([0, 1])}"]
        qrels += [f"{topic} 0 {each} {draw.choice([-1, 0, 0, 1, 2, 3])}" for each in documents[1::2]]
        if topic % 7:
            run += [f"{topic} Q0 top 0 99 t"]
            scores = (draw.randint(1, 20) + draw.random() * 1e-9 for _ in documents)
            run += [f"{topic} Q0 {each} 0 {next(scores)} t" for each in draw.sample(documents, len(documents) * 3 // 4)]
    Path("qrels").write_text("\n".join(qrels) + "\n")
    Path("run").write_text("\n".join(run) + "\n")
    theirs = subprocess.run(["trec_eval", *flags.split(), "qrels", "run"], capture_output=True, text=True, check=True)
    assert trec_eval(f"--compat 9 {flags} qrels run").stdout.splitlines() == theirs.stdout.splitlines()


def test_the_layout_is_trec_evals():
    assert trec_eval("-c -m map -m runid -m num_q qrels run").stdout == (
        "runid                 \tall\tone\nnum_q                 \tall\t2\nmap                   \tall\t0.1833\n"
    )


def test_a_missing_topic_stops_version_10_and_is_skipped_by_version_9():
    refused = trec_eval("qrels run")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "judged topics: 8. Give -c" in refused.stderr
    assert table("--compat 9 -m map", RUN) == ["map all 0.3667"]
    assert table("-cq -m map", RUN) == ["map 7 0.3667", "map 8 0.0000", "map all 0.1833"]
    assert table("--compat 9 -cq -m map", RUN) == ["map 7 0.3667", "map all 0.1833"]


def test_version_9_ties_scores_that_are_equal_in_32_bits():
    run = "7 Q0 ash 1 0.700000002 s\n7 Q0 birch 2 0.700000001 s\n8 Q0 oak 1 1 s\n"
    assert table("-m recip_rank", run) == ["recip_rank all 1.0000"]
    assert table("-m recip_rank --compat 9", run) == ["recip_rank all 0.7500"]


def test_each_version_has_its_own_recall_cut_off():
    Path("qrels").write_text("7 0 d1 1\n7 0 d4 1\n7 0 d10 1\n")
    run = "".join(f"7 Q0 d{rank} {rank} {-rank} s\n" for rank in range(1, 11))
    assert table("-m 11pt_avg", run) == ["11pt_avg all 0.6909"]
    assert table("-m 11pt_avg --compat 9", run) == ["11pt_avg all 0.6273"]


def test_the_depth_applies_before_unjudged_documents_are_dropped():
    assert table("-qn -m relstring") == ["relstring 7 '-.20>'", "relstring 8 '1'"]
    assert table("-qnJ -M4 -m relstring.3") == ["relstring_3 7 '20'", "relstring_3 8 '1'"]
    assert table("--Judged_docs_only --Max_retrieved_per_topic=2 --measure num_ret") == ["num_ret all 1"]


def test_rows_keep_their_order_and_the_first_parameters_win():
    names = [row.split()[0] for row in table("-m rbp -m yaap -m ndcg -m ideal_dcg -m dcg -m G -m P.7,3 -m P.9")]
    assert names == ["P_3", "P_7", "G", "dcg", "ideal_dcg", "ndcg", "yaap", "rbp"]
    assert [row for row in table("-m official -m P.2") if row.startswith("P_")] == ["P_2 all 0.2500"]


def test_trec_evals_defects_are_not_reproduced():
    assert table("-m rbp")[0] in table("-m all_trec")
    assert table("-c -l2 -m num_rel") == ["num_rel all 2"]
    assert "rbp_resid 8 0.9000" in table("-q -m rbp_resid")
    assert "nan" not in " ".join(table("-q -J -M1 -m all_trec"))
    # Topic 7's ideal has fir (1.5) above ash (1.2): 1.5 + 1.2/log2(3).
    assert "ideal_dcg_2=1.2,12=1.5 7 2.2571" in table("-q -m ideal_dcg.2=1.2,12=1.5")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-Z means", "not supported"),
        ("-R prefs", "not supported"),
        ("-Rqrels_jg", "not supported"),
        ("-m all_prefs", "not supported"),
        ("-m prefs_simp", "not supported"),
        ("-m P_avgjg", "not supported"),
        ("-m P_10", "Did you mean P.10?"),
        ("-m ndgc_cut.10", "Did you mean ndcg_cut?"),
        ("-m P.ten", "parameters of P.ten"),
        ("-m P.0", "cannot be 0"),
        ("-m utility.1,2", "weights cannot be"),
    ],
)
def test_what_cannot_be_done_is_refused_clearly(flags, message):
    result = trec_eval(f"-c {flags} qrels run")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
