import io
import subprocess
import sys

import ir_measures
import numpy as np
import pandas as pd
import polars as pl
import pytest

import evaluation
from evaluation import Evaluator, InputError, InputWarning, Qrels, Run, Scorer, as_qrels, as_run, evaluate

QRELS = {"7": {"41": 2, "42": 0, "43": 1}, "8": {"41": 1}}
RUN = {"7": {"42": 3.0, "41": 2.5, "44": 1.0}, "8": {"41": 0.5}}
WORSE = {"7": {"42": 1}, "8": {"40": 2, "41": 1}}


def table(nested, columns, ids=str):
    rows = [(ids(topic), ids(document), value) for topic in nested for document, value in nested[topic].items()]
    return dict(zip(columns.split(), map(list, zip(*rows, strict=True)), strict=True))


@pytest.fixture
def paths(tmp_path):
    (tmp_path / "qrels").write_text("7 0 41 2\n7 0 42 0\n7 0 43 1\n8 0 41 1\n")
    (tmp_path / "run").write_text("7 Q0 42 1 3 s\n7 Q0 41 2 2.5 s\n7 Q0 44 3 1 s\n8 Q0 41 1 0.5 s\n")
    return tmp_path / "qrels", tmp_path / "run"


def test_every_form_of_input_gives_the_same_scores(paths):
    terrier = table(QRELS, "qid docno label"), table(RUN, "qid docno score") | {"docid": [0, 1, 2, 3]}
    numbered = table(QRELS, "query_id doc_id relevance", int), table(RUN, "query_id doc_id score", int)
    forms = [
        paths,
        map(str, paths),
        (QRELS, RUN),
        (as_qrels(QRELS), as_run(RUN)),
        ({7: {41: np.int64(2), "42": 0, 43: 1.0}, 8: {41: 1}}, {7: {42: 3, 41: np.float32(2.5), 44: 1.0}, 8: {41: 0}}),
        map(pd.DataFrame, terrier),
        (pd.DataFrame(each).astype(object) for each in numbered),
        (pd.DataFrame(each).convert_dtypes() for each in numbered),
        (pd.DataFrame(each).astype({"qid": "category"}) for each in terrier),
        map(pl.DataFrame, numbered),
        map(pl.LazyFrame, terrier),
        (pd.DataFrame(each).rename(columns=str.title) for each in terrier),
        (pd.DataFrame(each).itertuples() for each in numbered),
        (ir_measures.read_trec_qrels(str(paths[0])), ir_measures.read_trec_run(str(paths[1]))),
    ]
    for qrels, run in forms:
        result = evaluate(qrels, run, ["AP", ir_measures.P(rel=2) @ 2])
        assert result.by_topic.drop("run").rows() == [("7", 0.25, 0.5), ("8", 1.0, 0.0)]
        assert result.means.drop("run").to_dicts() == [{"AP": 0.625, "P(rel=2)@2": 0.25}]


def test_runs_are_named_by_key_path_or_place(paths):
    evaluator = Evaluator(QRELS, "RR")
    assert evaluator.evaluate({"good": RUN, "worse": WORSE}).means.rows() == [("good", 0.75), ("worse", 0.25)]
    listed = evaluator.evaluate(run for run in (paths[1], WORSE, paths[1]))
    assert listed.means["run"].to_list() == [str(paths[1]), "run2", f"{paths[1]} (2)"]
    assert listed.by_topic.columns == ["run", "topic", "RR"]


def test_suspect_input_issues_a_warning():
    with pytest.warns(InputWarning, match="mine: .*topic 8 has no results"):
        assert evaluate(QRELS, {"mine": {"7": RUN["7"]}}, "RR").means["RR"].item() == 0.25
    with pytest.warns(InputWarning, match="the run has D41, and the qrels have 41"):
        evaluate(QRELS, {"7": {"D41": 1}, "8": {"D41": 1}})
    assert Evaluator({"7": QRELS["7"]}, "AP").evaluate({"7": {"42": 1}}).warnings == ()


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"7": {"41": float("nan")}}, "is not a number"),
        ({"7": {"41": None, "42": 1}}, "line 1: The score"),
        ({"7": {"a b": 1}}, "white space"),
        ({"7": {41: 1, "41": 2}}, "listed twice"),
        ({"9": {"41": 1}}, "shares no topic"),
        ({}, "no results"),
        (pd.DataFrame({"qid": [7.0], "docno": ["41"], "score": [1]}), "Ids must be text or whole numbers"),
        (pd.DataFrame({"qid": ["7", None], "docno": ["41", "42"], "score": [1, 2]}), "line 2: A topic id"),
        (pd.DataFrame({"qid": ["7"], "text": ["41"], "score": [1]}), "no document column"),
        (pl.DataFrame({"qid": ["7"], "docno": ["41"]}), "no score column"),
        (pl.DataFrame({"qid": ["7"], "docno": ["41"], "score": [[1]]}), "not numbers"),
    ],
)
def test_bad_data_is_refused_as_a_bad_file_is(run, message):
    with pytest.raises(InputError, match=message):
        evaluate(QRELS, run)


def test_stored_copies_open_whole_and_score_the_same(tmp_path, paths):
    run, qrels = as_run(paths[1]), as_qrels(paths[0], subtopics=True)
    stored_run, stored_qrels = tmp_path / "run[1].parquet", tmp_path / "qrels[1].parquet"
    run.write_parquet(stored_run)
    qrels.write_parquet(stored_qrels)
    assert pl.read_parquet(stored_run, glob=False).columns == ["topic", "document", "score"]
    scorer = Scorer(Qrels.read_parquet(stored_qrels), ["AP", "StRecall@1"])
    for opened in (lambda: stored_run, lambda: io.BytesIO(stored_run.read_bytes())):
        again = Run.read_parquet(opened())
        assert (again.frame.rows(), again.tag) == (run.frame.rows(), "s")
        assert Run.read_parquet(opened(), topics=["8", "9"]).frame.rows() == [("8", "41", 0.5)]
        assert scorer.score_parquet(opened()).means == scorer.score(run).means == {"AP": 0.625, "StRecall@1": 0.5}


def test_a_worker_can_score_a_run_whose_topics_were_all_dropped():
    scores = Scorer(as_qrels(QRELS), ["AP"]).score(as_run(RUN).only([]))
    assert scores.means == {"AP": 0}
    assert [(problem.code, problem.severity) for problem in scores.warnings] == [("no-shared-topic", "warning")]


def test_every_exported_name_can_be_imported():
    assert all(getattr(evaluation, name) for name in evaluation.__all__)
    assert not hasattr(evaluation, "absent")


def test_a_capitalised_score_column_is_not_passed_over_for_the_ranks():
    frame = pd.DataFrame({"qid": "7", "docno": ["41", "42"], "Score": [1.0, 2.0], "rank": [1, 2]})
    assert as_run(frame).frame["document"].to_list() == ["42", "41"]


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ({7: {41.0: 2, 42: 1}}, "“41.0” is of type float"),
        ({"7": {b"41": 1}}, "is of type bytes"),
        ({"7": {"4\udc80": 1}}, "control character"),
        (pd.DataFrame([["7", "41", 1, 2]], columns=["qid", "docno", "score", "score"]), "two columns named “score”"),
    ],
)
def test_ids_and_columns_that_would_be_misread_are_refused(run, cause):
    with pytest.raises(InputError, match=f"^mine: .*{cause}"):
        evaluate(QRELS, {"mine": run})


def test_importing_leaves_the_garbage_collector_as_it_was():
    program = """if True:
        import gc, evaluation
        evaluation.Source
        assert gc.isenabled() and not gc.get_freeze_count()
        gc.freeze()
        evaluation.Run
        assert gc.isenabled() and gc.get_freeze_count()
        gc.disable()
        evaluation.Scorer
        assert not gc.isenabled()
    """
    subprocess.run([sys.executable, "-c", program], check=True)
