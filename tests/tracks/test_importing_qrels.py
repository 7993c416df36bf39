import pytest

from tests.cast import QRELS
from tests.importing import Importer, counts
from tracks.models import QrelsVersion, Score, Track

AP = (5 / 6 + 1 / 2) / 2


@pytest.fixture
def organiser(cast):
    cast.submit()
    return Importer(cast.organiser)


def score(measure="AP"):
    return Score.objects.latest("pk").means[measure]


def test_a_preview_counts_the_grades_and_scores_nothing(organiser):
    record = organiser.send("qrels", QRELS, preview=True)
    assert counts(record, "count", "topics", "grades") == [5, 2, [[0, 2], [1, 2], [2, 1]]]
    assert (record["problems"], QrelsVersion.objects.count()) == ({}, 0)
    organiser.confirm(record)
    assert score() == pytest.approx(AP)


def test_topics_that_the_track_lacks_do_not_lower_the_mean(organiser):
    record = organiser.send("qrels", QRELS + "9 0 fir 1\n9 0 yew 1\n")
    assert (set(record["problems"]), counts(record, "left_out")) == ({"unknown-topics"}, [2])
    assert score() == pytest.approx(AP)


def test_a_dropped_topic_is_left_out(organiser):
    organiser.call("patch", "topics/", id="8", dropped=True)
    assert set(organiser.send("qrels", QRELS)["problems"]) == {"dropped-topics"}
    assert score() == pytest.approx(5 / 6)


def test_qrels_of_another_track_are_refused(organiser):
    record = organiser.send("qrels", "301 0 ash 1\n", keep_ids=True, skip_bad=True)
    assert (record["state"], set(record["problems"])) == ("failed", {"no-shared-topic"})


@pytest.mark.parametrize(
    "text",
    [
        QRELS.replace("7 0", "MB007 0").replace("8 0", "MB008 0"),
        QRELS.replace("8 0", "08 0"),
        QRELS.upper(),
        QRELS.replace(" 0 ", " 0 doc:"),
        QRELS.replace("7 0 ", "q7 0 doc:").replace("8 0 ", "q8 0 doc:"),
    ],
)
def test_ids_that_nearly_match_are_refused_and_rewritten_on_request(organiser, text):
    record = organiser.send("qrels", text)
    assert (record["state"], QrelsVersion.objects.count()) == ("failed", 0)
    for _ in range(2):
        record = organiser.again(record, **record["summary"].get("suggested", {}))
    assert organiser.confirm(record)["problems"] == {}
    assert score() == pytest.approx(AP)


def test_scores_of_zero_never_come_without_a_word(organiser):
    assert organiser.send("qrels", QRELS.upper(), keep_ids=True)["problems"]["near-match"]["severity"] == "warning"
    assert set(organiser.send("qrels", "7 0 fir 1\n8 0 yew 1\n")["problems"]) == {"nothing-retrieved"}


def test_with_no_runs_the_ids_are_compared_with_the_collection(cast):
    organiser = Importer(cast.organiser)
    organiser.send("documents", "ash\nbirch\ncedar\nelm\noak\nyew\n")
    record = organiser.send("qrels", QRELS.upper(), preview=True)
    assert record["summary"]["suggested"] == {"rewrite_documents": {"case": "lower"}}


def test_a_grade_outside_the_scale_says_how_to_widen_it(cast, organiser):
    record = organiser.send("qrels", QRELS.replace("ash 2", "ash 4"))
    assert record["problems"]["off-scale"]["line"] == 1
    assert "`grades` to PATCH /api/v1/tracks/trees/" in record["problems"]["widen-scale"]["message"]
    grades = [*cast.track.grades, {"value": 4, "label": "Key"}]
    assert organiser.call("patch", "", grades=grades).status_code == 200
    assert organiser.confirm(organiser.again(record))["state"] == "done"


def test_subtopics_are_read_when_a_measure_needs_them(organiser):
    text = "7 1 ash 1\n7 2 ash 0\n7 2 cedar 1\n8 1 elm 1\n"
    assert set(organiser.send("qrels", text)["problems"]) == {"conflict", "perhaps-subtopics"}
    Track.objects.update(measures=["StRecall@2"])
    assert organiser.send("qrels", text)["state"] == "done"
    assert score("StRecall@2") == pytest.approx((1 / 2 + 1) / 2)


def test_a_preview_foresees_qrels_with_nothing_relevant(organiser):
    assert organiser.send("qrels", "7 0 ash 0\n8 0 elm 0\n", preview=True)["state"] == "failed"
