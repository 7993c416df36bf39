import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation import Evaluator, Run, grouped

SCORES = st.sampled_from([0.0, -0.0, 1.0, 1.0 + 2**-52, -2.5, 5e-324, float("inf"), float("-inf")])
IDS = st.builds(
    str.__add__,
    st.sampled_from(["", "clueweb1", "http://example.org/a/long/shared/start/"]),
    st.text("ab9~яé𝔘", min_size=1, max_size=12),
)


def ordered(rows):
    topics = list(dict.fromkeys(topic for topic, _, _ in rows))
    return sorted(rows, key=lambda row: (-topics.index(row[0]), row[2], row[1].encode()), reverse=True)


def run_of(rows):
    return Run.from_frame(pl.DataFrame(rows, schema=["topic", "document", "score"], orient="row"))


@given(st.lists(st.tuples(st.sampled_from(["7", "007", "8"]), IDS, SCORES), min_size=1, unique_by=lambda row: row[:2]))
def test_a_run_is_ordered_by_score_and_then_by_id_descending_as_bytes(rows):
    assert run_of(rows).frame.rows() == ordered(rows)


@pytest.mark.parametrize("different_scores", [1, 7, 400, 10**9])
@pytest.mark.parametrize("presorted", [False, True])
def test_the_order_holds_across_blocks_and_many_ties(monkeypatch, different_scores, presorted):
    monkeypatch.setattr(grouped, "BLOCK_ROWS", 1500)
    draw = random.Random(different_scores)
    starts = ["", "FBIS3-", "FBIS3-1", "msmarco_v2.1_doc_00_", "x" * 900]
    pairs = {(str(draw.randrange(5)), draw.choice(starts) + str(draw.randrange(10**4))): 0 for _ in range(5000)}
    rows = [(*pair, float(draw.randrange(different_scores))) for pair in pairs]
    if presorted:
        rows.sort(key=lambda row: (row[0], -row[2]))
    assert run_of(rows).frame.rows() == ordered(rows)


@pytest.mark.parametrize("different_scores", [1, 40, 10**9])
@pytest.mark.parametrize("presorted", [False, True])
def test_scoring_ranks_the_judged_documents_as_the_whole_order_does(different_scores, presorted):
    draw = random.Random(different_scores)
    rows = [(str(topic), f"d{n}", float(draw.randrange(different_scores))) for topic in range(30) for n in range(100)]
    if presorted:
        rows.sort(key=lambda row: (row[0], -row[2]))
    relevant = {str(topic): f"d{draw.randrange(100)}" for topic in range(30)}
    scores = Evaluator({topic: {id: 1} for topic, id in relevant.items()}, "RR").scorer.score(run_of(rows))
    expected = {row[0]: 1 / (at % 100 + 1) for at, row in enumerate(ordered(rows)) if relevant[row[0]] == row[1]}
    assert dict(scores.by_topic.rows()) == expected


def test_parts_of_a_run_keep_the_order_and_close_up_their_ranks():
    run = run_of([("7", "ash", 1.0), ("8", "oak", 1.0), ("7", "elm", 3.0), ("7", "fir", 1.0)])
    ranks = ["topic", "document", "rank"]
    assert run.top(2)[ranks].rows() == [("7", "elm", 1), ("7", "fir", 2), ("8", "oak", 1)]
    assert run.ranking("7")["document"].to_list() == ["elm", "fir", "ash"]
    assert run.ranking("9").is_empty()
    assert run.only(["8", "9"]).topics == ["8"]
    rest = run.without(pl.DataFrame({"topic": ["7", "8", "8"], "document": ["elm", "oak", "ash"]}))
    assert rest.top(9)[ranks].rows() == [("7", "fir", 1), ("7", "ash", 2)]
    assert (len(rest), rest.topics) == (2, ["7"])
