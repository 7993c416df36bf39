"""Measures that have no oracle, each derived by hand from its formula."""

from fractions import Fraction
from math import log, log2

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation import InputError, Scorer, as_qrels, as_run
from evaluation.measures.definition import DEFINITIONS

# The ranking is: non-relevant, grade 1, outside the pool, grade 2, pooled but not judged. One of grade 1 is missed.
GRADES = {"no": 0, "one": 1, "two": 2, "pooled": -1, "missed": 1}
RANKING = ["no", "one", "outside", "two", "pooled"]


def run_of(ranking):
    return as_run({"7": {document: -rank for rank, document in enumerate(ranking)}})


def score(measure, grades=GRADES, ranking=RANKING, **options):
    qrels = as_qrels(grades if isinstance(grades, pl.DataFrame) else {"7": grades})
    return pytest.approx(Scorer(qrels, [measure], **options).score(run_of(ranking)).means[measure], abs=1e-12)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("DCG", 1 / log2(3) + 2 / log2(5)),
        ("IDCG", 2 + 1 / log2(3) + 1 / log2(4)),
        ("IDCG(dcg='exp-log2')@2", 3 + 1 / log2(3)),
        # The precisions at the hits add up to S = 1/2 + 2/4, and R = 3.
        ("YAAP", log((1 + 1) / (1 + 3 - 1))),
        ("Judged@4", 3 / 4),
        ("Judged@10", 3 / 5),
        ("Unjudged@10", 2 / 10),
        ("RBP(p=0.5,rel=2)", 0.5 * 0.5**3),
        # Ranks 3 and 5 are unjudged, and the tail starts after rank 5.
        ("RBPResidual(p=0.5)", 0.5**5 + 0.5 * (0.5**2 + 0.5**4)),
        ("RBPResidual(p=0.5)@2", 0.5**2),
        ("rbp", 0.1 * (1 / 2 * 0.9 + 2 / 2 * 0.9**3)),
        ("rbp_resid", 0.9**5 + 0.1 * (0.9**2 + 0.9**4)),
        ("ERR(max_rel=2)@4", 1 / 4 / 2 + (1 - 1 / 4) * 3 / 4 / 4),
        ("PFound@10", 0.85 * 0.4 + 0.85**3 * 0.6 * 0.4),
        ("PFound@3", 0.85 * 0.4),
        ("PFound(chances={1:0.1,2:0.7},p_break=0.5)", 0.5 * 0.1 + 0.5**3 * 0.9 * 0.7),
        ("RomipRR", 0.9),
        ("RomipRR(rel=2)", 0.7),
        # One judged non-relevant document is above both hits.
        ("RomipBpref", 2 * (1 - 1 / 3) / 3),
        ("RomipBpref10", 2 * (1 - 1 / 13) / 3),
        ("Utility(weights=[2,-1,-3,0.5],documents=100)", 2 * 2 - 3 - 3 * 1 + 0.5 * (100 - 5 - 1)),
    ],
)
def test_one_ranking_under_each_formula(measure, expected):
    assert score(measure) == expected


def test_romips_ladder_ends_at_rank_10():
    assert [score("RomipRR", {str(rank): 1}, map(str, range(1, 13))) for rank in (1, 10, 11, 12)] == [1, 0.1, 0, 0]


def test_ntcirs_example():
    grades = {"a": 2, "b": 1, "c": 0}
    assert score("Q", grades, "bca") == ((1 + 1) / (1 + 2) + (2 + 3) / (3 + 3)) / 2
    assert score("nERR", grades, "bca") == (1 / 3 + 2 / 3 * 2 / 3 / 3) / (2 / 3 + 1 / 3 * 1 / 3 / 2)


def test_a_stratified_sample():
    # The top stratum is judged whole (w = 1). Of the five in the deep one, two were sampled (w = 2.5).
    rows = [("a", "top", 2), ("b", "top", 0), ("c", "deep", 1), ("d", "deep", 0), *((x, "deep", -1) for x in "efg")]
    qrels = pl.DataFrame(rows, schema=["document", "stratum", "grade"], orient="row").with_columns(topic=pl.lit("7"))
    ranking, e = ["e", "a", "outside", "b", "c"], 1e-5
    at_a = (1 + 1 * (0 + e) / (0 + 3 * e)) / 2
    at_c = (1 + 2 * (1 + e) / (2 + 3 * e) + 1 * (0 + e) / (0 + 3 * e)) / 5
    assert score("xinfAP", qrels, ranking) == (1 * at_a + 2.5 * at_c) / (1 + 2.5)
    # Two deep documents were retrieved and one of them sampled. The ideal has one of grade 2 and, for 2.5, two of 1.
    assert score("infNDCG", qrels, ranking) == (2 / log2(3) + 2 * 1 / log2(6)) / (2 + 1 / log2(3) + 1 / log2(4))
    # Now 2.5 documents of grade 2 take ranks 1 and 2, and the one of grade 1 comes at rank 3.5.
    swapped = qrels.with_columns(pl.col("grade").replace({1: 2, 2: 1}))
    assert score("infNDCG", swapped, ranking) == (1 / log2(3) + 2 * 2 / log2(6)) / (2 + 2 / log2(3) + 1 / log2(4.5))


def test_the_two_macro_f1s_differ():
    qrels = as_qrels({"sport": {"a": 1, "b": 1}, "art": {"c": 1}})
    run = as_run({"sport": {"a": 1}, "art": {"b": 1, "c": 1, "d": 1}}, ranked=False)
    means = Scorer(qrels, ["MacroF1", "RomipMacroF1", "MicroError", "MicroError(documents=10)"]).score(run).means
    precision, recall = (1 + 1 / 3) / 2, (1 / 2 + 1) / 2
    assert means["MacroF1"] == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert means["RomipMacroF1"] == pytest.approx(2 * precision * recall / (precision + recall))
    # Three wrong decisions: b is missed for sport, and b and d are given to art.
    assert (means["MicroError"], means["MicroError(documents=10)"]) == (3 / 6, 3 / 20)


def test_a_scale_can_declare_a_negative_grade_judged():
    grades, ranking = {"junk": -2, "good": 1}, ["junk", "good"]
    assert (score("Bpref", grades, ranking), score("Judged@2", grades, ranking)) == (1, 0.5)
    assert [score(name, grades, ranking, judged_grades=[-2]) for name in ("Bpref", "Judged@2")] == [0, 1]
    assert score("nDCG", grades, ranking, judged_grades=[-2]) == 1 / log2(3)


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 12))
def test_interpolated_precision_and_the_curve_follow_the_definition_exactly(hits, missed):
    grades = {str(rank): int(hit) for rank, hit in enumerate(hits)} | {f"missed{n}": 1 for n in range(missed)}
    found, relevant = np.cumsum(hits).tolist(), sum(grades.values())
    points = [(Fraction(count, relevant or 1), count / rank) for rank, count in enumerate(found, 1)]

    def best(level):
        return max((precision for recall, precision in points if recall >= level), default=0)

    levels = {f"IPrec@{n / 10}": best(Fraction(n, 10)) for n in range(11)}
    scorer, run = Scorer(as_qrels({"7": grades}), [*levels, "AP11"]), run_of(map(str, range(len(hits))))
    assert scorer.score(run).means == levels | {"AP11": pytest.approx(sum(levels.values()) / 11)}
    assert scorer.curve(run, "7").rows() == [
        (rank, float(recall), precision, best(recall)) for rank, (recall, precision) in enumerate(points, 1)
    ]


@pytest.mark.parametrize("grade", [-1, 0, 1])
def test_no_measure_is_undefined_on_barren_topics(grade):
    names = [name + "@1" * definition.needs_cutoff for name, definition in DEFINITIONS.items()]
    names += [name.replace("@1", "") + "(judged_only=True)" + "@1" * ("@" in name) for name in names]
    frame = pl.DataFrame({"topic": ["7", "8", "9"], "subtopic": "1", "document": "ash", "grade": grade})
    scorer = Scorer(as_qrels(frame, subtopics=True), names)
    with np.errstate(all="raise"):
        for run in ({"7": {"ash": 1}, "8": {"elm": 1}}, {"6": {"ash": 1}}):
            scores = scorer.score(as_run(run))
            assert np.isfinite([*scores.means.values(), *scores.by_topic.drop("topic").to_numpy().ravel()]).all()


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ("ERR@10", "ERR(max_rel=600)@20"),
        ("nERR(max_gain=3)", "the qrels go up to 600"),
        ("nDCG(dcg='exp-log2')", "too high"),
        ("alpha_nDCG@10", "needs qrels with subtopics"),
    ],
)
def test_a_measure_that_does_not_suit_the_qrels_is_refused_before_any_run(measure, message):
    with pytest.raises(InputError) as refusal:
        Scorer(as_qrels({"7": {"ash": 600}}), [measure])
    assert message in str(refusal.value)
