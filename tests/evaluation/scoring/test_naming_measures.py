import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation import InputError, parse_measure
from evaluation.measures import split_measures
from evaluation.measures.catalogue import FAMILIES
from evaluation.measures.definition import DEFINITIONS
from evaluation.measures.options import OPTIONS


def meaning(name):
    measure = parse_measure(name)
    return measure.definition.name, measure.arguments


@pytest.mark.parametrize(
    "names",
    [
        "AP MAP map",
        "P@10 P_10 P.10 Precision@10",
        "nDCG@10 NDCG@10 ndcg_cut.10 ndcg_cut_10 ndcg@10",
        "R(rel=2)@5 recall_5(rel=2) recall(rel=2)@5",
        "nDCG(gains={1:3,2:9}) ndcg.1=3,2=9 ndcg_1=3,2=9",
        "TrecIPrec@0.1 iprec_at_recall_0.10 iprec_at_recall..1",
        "NumRelRet(rel=2) NumRet(rel=2)",
        "RBPResidual(p=0.9) rbp_resid",
        "alpha_nDCG@5 α_nDCG@5",
    ],
)
def test_other_tools_spellings_name_the_same_measure(names):
    first, *others = names.split()
    assert [meaning(name) for name in others] == [meaning(first)] * len(others)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ndgc@10", "Did you mean nDCG@10?"),
        ("ap", "Did you mean AP?"),
        ("P10", "Did you mean P@10?"),
        ("nDCG_10", "Did you mean nDCG@10?"),
        ("recip_rnk", "Did you mean recip_rank?"),
        ("ndcg_cat.10", "Did you mean ndcg_cut"),
        ("zzzzzz", "runpool measures"),
        ("P", "as in P@10"),
        ("ndcg_cut", "as in ndcg_cut_10"),
        ("P@0", "cannot be 0"),
        ("P@2.5", "cannot be 2.5"),
        ("IPrec@10", "0.0, 0.25, 1.0"),
        ("SetP@10", "takes no cut-off"),
        ("nDCG(rel=2)", "no parameter rel"),
        ("AP(k=3)", "no parameter k"),
        ("AP(rel='2')", "rel cannot be"),
        ("AP(rel=True)", "rel cannot be"),
        ("RBP(p=1)", "p cannot be 1"),
        ("RBP(rel=2,gains={1:1})", "Remove one"),
        ("nDCG(gains={1:1e999})", "gains cannot be"),
        ("AP(rel=1,rel=2)", "not the name of one measure"),
        ("AP(rel=__import__('os').getpid())", "not the name of one measure"),
        ("P_5@10", "not the name of one measure"),
        ("P.5,10", "not the name of one measure"),
        ("", "not the name of one measure"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(InputError) as refusal:
        parse_measure(name)
    assert message in str(refusal.value)


PIECES = "AP P nDCG IPrec RBP ndcg utility rbp set_F ( ) @ . _ , = { } : [ ] - * ' 0 1 0.5 1e999 nan rel gains p \0"


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join) | st.text(max_size=12))
def test_any_text_is_a_measure_or_our_own_error(text):
    for name in [text, *split_measures(text)]:
        with contextlib.suppress(InputError):
            assert parse_measure(name).name == name.strip()


def test_a_list_is_split_outside_brackets():
    typed = "AP, P(rel=2, judged_only=True)@10 nDCG(gains={0: 0, 1: 3});AP\nP.10,5,11pt_avg ndcg.1=3,2=9 R @ 5"
    assert split_measures(typed) == [
        *["AP", "P(rel=2, judged_only=True)@10", "nDCG(gains={0: 0, 1: 3})"],
        *["P_5", "P_10", "11pt_avg", "ndcg.1=3,2=9", "R @ 5"],
    ]
    assert len([parse_measure(name) for name in split_measures("all_trec")]) == 98


@pytest.mark.parametrize(
    ("name", "label", "threshold"),
    [
        ("P@10", "P(rel=2)@10", 2),
        ("map", "map(rel=2)", 2),
        ("AP(judged_only=True)", "AP(rel=2,judged_only=True)", 2),
        ("AP(rel=1)", "AP(rel=1)", 1),
        ("nDCG@10", "nDCG@10", None),
        ("RBP(gains={1:1})", "RBP(gains={1:1})", None),
    ],
)
def test_a_label_says_the_threshold_where_it_applies(name, label, threshold):
    measure = parse_measure(name)
    assert (measure.label(1), measure.label(2), measure.threshold(2)) == (name, label, threshold)
    assert parse_measure(label).threshold(1) == threshold


def test_every_measure_is_in_the_reference_with_a_formula_and_checked_parameters():
    assert {each.name for family in FAMILIES.values() for each in family} == set(DEFINITIONS)
    assert all(each.formula and set(each.parameters) <= set(OPTIONS) for each in DEFINITIONS.values())
