import pytest

from tests.assessing import TRACK, assessor, pooled
from tests.cast import QRELS, api, upload, work
from tests.quality import ended, exported, freeze, frozen, imported
from tracks.actions import judgment_imports
from tracks.models import Import, Job, Judgment


def codes(job):
    return [problem["code"] for problem in job.problems]


def test_imported_judgments_are_frozen_like_any_others(cast):
    job = imported(cast, QRELS + "8 0 yew -1\n", assessor="  panel  one ")
    assert (job.state, job.result["count"], job.result["assessors"][0]["added"]) == ("done", 6, 6)
    assert [(each.name, each.kind) for each in cast.track.assessors.all()] == [("panel one", "import")]
    assert Judgment.objects.get(document="yew").grade is None
    frozen(cast)
    assert exported(cast) == {"ash": 2, "birch": 0, "cedar": 1, "elm": 0, "oak": 1}


def test_a_second_file_supersedes_only_what_it_changes(cast):
    imported(cast, QRELS, assessor="panel")
    job = imported(cast, "7 0 ash 2\n7 0 birch 3\n7 0 fir 1\n", assessor="panel")
    assert [job.result["assessors"][0][key] for key in ("added", "changed", "unchanged")] == [1, 1, 1]
    assert codes(job) == ["supersedes"]
    assert list(Judgment.objects.filter(document="birch").order_by("pk").values_list("grade", flat=True)) == [0, 3]
    assert Judgment.objects.count() == 7


def test_a_file_may_name_its_assessors(cast):
    table = "topic,document,grade,assessor\n7,ash,1,first\n7,ash,2,second\n"
    assert codes(imported(cast, table, assessor="one")) == ["several-assessors"]
    assert codes(imported(cast, QRELS)) == ["no-assessor"]
    assert not cast.track.assessors.exists()
    assert imported(cast, table).state == "done"
    assert set(Judgment.objects.values_list("assessor__name", "grade")) == {("first", 1), ("second", 2)}


@pytest.mark.parametrize(("line", "code"), [("8 0 yew 5\n", "off-scale"), ("lake 0 yew 1\n", "unknown-topics")])
def test_a_bad_line_stores_nothing_unless_it_is_skipped(cast, line, code):
    job = imported(cast, QRELS + line, assessor="labeller", model=True)
    assert (job.state, codes(job), Judgment.objects.count()) == ("failed", [code], 0)
    job = imported(cast, QRELS + line, assessor="labeller", model=True, skip_bad=True)
    assert (job.state, codes(job), Judgment.objects.count()) == ("done", [code], 5)


def test_ids_that_differ_only_in_spelling_are_pointed_out(cast):
    pooled(cast)
    job = imported(cast, QRELS.replace(" 0 ", " 0 doc_"), assessor="panel")
    assert (job.state, codes(job)) == ("failed", ["near-match"])
    client, address = api(cast.organiser), f"{TRACK}/imports/{job.result['import']}/"
    assert ended(client.patch(address, client.get(address).json()["summary"]["suggested"])).result["outside_pool"] == 0
    assert not Judgment.objects.exists()
    ended(client.post(f"{address}confirm/"))
    assert Judgment.objects.filter(document="ash").exists()


def test_a_models_labels_never_pass_for_a_persons(cast):
    imported(cast, QRELS, assessor="panel")
    body = {"file": upload(QRELS), "assessor": "panel", "model": True}
    assert api(cast.organiser).post(f"{TRACK}/judgments/imports/", body, format="multipart").status_code == 400
    imported(cast, QRELS, assessor="labeller", model=True)
    imported(cast, "7 0 fir 1\n", assessor="labeller")
    assert cast.track.assessors.get(name="labeller").kind == "model"


def test_half_an_import_is_never_frozen(cast, monkeypatch):
    append = judgment_imports.append_judgments

    def breaking(assessor, labels):
        if "8" in labels["topic"]:
            raise OSError("The disk is full.")
        return append(assessor, labels)

    monkeypatch.setattr(judgment_imports, "ROWS_IN_A_BATCH", 3)
    monkeypatch.setattr(judgment_imports, "append_judgments", breaking)
    assert (imported(cast, QRELS, assessor="panel").state, Judgment.objects.count()) == ("failed", 3)
    assert "Only a part of file.txt" in freeze(cast).json()["detail"]

    monkeypatch.setattr(judgment_imports, "append_judgments", append)
    body = {"file": upload(QRELS), "assessor": "panel"}
    api(cast.organiser).post(f"{TRACK}/judgments/imports/", body, format="multipart")
    assert "being imported" in freeze(cast).json()["detail"]
    work()
    assert (frozen(cast).size, Judgment.objects.count()) == (5, 5)


def test_erasing_an_assessor_takes_every_name_they_had_out_of_the_imports(cast):
    def records():
        return str([*Import.objects.values(), *Job.objects.values()])

    user = assessor(cast, "earlier")
    imported(cast, QRELS, assessor="earlier")
    assert codes(imported(cast, "topic,document,grade,assessor\n7,ash,0,earlier\n")) == ["supersedes"]
    assert "earlier" in records()
    api(cast.organiser).patch(f"{TRACK}/assessors/{user.assessing.get().pk}/", {"name": "afterwards"})
    assert "afterwards" in records()
    assert api(user).post("/api/v1/account/erasure/").status_code == 204
    assert "earlier" not in records()
    assert "afterwards" not in records()
