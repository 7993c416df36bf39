from collections import defaultdict
from itertools import combinations

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix, jaccard_score

from evaluation.agreement import agreement
from evaluation.merging import RULES, disagreements, merge
from evaluation.problems import InputError
from evaluation.qrels import Qrels
from evaluation.qrels_changes import compare_qrels

SCHEMA = {"topic": str, "document": str, "assessor": str, "grade": int}


def judgments(rows):
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


def one_pair(*grades):
    return judgments([("1", "d", f"assessor{i}", grade) for i, grade in enumerate(grades)])


@pytest.mark.parametrize(
    ("grades", "expected"),
    [
        ((1, 3), {"and": 0, "or": 1, "majority": 1, "highest": 3, "lowest": 1, "median": 1}),
        ((0, 2, 3), {"and": 0, "or": 1, "majority": 2, "highest": 3, "lowest": 0, "median": 2}),
        ((0, 1, 2, 3, 3), {"and": 0, "or": 1, "majority": 3, "highest": 3, "lowest": 0, "median": 2}),
        ((-2, 1), {"and": 0, "or": 0, "majority": -2, "highest": 1, "lowest": -2, "median": -2}),
        ((2, None), {"and": 1, "or": 1, "majority": 2, "highest": 2, "lowest": 2, "median": 2}),
        ((None, None), dict.fromkeys(RULES, -1)),
    ],
)
def test_each_rule_merges_grades(grades, expected):
    assert {rule: merge(one_pair(*grades), rule, 2)["grade"].item() for rule in RULES} == expected


def test_an_adjudicators_grade_stands_and_settles_the_disagreement():
    settled = one_pair(0, 0, 1, 3).with_columns(adjudicated=pl.col("assessor") == "assessor3")
    assert [merge(settled, rule, 2)["grade"].item() for rule in ("and", "majority", "lowest", None)] == [1, 3, 3, 3]
    assert disagreements(settled).is_empty()
    assert agreement(settled).pairs.height == 3


def test_an_assessors_last_word_counts():
    revised = judgments([("1", "a", "x", 3), ("1", "a", "x", 0), ("1", "b", "x", 3), ("1", "b", "x", None)])
    assert merge(revised, "highest")["grade"].to_list() == [0, -1]


def test_disagreements_need_a_rule():
    assert disagreements(one_pair(2, 3, None)).row(0) == ("1", "d", 2, 3, ["assessor0", "assessor1"], [2, 3])
    assert disagreements(one_pair(2, 3), threshold=2).is_empty()
    with pytest.raises(InputError, match="choose a merge rule"):
        merge(one_pair(2, 3))
    with pytest.raises(InputError, match="no merge rule mean"):
        merge(one_pair(2), "mean")


@pytest.mark.parametrize("frame", [judgments([]), one_pair(1), one_pair(0, 0), one_pair(None, 2)])
def test_agreement_is_undefined_without_variety(frame):
    found = agreement(frame)
    assert (found.alpha, found.confusion.kappa(), found.confusion.overlap(1)) == (None, None, None)


def assert_matches_oracles(rows, threshold):
    by_assessor, by_pair = defaultdict(dict), defaultdict(list)
    for topic, document, assessor, grade in rows:
        by_assessor[assessor][topic, document] = grade
        by_pair[topic, document].append(grade)
    scale = sorted({0, 1, 2, 3, *(row[3] for row in rows)})
    frame = judgments(rows)
    found = agreement(frame, threshold, scale)

    table = [[grades.get(pair, np.nan) for pair in by_pair] for grades in by_assessor.values()]
    assert found.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="ordinal"), abs=1e-12)
    assert found.shared == sum(len(grades) > 1 for grades in by_pair.values())
    for a, b in combinations(sorted(by_assessor), 2):
        if not (shared := by_assessor[a].keys() & by_assessor[b].keys()):
            assert (a, b) not in found.confusions
            continue
        x, y = np.array([(by_assessor[a][pair], by_assessor[b][pair]) for pair in shared]).T
        if len({*x, *y}) == 1:
            assert (found.confusions[a, b].kappa(), found.confusions[a, b].alpha()) == (None, None)
            continue
        expected = {
            "shared": len(shared),
            "same_grade": np.mean(x == y),
            "overlap": jaccard_score(x >= threshold, y >= threshold),
            "kappa": cohen_kappa_score(x, y),
            "kappa_linear": cohen_kappa_score(x, y, labels=scale, weights="linear"),
            "kappa_quadratic": cohen_kappa_score(x, y, labels=scale, weights="quadratic"),
            "kappa_binary": cohen_kappa_score(x >= threshold, y >= threshold),
            "alpha": krippendorff.alpha([x, y], level_of_measurement="ordinal"),
        }
        row = found.pairs.filter(assessor_a=a, assessor_b=b).drop("assessor_a", "assessor_b").row(0, named=True)
        assert row == pytest.approx(expected, abs=1e-12)
        assert (found.confusions[a, b].counts == confusion_matrix(x, y, labels=scale)).all()
    for rule, holds in (("and", all), ("or", any)):
        merged = {(topic, document): grade for topic, document, grade in merge(frame, rule, threshold).rows()}
        assert merged == {pair: holds(grade >= threshold for grade in grades) for pair, grades in by_pair.items()}


def test_agreement_equals_scikit_learn_and_krippendorff():
    rng = np.random.default_rng(1)
    rows = [
        ("1", f"d{d}", name, int(rng.choice([0, 1, 3]))) for d in range(80) for name in "wxyz" if rng.random() < 0.7
    ]
    assert_matches_oracles(rows, 2)


@pytest.mark.parametrize(
    "patterns", [["dl19/assessors/main-*"], ["dl19/assessors/common-*"], ["llmjudge/nist.txt", "llmjudge/models/*"]]
)
def test_real_assessors_agree_as_the_oracles_say(real_data, patterns):
    last = {}
    for file in (file for pattern in patterns for file in real_data.glob(pattern)):
        for topic, _, document, grade in map(str.split, file.read_text().splitlines()):
            last[topic, document, file.stem] = int(grade)
    assert_matches_oracles([(*key, grade) for key, grade in last.items()], 2)


@given(st.lists(st.one_of(st.none(), st.integers(0, 3)), min_size=1, max_size=6))
def test_a_graded_rule_gives_a_grade_that_somebody_gave_in_any_order(grades):
    for rule in ("majority", "median"):
        merged = merge(one_pair(*grades), rule)["grade"].item()
        assert merged in ([grade for grade in grades if grade is not None] or [-1])
        assert merged == merge(one_pair(*grades[::-1]), rule)["grade"].item()


def test_two_versions_of_qrels_are_compared():
    def qrels(*rows):
        return Qrels.from_frame(pl.DataFrame(rows, schema=["topic", "document", "grade"], orient="row"))

    before = qrels(("1", "a", 2), ("1", "b", 0), ("1", "c", -1), ("2", "a", 1))
    after = qrels(("1", "a", 2), ("1", "b", 1), ("1", "c", 0), ("3", "a", 0))
    found = compare_qrels(before, after)
    assert found.changes.rows() == [("1", "b", 0, 1), ("1", "c", None, 0), ("2", "a", 1, None), ("3", "a", None, 0)]
    assert found.by_topic.row(0) == ("1", 2, 3, 1, 2, 1, 0, 1)
    assert (found.topics_added, found.topics_removed, found.totals["added"]) == (["3"], ["2"], 2)
    assert found.confusion.same_grade == 0.5
