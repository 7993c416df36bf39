"""Whatever happens to a track, what the pages read from the tallies is what the judgments themselves give."""

import random
import statistics
from contextlib import suppress
from importlib import import_module

import polars as pl
import pytest
from django.apps import apps
from django.db import transaction

from evaluation.agreement import agreement
from evaluation.merging import disagreements
from tests.assessing import TRACK, assessor, pool
from tests.cast import api
from tracks.actions import assignments, pool_items, pools, worklists
from tracks.actions.adjudications import adjudicate
from tracks.actions.assessors import add_assessor
from tracks.actions.judgments import Verdict, append_judgments, postpone, record_judgment
from tracks.actions.topics import change_topic
from tracks.models import AssessorTally, Assignment, Dispute, Judgment, PoolItem, TopicTally, VoteTally
from tracks.queries.votes import adjudications, judgments_by
from tracks.queries.waiting import waiting_documents
from tracks.refusals import Hidden, Refused

DOCUMENTS = [f"d{number}" for number in range(10)]
TOPICS, GRADES = ["7", "8"], [0, 1, 2, 3, None]


def live_a_little(cast, users, lot):
    who, people = cast.who(cast.organiser), list(cast.track.assessors.filter(kind="person"))
    topic, document, grade, user = (lot.choice(each) for each in (TOPICS, DOCUMENTS, GRADES, users))

    def judge():
        record_judgment(cast.who(user), Verdict(topic, document, grade, seconds=lot.choice([None, 3, 8, 40, 601])))

    def bring_labels():
        labels = [(topic, each, lot.choice(GRADES)) for each in lot.sample(DOCUMENTS, 3)]
        frame = pl.DataFrame(labels, {"topic": str, "document": str, "grade": int}, orient="row")
        append_judgments(lot.choice(cast.track.assessors.order_by("pk")), frame)

    steps = {
        judge: 24,
        bring_labels: 3,
        lambda: adjudicate(who, topic=topic, document=document, grade=grade): 8,
        lambda: postpone(cast.who(user), topic, document): 2,
        lambda: pools.add_documents(who, topic, [document]): 1,
        lambda: assignments.assign_topics(who, lot.choice(people), [topic], afresh=lot.random() < 0.3): 2,
        lambda: assignments.reassign_topics(who, lot.choice(people), topics=[topic], afresh=lot.random() < 0.3): 2,
        lambda: assignments.unassign_topic(who, lot.choice(Assignment.objects.order_by("pk"))): 1,
        lambda: assignments.share_sample(who, 1, lot.randint(1, 3), seed=lot.randrange(9)): 1,
        lambda: change_topic(who, topic, dropped=lot.random() < 0.2): 1,
    }
    with suppress(Refused, Hidden), transaction.atomic():
        lot.choices(list(steps), list(steps.values()))[0]()


def stored():
    work = AssessorTally.objects.values_list("assessor", "topic", "judged", "superseded", "grades", "seconds")
    return [
        set(TopicTally.objects.values_list()),
        {row[:4]: ({g: n for g, n in row[4].items() if n}, bytes(row[5]).rstrip(b"\0")) for row in work},
        {row[1:] for row in VoteTally.objects.exclude(documents=0).values_list()},
        {row[1:] for row in Dispute.objects.values_list()},
        set(Assignment.objects.values_list("pk", "waiting")),
    ]


def assert_a_recount_changes_nothing():
    kept = stored()
    for assignment in Assignment.objects.all():
        assert assignment.upcoming == waiting_documents(assignment)[: len(assignment.upcoming)]
    with transaction.atomic():
        for model in (TopicTally, AssessorTally, VoteTally, Dispute):
            model.objects.all().delete()
        Assignment.objects.update(waiting=0)
        import_module("tracks.migrations.0003_count_stored_judgments").count_everything(apps, None)
        assert stored() == kept
        transaction.set_rollback(True)


def rows(cast, path, **query):
    """Through pages so short that they end in the middle of topics."""
    page = api(cast.organiser).get(f"{TRACK}/{path}", {**query, "page_size": 3}).json()
    found = page["results"]
    while page["next"]:
        page = api(cast.organiser).get(page["next"]).json()
        found += page["results"]
    assert page["count"] == len(found)
    assert api(cast.organiser).get(f"{TRACK}/{path}", {**query, "page_size": 3, "page": "last"}).json() == page
    return found


def assert_pages_tell_what_was_judged(cast, picked):
    everyone, names = list(cast.track.assessors.all()), [each.name for each in picked]
    current = Judgment.objects.filter(successor=None)
    assert [row["id"] for row in rows(cast, "judgments/")] == sorted(current.values_list("pk", flat=True))
    for row in rows(cast, "progress/assessors/"):
        theirs = list(current.filter(assessor=row["id"], topic__dropped=False))
        times = [each.seconds for each in theirs if each.seconds and each.seconds <= 600]
        assert row["median_seconds"] == (statistics.median(times) if times else None)
        assert [*row["grades"].values(), row["cannot_judge"]] == [sum(j.grade == g for j in theirs) for g in GRADES]

    def unsettled(assessors, threshold=None):
        found = disagreements(judgments_by(cast.track, assessors), threshold)
        return found.join(adjudications(cast.track), on=["topic", "document"], how="anti", maintain_order="left")

    for among, threshold in (("open", None), ("relevance", 1)):
        expected = unsettled([each for each in everyone if each.kind != "model"], threshold)
        assert [
            (row["topic"], row["document"], row["grades"]) for row in rows(cast, "disagreements/", among=among)
        ] == [
            (topic, document, sorted(grades))
            for topic, document, grades in expected["topic", "document", "grades"].rows()
        ]
    for row in rows(cast, "progress/topics/", assessors=names):
        assert row["disagreements"] == len(unsettled(picked).filter(topic=row["topic"]))

    def assert_figures(row, found):
        expected = (found.shared, found.alpha, found.confusion.same_grade, found.confusion.overlap(2))
        assert [row[name] for name in ("shared", "alpha", "same_grade", "overlap")] == pytest.approx(expected)

    judgments, panel = judgments_by(cast.track, picked), {"assessors": names, "threshold": 2}
    found = agreement(judgments, 2, cast.track.grade_values)
    assert_figures(api(cast.organiser).get(f"{TRACK}/agreement/", panel).json(), found)
    by_topic = rows(cast, "agreement/topics/", **panel)
    assert sum(row["shared"] for row in by_topic) == found.shared
    for row in by_topic:
        assert_figures(row, agreement(judgments.filter(topic=row["topic"])))
    assert {
        (row["assessor_a"]["id"], row["assessor_b"]["id"]): row["confusion"]["counts"]
        for row in rows(cast, "agreement/pairs/", **panel)
    } == {pair: matrix.counts.tolist() for pair, matrix in found.confusions.items()}


@pytest.mark.parametrize("seed", range(2))
def test_the_tallies_equal_a_recount_whatever_happens(cast, monkeypatch, seed):
    monkeypatch.setattr(worklists, "UPCOMING", 2)
    monkeypatch.setattr(pool_items, "ROWS_IN_A_BATCH", 3)
    lot = random.Random(seed)
    cast.submit("".join(f"{topic} Q0 {name} 1 {lot.random()} x\n" for topic in TOPICS for name in DOCUMENTS))
    pool(cast, **({"method": "adaptive", "budget": 3, "depth": 3} if seed else {"depth": 3}))
    users = [assessor(cast, role, *topics) for role, topics in (("a", TOPICS), ("b", TOPICS), ("c", []))]
    for kind in ("model", "import"):
        add_assessor(cast.who(cast.organiser), kind, kind)
    for turn in range(4):
        for _ in range(5):
            for _ in range(9):
                live_a_little(cast, users, lot)
            assert_a_recount_changes_nothing()
        if turn % 2:
            assert_pages_tell_what_was_judged(cast, lot.sample(list(cast.track.assessors.order_by("pk")), 4))
        elif cast.track.topics.filter(dropped=False):
            pool(cast, depth=6 + turn)
    assert Dispute.objects.exists()
    assert PoolItem.all_items.count() == PoolItem.objects.count()
