import pytest

from tests.assessing import assessor, judge_all, pooled
from tests.cast import api, pages, work
from tests.publishing import API, FIRST, content, publish
from tracks.actions.freezing import freeze


def test_the_trust_page_reports_agreement_other_qrels_and_unique_documents(cast):
    pooled(cast)
    cast.submit("7 Q0 pine 1 1 t\n8 Q0 oak 1 1 t\n", name="unpooled")
    strict, lenient = {"ash", "oak"}, {"ash", "oak", "fir"}
    judge_all(assessor(cast, "strict", "7", "8"), lambda topic, document: int(document in strict))
    judge_all(assessor(cast, "lenient", "7", "8", user=cast.rival), lambda topic, document: int(document in lenient))
    for rule in ("and", "or"):
        freeze(cast.who(cast.organiser), name=rule, rule=rule)
        work()
    publish(cast, qrels=["or", "and"])

    rows = {row["run"]: row for row in api().get(f"{API}results/").json()["results"]}
    assert {run: (row["pooled"], row["judged"]) for run, row in rows.items()} == {
        "first": (True, 1),
        "other": (True, 1),
        "unpooled": (False, 0.5),
    }
    trust = api().get(f"{API}publications/1/trust/").json()
    assert (trust["agreement"]["shared"], trust["agreement"]["same_grade"]) == (7, pytest.approx(6 / 7))
    assert trust["competing_assessors"] == 1 and list(trust["other_qrels"]) == ["and"]
    # Only the Owls brought fir. Without it their AP on topic 7 falls from (1/2 + 2/3) / 2 to 1/3.
    owls = trust["reusability"]["teams"][0]
    assert (owls["unique_relevant"], owls["mean_loss"]) == (1, pytest.approx((7 / 12 - 1 / 3) / 2))
    assert owls["team"] == rows["other"]["id"].partition("-")[0]

    page = content(pages().get(f"{FIRST}trust/")).decode()
    for said in ("0.86", "1 assessor belongs to a team", "the qrels “and”", "Owls", "0.1250"):
        assert said in page
    assert "lenient" not in page
