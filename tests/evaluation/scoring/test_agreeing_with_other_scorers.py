"""Random campaigns with ties, graded and negative labels and missing topics, scored by us and by an oracle."""

import random

import ir_measures
import numpy as np
import polars as pl
import pyndeval
import pytest
import pytrec_eval
from pyNTCIREVAL import Labeler, metrics
from sklearn import metrics as sklearn_metrics

from evaluation import Evaluator, Scorer, as_qrels, as_run, grouped
from evaluation.measures.definition import DEFINITIONS

pytestmark = pytest.mark.parametrize("seed", range(6))

TREC_NAMES = """num_ret num_rel num_rel_ret map Rprec bpref recip_rank P recall infAP Rprec_mult utility binG G ndcg
    ndcg_rel Rndcg ndcg_cut map_cut relative_P success set_P set_relative_P set_recall set_map set_F
    num_nonrel_judged_ret gm_map gm_bpref"""


def campaign(seed, ties=True):
    """Scores are whole numbers, which the oracles' 32 bits hold exactly."""
    draw, qrels, run = random.Random(seed), {}, {"unjudged": {"d1": 1.0}}
    for topic in map(str, draw.sample(range(100), 25)):
        documents = [f"d{number}" for number in draw.sample(range(150), draw.choice([2, 5, 30, 120]))]
        grades = draw.choice([[0], [0, 1], [1], [-1, 0, 0, 0, 1, 2, 3], [-2, -1, 0, 4]])
        judged = draw.sample(documents, draw.randint(1, len(documents)))
        # trec_eval crashes on a topic with only negative grades.
        qrels[topic] = {each: draw.choice(grades) for each in judged} | {judged[0]: draw.choice([0, 1])}
        if draw.random() < 0.9:
            found = draw.sample(documents, draw.randint(1, len(documents)))
            most = draw.choice([2, 10, 1000])
            run[topic] = {each: float(draw.randrange(most) if ties else at) for at, each in enumerate(found)}
    return qrels, run


def ours(qrels, run, measures, **options):
    [scores] = Evaluator(qrels, measures, **options).evaluate(run).scores.values()
    return scores.by_topic.rows_by_key("topic", named=True, unique=True), scores.means


def close(value):
    return pytest.approx(value, abs=1e-9, rel=0)


def in_order(scores):
    return sorted(scores, key=lambda document: (scores[document], document), reverse=True)


@pytest.mark.parametrize(("level", "judged_only"), [(1, False), (2, False), (1, True)])
def test_trec_evals_measures_agree_with_pytrec_eval(seed, level, judged_only):
    qrels, run = campaign(seed)
    names = TREC_NAMES.split()
    oracle = pytrec_eval.RelevanceEvaluator(qrels, {*names, "iprec_at_recall", "11pt_avg"}, level, judged_only)
    theirs = oracle.evaluate(run)
    options = f"judged_only={judged_only}"
    asked = {name: f"{name}({options})" for name in next(iter(theirs.values()))}
    asked |= {f"iprec_at_recall_{n / 10:.2f}": f"TrecIPrec(version=9,{options})@{n / 10}" for n in range(11)}
    asked["11pt_avg"] = f"TrecAP11(version=9,{options})"
    topics, means = ours(qrels, run, asked.values(), relevant_from=level)
    for topic, values in theirs.items():
        mine = {name: topics[topic][typed] for name, typed in asked.items()}
        mine |= {name: np.log(max(mine[name], 1e-5)) for name in ("gm_map", "gm_bpref")}
        # When no judged document is left, trec_eval divides by zero here and there.
        if mine["num_ret"]:
            assert mine == close(values)
    assert means[asked["map"]] == close(sum(values["map"] for values in theirs.values()) / len(qrels))
    logs = [theirs[topic]["gm_map"] if topic in theirs else np.log(1e-5) for topic in qrels]
    assert means[asked["gm_map"]] == close(np.exp(np.mean(logs)))


def test_our_names_mean_what_they_do_in_ir_measures(seed):
    names = """AP MAP@10 AP(rel=2) AP(judged_only=True) P(rel=2)@10 P(judged_only=True)@5 R@20 Rprec MRR Bpref infAP
        nDCG nDCG@5 nDCG(gains={0:0,1:1,2:3})@10 nDCG(judged_only=True)@10 Success(rel=2)@3 SetP SetP(relative=True)
        SetR SetF SetF(beta=0.5) SetAP"""
    # ir_measures breaks ties the other way in the last two.
    for ties, typed in ((True, names.split()), (False, ["RR@3", "Judged@10"])):
        qrels, run = campaign(seed, ties)
        if not ties:  # It also takes a negative grade for a judgment.
            qrels = {topic: {each: max(grade, 0) for each, grade in row.items()} for topic, row in qrels.items()}
        topics, means = ours(qrels, run, typed)
        for name in typed:
            theirs = {each.query_id: each.value for each in ir_measures.parse_measure(name).iter_calc(qrels, run)}
            assert {topic: values[name] for topic, values in topics.items()} == close(theirs), name
            assert means[name] == close(np.mean(list(theirs.values())))


def test_graded_measures_agree_with_ntcireval(seed):
    qrels, run = campaign(seed)
    qrels = {topic: {each: max(grade, 0) for each, grade in row.items()} for topic, row in qrels.items()}
    linear, exponential = [1, 2, 3, 4], [1, 3, 7, 15]
    oracles = {
        "Q": lambda counts: metrics.QMeasure(counts, linear, 1),
        "Q(beta=0.5,gains={2:3,3:7,4:15})@5": lambda counts: metrics.QMeasure(counts, exponential, 0.5, 5),
        "nERR(max_gain=4)@10": lambda counts: metrics.nERR(counts, linear, 10),
        "nERR(gains={2:3,3:7,4:15})@3": lambda counts: metrics.nERR(counts, exponential, 3),
        "ERR": lambda counts: metrics.ERR(counts, exponential),
        "RBP(p=0.7,gains={1:0.25,2:0.5,3:0.75,4:1})": lambda counts: metrics.RBP(counts, linear, 0.7),
        "RBP": lambda counts: metrics.RBP(counts, [1, 1, 1, 1], 0.8),
        "nDCG(dcg='exp-log2')@10": lambda counts: metrics.MSnDCG(counts, exponential, 10),
    }
    topics, _ = ours(qrels, run, oracles)
    for topic in qrels.keys() & run.keys():
        labeler = Labeler(qrels[topic])
        counts, ranking = labeler.compute_per_level_doc_num(5), labeler.label(in_order(run[topic]))
        theirs = {name: oracle(counts).compute(ranking) if any(counts[1:]) else 0 for name, oracle in oracles.items()}
        assert topics[topic] == close(theirs)


@pytest.mark.parametrize(("level", "alpha", "beta"), [(1, 0.5, 0.5), (2, 0.25, 0.8)])
def test_diversity_measures_agree_with_ndeval(seed, level, alpha, beta):
    flat, run = campaign(seed, ties=False)
    draw = random.Random(seed)
    qrels = [
        (topic, str(subtopic), document, draw.choice([-2, 0, 0, 1, 2]))
        for topic in flat
        for subtopic in range(1, draw.randint(2, 7))
        for document in flat[topic]
    ]
    a, both = f"(alpha={alpha})", f"(alpha={alpha},beta={beta})"
    cut = {"alpha-nDCG": f"alpha_nDCG{a}", "alpha-DCG": f"alpha_DCG{a}", "ERR-IA": f"ERR_IA{a}"}
    cut |= {"nERR-IA": f"nERR_IA{a}", "P-IA": "P_IA", "strec": "StRecall"}
    names = {f"{theirs}@{k}": f"{mine}@{k}" for theirs, mine in cut.items() for k in (2, 5, 20)}
    names |= {"NRBP": f"NRBP{both}", "nNRBP": f"nNRBP{both}", "MAP-IA": "AP_IA"}
    frame = pl.DataFrame(qrels, schema=["topic", "subtopic", "document", "grade"], orient="row")
    topics, _ = ours(frame, run, names.values(), relevant_from=level)
    results = [(topic, document, score) for topic in run for document, score in run[topic].items()]
    theirs = pyndeval.RelevanceEvaluator(qrels, names, level, alpha, beta).evaluate(results)
    assert len(theirs) > 15
    for topic, values in theirs.items():
        # With no relevant document, ndeval divides by zero.
        expected = {names[name]: 0 if np.isnan(value) else value for name, value in values.items()}
        assert topics[topic] == close(expected)


def test_classification_measures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, guess = random.random((2, 60, 8)) < random.random(8) ** 2
    qrels = {category: dict(enumerate(column.astype(int).tolist())) for category, column in enumerate(truth.T)}
    run = {category: dict.fromkeys(np.flatnonzero(column).tolist(), 1) for category, column in enumerate(guess.T)}
    expected = {}
    for kind in ("Micro", "Macro"):
        found = sklearn_metrics.precision_recall_fscore_support(truth, guess, average=kind.lower(), zero_division=0)
        error = sklearn_metrics.hamming_loss(truth, guess)
        names = (kind + name for name in ("P", "R", "F1", "Error", "Accuracy"))
        expected |= dict(zip(names, [*found[:3], error, 1 - error], strict=True))
    expected["SetFbeta(beta=2)"] = sklearn_metrics.fbeta_score(truth, guess, beta=2, average="macro", zero_division=0)
    assert ours(qrels, run, expected)[1] == close(expected)


def test_with_nothing_left_unsampled_the_inferred_measures_are_the_plain_ones(seed):
    qrels, run = campaign(seed)
    draw = random.Random(seed)
    rows = [(topic, each, draw.choice("abc"), max(grade, 0)) for topic in qrels for each, grade in qrels[topic].items()]
    frame = pl.DataFrame(rows, schema=["topic", "document", "stratum", "grade"], orient="row")
    for values in ours(frame, run, "infNDCG nDCG infNDCG@5 nDCG@5 xinfAP AP")[0].values():
        assert [values["infNDCG"], values["infNDCG@5"]] == close([values["nDCG"], values["nDCG@5"]])
        assert values["xinfAP"] == pytest.approx(values["AP"], abs=1e-4)


@pytest.mark.parametrize("different_hashes", [1, 5])
def test_hash_collisions_change_no_score(seed, monkeypatch, different_hashes):
    qrels, run = campaign(seed)
    expected = ours(qrels, run, "AP Bpref nDCG infAP Judged")
    monkeypatch.setattr(grouped, "hashes", lambda ids: ids.hash().to_numpy() % np.uint64(different_hashes))
    monkeypatch.setattr(grouped, "ODD", np.uint64(0))
    monkeypatch.setattr(grouped, "BLOCK_ROWS", 200)
    assert ours(qrels, run, "AP Bpref nDCG infAP Judged") == expected


def test_a_score_does_not_depend_on_the_other_measures_asked_for(seed):
    flat, run = campaign(seed)
    rows = [(topic, each[-1], each, grade) for topic in flat for each, grade in flat[topic].items()]
    frame = pl.DataFrame(rows, schema=["topic", "subtopic", "document", "grade"], orient="row")
    qrels, run = as_qrels(frame, subtopics=True), as_run(run)
    names = [name + "@1" * definition.needs_cutoff for name, definition in DEFINITIONS.items()]
    names += ["AP(rel=0)", "AP(rel=-2)", "AP(judged_only=True)", "nDCG(gains={0:1})", "PFound(chances={-2:0.1})"]
    # Each seed takes its share of the names and tries them at both thresholds.
    for level in (0, 1):
        options = {"relevant_from": level, "judged_grades": [-2]}
        together = Scorer(qrels, [*names[seed::6], "Judged"], **options).score(run).by_topic
        for name in names[seed::6]:
            assert Scorer(qrels, [name], **options).score(run).by_topic[name].equals(together[name]), name
