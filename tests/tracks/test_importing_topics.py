from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from evaluation.formats.topics import read_topics
from tests.cast import api, pages
from tests.importing import Importer, counts
from tracks import files
from tracks.jobs.housekeeping import tidy
from tracks.models import Import, Track

DOWNLOADS = ["/tracks/trees/topics/download/", "/api/v1/tracks/trees/topics/download/"]


@pytest.fixture
def organiser(cast):
    return Importer(cast.organiser)


def titles(cast):
    return dict(cast.track.topics.values_list("name", "title"))


def test_importing_again_updates_and_does_not_duplicate(cast, organiser):
    first = organiser.send("topics", "8\tAcorns\n9\tCones\n10\tSap\n")
    second = organiser.send("topics", "9\tPine cones\n10\tSap\n")
    assert counts(first, "added", "changed", "unchanged") == [2, 0, 1]
    assert counts(second, "added", "changed", "unchanged") == [0, 1, 1]
    assert titles(cast) == {"7": "Pale bark", "8": "Acorns", "9": "Pine cones", "10": "Sap"}
    assert list(cast.track.topics.values_list("revision", flat=True)) == [1, 1, 2, 1]


def test_a_preview_changes_nothing_until_it_is_confirmed_once(cast, organiser, django_capture_on_commit_callbacks):
    record = organiser.send("topics", "9\tCones\n", preview=True)
    waiting = files.upload_name(Import.objects.get().upload)
    assert (record["state"], record["summary"]["first"][0]["title"]) == ("ready", "Cones")
    assert "9" not in titles(cast)
    with django_capture_on_commit_callbacks(execute=True):
        assert organiser.confirm(record)["state"] == "done"
    assert titles(cast)["9"] == "Cones"
    assert not default_storage.exists(waiting)
    assert organiser.call("post", f"imports/{record['id']}/confirm/").status_code == 409


def test_one_bad_record_stops_all_unless_it_is_skipped(cast, organiser):
    record = organiser.send("topics", "id\ttitle\n9\tCones\n\tNo id\n10\tSap\n")
    assert (record["state"], record["problems"]["no-id"]["line"], len(titles(cast))) == ("failed", 3, 2)
    assert organiser.call("post", f"imports/{record['id']}/confirm/").status_code == 409
    done = organiser.confirm(organiser.again(record, skip_bad=True))
    assert (counts(done, "added", "skipped"), done["problems"]["no-id"]["severity"]) == ([2, 1], "warning")


def test_another_encoding_is_named_and_never_guessed(cast, organiser):
    record = organiser.send("topics", "9\tБерёза\n".encode("windows-1251"))
    assert set(record["problems"]) == {"encoding"}
    organiser.confirm(organiser.again(record, encoding="windows-1251"))
    assert titles(cast)["9"] == "Берёза"


def test_respelt_ids_are_not_added_beside_the_tracks_own(cast, organiser):
    text = "MB007\tPale bark\nMB008\tOak fruit\n"
    record = organiser.send("topics", text)
    assert (record["state"], set(titles(cast))) == ("failed", {"7", "8"})
    wrong = organiser.again(record, rewrite_topics={"strip_prefix": "MB"})
    assert "007 still only nearly matches 7" in wrong["problems"]["near-match"]["message"]
    organiser.confirm(organiser.again(record, **record["summary"]["suggested"]))
    assert titles(cast) == {"7": "Pale bark", "8": "Oak fruit"}
    assert counts(organiser.send("topics", text, keep_ids=True), "added") == [2]


def test_a_wrong_file_is_replaced_only_while_nothing_depends_on_it(cast, organiser):
    organiser.send("topics", "9\tCones\n10\tSap\n")
    assert organiser.call("delete", "topics/?id=10").status_code == 204
    assert counts(organiser.send("topics", "7\tBark\n8\tAcorns\n", replace=True), "removed") == [1]
    cast.submit()
    assert organiser.send("topics", "7\tOther\n", replace=True)["state"] == "failed"
    assert organiser.call("delete", "topics/?id=8").status_code == 409
    assert titles(cast) == {"7": "Bark", "8": "Acorns"}


@pytest.mark.parametrize("options", [{"rewrite_topics": {"digits": 0}}, {"rewrite_topics": "7"}, {"pooled_only": True}])
def test_a_senseless_option_is_refused_at_once(organiser, options):
    response = organiser.start("topics", "9\tCones\n", **options)
    assert (response.status_code, list(response.json()["fields"])) == (400, list(options))


def test_a_limit_is_a_setting(organiser, settings):
    settings.FILE_LIMITS = {"topics": 1}
    assert "too-many-topics" in organiser.send("topics", "9\tCones\n10\tSap\n")["problems"]


def test_a_forgotten_preview_is_discarded(organiser):
    old, new = (organiser.send("topics", "9\tCones\n", preview=True) for _ in range(2))
    Import.objects.filter(pk=old["id"]).update(created_at=timezone.now() - timedelta(days=8))
    tidy()
    assert [organiser.get(f"imports/{it['id']}/")["state"] for it in (old, new)] == ["discarded", "ready"]


@pytest.mark.parametrize("format", ["trec", "tsv", "jsonl"])
def test_teams_get_a_field_only_while_it_is_released(cast, organiser, format, tmp_path):
    def extras(user):
        found = [api(user).get("/api/v1/tracks/trees/topics/").json()["results"][0]["extra"]] * (user == cast.member)
        for address in DOWNLOADS:
            (tmp_path / "topics").write_bytes(pages(user).get(address, {"format": format}).getvalue())
            topics = read_topics(tmp_path / "topics").topics
            assert [(it.id, it.narrative) for it in topics] == [("7", "The bark must be named."), ("8", "")]
            found.append(topics[0].extra)
        return found

    assert not any(extras(cast.member) + extras(cast.organiser))
    assert organiser.call("put", "topics/fields/", released=["answer"]).json()["withheld"] == []
    assert extras(cast.member) == [{"answer": "secret-answer"}] * 3
    organiser.call("put", "topics/fields/", released=[])
    assert not any(extras(cast.member))


@pytest.mark.parametrize("address", DOWNLOADS)
def test_topics_are_private_until_released_and_then_only_for_teams(cast, address):
    assert b"secret-answer" in pages(cast.organiser).get(address, {"include": "all"}).getvalue()
    assert pages(cast.member).get(address, {"include": "all"}).status_code == 404
    Track.objects.update(listed=True)
    assert pages(cast.outsider).get(address).status_code == 404
    Track.objects.update(topics_released_at=timezone.now() + timedelta(hours=1))
    assert pages(cast.member).get(address).status_code == 404


def test_teams_do_not_learn_that_a_topic_is_dropped(cast, organiser):
    before = Importer(cast.member).get("topics/")
    changed = organiser.call("patch", "topics/", id="8", dropped=True).json()
    assert (changed["dropped"], changed["revision"]) == (True, 1)
    assert Importer(cast.member).get("topics/") == before


def test_only_organisers_import_or_see_imports(cast, organiser):
    record, member = organiser.send("topics", "9\tCones\n", preview=True), Importer(cast.member)
    answers = [member.start(kind, "7\tMine\n") for kind in ("topics", "documents", "qrels")]
    answers += [member.call(method, f"imports/{record['id']}/") for method in ("get", "patch", "delete")]
    answers += [member.call("post", f"imports/{record['id']}/confirm/"), member.call("patch", "topics/", id="7")]
    answers += [member.call("get", path) for path in ("imports/", "documents/", "collections/", "topics/fields/")]
    assert {answer.status_code for answer in answers} == {404}
