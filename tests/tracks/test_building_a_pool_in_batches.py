"""A pool is written in many transactions, and whatever happens between two of them meets all of it or none."""

import pytest

from tests.assessing import TRACK, assessor, judge, judge_all, pool, pooled
from tests.cast import api, work
from tracks.actions import pool_items, pools
from tracks.models import PoolExtension, PoolItem
from tracks.queries.progress import pool_progress


@pytest.fixture
def between(cast, monkeypatch):
    """Deepen the pool from 4 pairs to 7, and do something once the first two new ones, birch and fir, are written."""
    monkeypatch.setattr(pool_items, "ROWS_IN_A_BATCH", 2)
    user = assessor(pooled(cast, depth=1), "reader", "7", "8")

    def deepen(step):
        steps = iter([lambda: step(user)])
        monkeypatch.setattr(pool_items, "give_way", lambda: next(steps, lambda: None)())
        pools.build_pool(cast.who(cast.organiser), depth=3)
        work()
        assert next(steps, None) is None
        assert cast.track.jobs.filter(kind="build_pool").last().state == "done"
        assert PoolItem.all_items.count() == pool_progress(cast.track).pooled == 7
        assert sum(PoolExtension.all_steps.values_list("added", flat=True)) == 7
        return judge_all(user)

    return deepen


def test_nobody_sees_a_part_of_it(cast, between):
    def look(user):
        assert PoolItem.all_items.filter(document="birch").exists()
        assert judge(user, "7", "birch").status_code == 400
        assert len(api(user).get(f"{TRACK}/worklist/", {"topic": "7"}).json()["documents"]) == 2
        assert len(judge_all(user)) == 4
        assert api(cast.organiser).get(f"{TRACK}/pools/").json()["count"] == 1

    assert len(between(look)) == 3


def test_a_document_added_by_hand_meanwhile_is_pooled_once(cast, between):
    def add(user):
        pools.add_documents(cast.who(cast.organiser), "7", ["birch"])
        assert judge(user, "7", "birch").status_code == 201

    assert len(between(add)) == 6


def test_another_build_may_overtake_it(cast, between):
    assert len(between(lambda user: pool(cast, depth=2))) == 7


def test_an_attempt_that_breaks_down_leaves_nothing_behind(cast, between):
    assert len(between(lambda user: 1 / 0)) == 7
    assert not PoolExtension.all_steps.filter(ready=False).exists()
