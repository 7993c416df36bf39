import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.ids import IdRewrite, near_match, suggest_rewrite
from evaluation.problems import InputError


def spelt(pattern, numbers=range(1, 121)):
    return [pattern.format(number) for number in numbers]


@pytest.mark.parametrize(
    ("ours", "theirs", "rule"),
    [
        ("{:03}", "{}", {"digits": 1}),
        ("{}", "{:04}", {"digits": 4}),
        ("MB{:03}", "{}", {"strip_prefix": "MB", "digits": 1}),
        ("{}", "MB{:03}", {"digits": 3, "add_prefix": "MB"}),
        ("q{}", "{}", {"strip_prefix": "q"}),
        ("{}-AH", "{}", {"strip_suffix": "-AH"}),
        ("10.2452/{}-AH", "{}-AH", {"strip_prefix": "10.2452/"}),
        ("{}.0", "{}", {"strip_suffix": ".0"}),
        ("clef2015.test.{}", "qtest.{}", {"strip_prefix": "clef2015.test.", "add_prefix": "qtest."}),
        ("ft{0}-{0}x", "FT{0}-{0}X", {"case": "upper"}),
        ("docs/{:x}.txt", "{:x}", {"strip_prefix": "docs/", "strip_suffix": ".txt"}),
    ],
)
def test_the_rule_between_two_spellings_is_found(ours, theirs, rule):
    found = suggest_rewrite(spelt(ours), spelt(theirs))
    assert found.as_json() == rule
    assert [found(id) for id in spelt(ours)] == spelt(theirs)
    assert IdRewrite.from_json(json.loads(json.dumps(found.as_json()))) == found


def test_a_few_judged_topics_are_matched_among_many():
    many, few = spelt("arw{}", range(30_000)), spelt("{}", range(7, 30_000, 601))
    assert suggest_rewrite(many, few) == IdRewrite(strip_prefix="arw")
    assert suggest_rewrite(few, many) == IdRewrite(add_prefix="arw")


@pytest.mark.parametrize(
    ("ids", "wanted"),
    [
        (spelt("{}"), spelt("{}")),
        (spelt("{}", range(1, 51)), spelt("{}", range(401, 451))),
        (spelt("{}", range(1, 60)), spelt("{}", range(50, 99))),
        (["07", "007"], ["7"]),
        ([], ["1"]),
    ],
)
def test_ids_that_are_equal_or_really_differ_get_no_rule(ids, wanted):
    assert suggest_rewrite(ids, wanted) is None
    assert near_match(ids, wanted) is None


def test_a_near_match_gives_an_example():
    assert near_match(["051", "052", "100"], ["51", "52", "100"]) == ("051", "51")
    assert near_match(["MB001"], ["1", "2"]) == ("MB001", "1")


@pytest.mark.parametrize("stored", [[], {"regex": ".*"}, {"digits": 10**9}, {"add_prefix": "a b"}, {"case": []}])
def test_a_malformed_rule_is_refused(stored):
    with pytest.raises(InputError, match="not a rule"):
        IdRewrite.from_json(stored)


@given(st.sets(st.text("01a-A \0", max_size=4)), st.sets(st.text("01a-A \0", max_size=4)))
def test_a_suggested_rule_matches_more_and_merges_nothing(ids, wanted):
    rule = suggest_rewrite(ids, wanted) or IdRewrite()
    rewritten = {rule(id) for id in ids}
    assert len(rewritten) == len(ids)
    assert len(rewritten & wanted) >= len(ids & wanted) + bool(rule)
