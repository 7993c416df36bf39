"""What is stored so that no page reads every topic or pooled pair must always say what reading them would."""

import json
from collections import Counter

import pytest
from django.db import connection

from evaluation.formats.topics import Topic
from tests import assessing
from tests.cast import api, work
from tests.importing import Importer
from tracks.actions import missing_texts, topics
from tracks.actions.topics import store_topics
from tracks.models import MissingTexts
from tracks.queries.missing_texts import count_pairs_without_text, count_without_text
from tracks.queries.topics import census, topic_texts
from tracks.refusals import Conflict


@pytest.fixture
def organiser(cast):
    return Importer(cast.organiser)


def lines(*records):
    return "".join(json.dumps({"title": "A title", **record}) + "\n" for record in records)


def many_topics(cast, count):
    store_topics(cast.organiser, cast.track, [Topic(f"t{n}", "A title", "", "", {}) for n in range(count)])


def assert_counted(cast):
    extras, counted = list(cast.track.topics.values_list("extra", flat=True)), census(cast.track)
    assert (counted.topics, counted.fields) == (len(extras), Counter(name for extra in extras for name in extra))


def test_topics_and_their_fields_are_counted_through_every_change(cast, organiser):
    for change in (
        lambda: organiser.send("topics", lines({"id": "8", "hint": "x"}, {"id": "9", "hint": "x", "answer": "y"})),
        lambda: organiser.send("topics", lines({"id": "9", "source": "z"})),
        lambda: organiser.call("patch", "topics/", id="8", extra={"answer": "z"}),
        lambda: organiser.call("delete", "topics/?id=7"),
        lambda: organiser.send("topics", lines({"id": "9"}, {"id": "10", "hint": "x"}), replace=True),
    ):
        before = census(cast.track).version
        change()
        assert census(cast.track).version == before + 1
        assert_counted(cast)
    assert organiser.get("topics/fields/")["withheld"] == ["hint"]


def test_an_import_meets_a_change_that_was_made_while_it_compared(cast, organiser, monkeypatch):
    def late_lock(track):
        monkeypatch.undo()
        store_topics(cast.organiser, track, [Topic("9", "Sooner", "", "", {"hint": "x"})])
        return topics.lock_track(track)

    monkeypatch.setattr(topics, "lock_track", late_lock)
    organiser.send("topics", "9\tLater\n")
    assert cast.track.topics.values_list("title", "revision").get(name="9") == ("Later", 2)
    assert_counted(cast)


def test_topics_come_whole_in_pages_and_in_a_download_or_not_at_all(cast, organiser):
    many_topics(cast, 148)
    names = list(cast.track.topics.values_list("name", flat=True))
    assert [topic["id"] for page in (1, 2) for topic in organiser.get("topics/", page=page)["results"]] == names
    assert [topic.id for topic in topic_texts(cast.track, None)] == names

    download = topic_texts(cast.track, None)
    next(download)
    organiser.call("patch", "topics/", id="t147", title="Reworded")
    with pytest.raises(Conflict):
        list(download)


def test_documents_with_no_text_are_the_same_before_and_after_each_job(cast, organiser, monkeypatch):
    def missing():
        cast.track.refresh_from_db()
        found = [row["id"] for row in organiser.get("documents/missing/")["results"]]
        assert count_without_text(cast.track) == count_pairs_without_text(cast.track) == len(found)
        return " ".join(found)

    def spares_the_pool(execute, statement, *arguments):
        assert "tracks_poolitem" not in statement
        return execute(statement, *arguments)

    monkeypatch.setattr(missing_texts, "FOUND_AT_ONCE", 0)
    monkeypatch.setattr(missing_texts, "ITEMS_IN_A_QUERY", 3)
    assessing.pooled(cast)
    assert MissingTexts.objects.get().count == 7
    for change, expected in (
        (lambda: organiser.send("documents", "ash\tAn ash\nelm\tAn elm\n"), "birch cedar fir oak yew"),
        (lambda: organiser.call("patch", "topics/", id="8", dropped=True), "birch cedar fir"),
        (lambda: organiser.call("put", "collection/", collection=None), "ash birch cedar fir"),
    ):
        change()
        assert missing() == expected
        work()
        with connection.execute_wrapper(spares_the_pool):
            assert missing() == expected
    api(cast.organiser).post(f"{assessing.TRACK}/pools/documents/", {"topic": "7", "documents": ["box"]})
    assert missing() == "ash birch box cedar fir"
