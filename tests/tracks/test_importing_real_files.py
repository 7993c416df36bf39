"""Campaigns' own files through the site. The counts are taken by other means than the readers'."""

from tests.evaluation.formats.test_real_runs_and_qrels import split
from tests.evaluation.formats.test_real_topics_and_documents import OTHER_DOCUMENTS, counted
from tests.importing import Importer, counts
from tracks.models import Track


def test_every_file_of_topics_and_documents_arrives_whole(cast, real_data):
    organiser = Importer(cast.organiser)
    for path in (real_data / "formats/topics").iterdir():
        assert organiser.send("topics", path.read_bytes(), replace=True)["problems"] == {}, path
        assert cast.track.topics.count() == counted(path), path
    for path in [*(real_data / "formats/docs").iterdir(), *(real_data / name for name in OTHER_DOCUMENTS)]:
        problems = organiser.send("documents", path.read_bytes(), replace=True)["problems"]
        if path.name == "anserini-toy-trecweb.sgml":
            assert [problem["line"] for problem in problems.values()] == [10]
        else:
            assert (problems, organiser.get("collection/")["texts"]) == ({}, counted(path)), path


def test_real_qrels_raise_no_false_alarm_and_respelt_ones_do(cast, real_data):
    organiser, folder = Importer(cast.organiser), real_data / "robust03"
    Track.objects.update(max_depth=1000)
    organiser.send("topics", (folder / "topics.txt").read_bytes(), replace=True)
    assert cast.submit(min((folder / "runs").iterdir()).read_bytes()).state == "accepted"
    text = (folder / "qrels.txt").read_text()
    record = organiser.send("qrels", text, preview=True)
    assert (record["state"], counts(record, "count")) == ("ready", [len(split(folder / "qrels.txt"))])
    record = organiser.send("qrels", text.lower(), preview=True)
    assert (record["state"], record["summary"]["suggested"]) == ("failed", {"rewrite_documents": {"case": "upper"}})
