import gzip
import io
import zipfile

import pytest

from evaluation import id_lists
from tests.cast import person, work
from tests.importing import Importer, counts
from tracks import files, jobs
from tracks.access.standing import in_campaign
from tracks.actions import documents
from tracks.actions.imports import import_from_server
from tracks.actions.pools import build_pool
from tracks.actions.tracks import create_track
from tracks.models import Collection, Document, Organiser
from tracks.queries.documents import current_documents, document_address

TREES = ["ash", "birch", "cedar", "elm", "oak", "yew"]
TSV = "".join(f"{tree}\tAbout {tree}\n" for tree in TREES)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    """So that a few documents take the paths that millions do."""
    monkeypatch.setattr(documents, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(id_lists, "IDS_IN_A_HEAP", 3)


@pytest.fixture
def organiser(cast):
    return Importer(cast.organiser)


@pytest.fixture
def pooled(cast):
    cast.submit()
    build_pool(cast.who(cast.organiser), depth=1)
    work()


def texts(organiser):
    page = organiser.get("documents/")
    assert page["count"] == len(page["results"])
    return {row["id"]: row["text"] for row in page["results"]}


def ids():
    collection = Collection.objects.get()
    listed = sorted(files.read_frame(collection.ids)["document"])
    assert len(listed) == collection.size
    return listed


def test_importing_again_stores_only_what_is_new_or_changed(organiser):
    assert counts(organiser.send("documents", gzip.compress(TSV.encode())), "count", "added") == [6, 6]
    assert counts(organiser.send("documents", TSV), "count", "added", "changed") == [6, 0, 0]
    assert (Document.objects.count(), Collection.objects.get().version) == (6, 1)
    more = organiser.send("documents", "ash\tAbout ash\noak\tMighty\nfir\tAbout fir\n")
    assert (counts(more, "added", "changed"), Document.objects.count()) == ([1, 1], 8)
    assert ids() == sorted([*TREES, "fir"])
    assert texts(organiser) == {**{tree: f"About {tree}" for tree in ids()}, "oak": "Mighty"}


def test_a_preview_writes_nothing(organiser):
    record = organiser.send("documents", TSV, preview=True)
    assert (counts(record, "count", "texts"), Collection.objects.count()) == ([6, 6], 0)
    assert counts(organiser.confirm(record), "count", "texts") == [6, 6]


def test_a_bad_last_record_leaves_no_trace(organiser):
    organiser.send("documents", "ash\tFirst\n")
    record = organiser.send("documents", TSV + "\tNo id\n")
    assert (record["state"], record["problems"]["no-id"]["line"]) == ("failed", 7)
    assert (texts(organiser), ids(), Document.objects.count()) == ({"ash": "First"}, ["ash"], 1)


def test_nothing_shows_midway_and_a_second_attempt_starts_clean(organiser, monkeypatch):
    insert, seen = documents.insert_new, []

    def breaking_once(*arguments):
        seen.append(current_documents(Collection.objects.get(), TREES))
        if len(seen) == 3:
            raise RuntimeError
        insert(*arguments)

    monkeypatch.setattr(documents, "insert_new", breaking_once)
    assert organiser.send("documents", TSV)["state"] == "done"
    assert (seen, Document.objects.count()) == ([{}] * 6, 6)


@pytest.mark.parametrize("before", ["", TSV])
def test_an_import_that_another_overtakes_loses_neither(organiser, monkeypatch, before):
    if before:
        organiser.send("documents", before)
    slow, quick = organiser.start("documents", TSV), organiser.start("documents", "ash\tOther\nfir\tFir\n")
    show = documents._Load.show

    def overtaken(*arguments):
        jobs.perform(quick.json()["job"])
        return show(*arguments)

    monkeypatch.setattr(documents._Load, "show", overtaken)
    assert organiser.outcome(slow)["state"] == "done"
    assert ids() == sorted([*TREES, "fir"])
    assert texts(organiser) == {**{tree: f"About {tree}" for tree in TREES}, "fir": "Fir"}


@pytest.mark.parametrize("before", ["", "ash\tAbout ash\n"])
def test_an_id_with_two_texts_is_refused_or_keeps_its_first(organiser, before):
    if before:
        organiser.send("documents", before)
    record = organiser.send("documents", TSV + "oak\tAbout oak\nash\tCinders\n")
    assert (record["state"], record["problems"]["duplicate-document"]["lines"]) == ("failed", [8])
    assert record["problems"]["repeated-document"]["lines"] == [7]
    assert counts(organiser.confirm(organiser.again(record, skip_bad=True)), "count", "skipped") == [6, 1]
    assert texts(organiser) == {tree: f"About {tree}" for tree in TREES}


def test_ids_and_texts_come_back_to_the_letter(organiser):
    odd = ["007", "7", "NA", "null", '"a', "#1", "a,b", "x/%20", "\\N", "ёж"]
    lines = [
        f'{{"id": "{id}", "text": "a\\tb\\\\n\\nc"}}\n'
        for id in (it.replace("\\", "\\\\").replace('"', '\\"') for it in odd)
    ]
    organiser.send("documents", "".join(lines[:5]))
    organiser.send("documents", "".join(lines))
    assert (ids(), texts(organiser)) == (sorted(odd), dict.fromkeys(odd, "a\tb\\n\nc"))


def test_a_list_of_ids_takes_no_text_away(organiser):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("ids.txt", "ash\nbirch\n")
        packed.writestr("texts.tsv", "ash\tAbout ash\n")
    assert organiser.send("documents", archive.getvalue())["problems"] == {}
    organiser.send("documents", "\n".join(TREES))
    assert (ids(), texts(organiser)) == (TREES, {"ash": "About ash"})


def test_replacing_clears_the_earlier_documents_away(organiser):
    organiser.send("documents", TSV)
    organiser.send("documents", "ash\tAbout ash\n", replace=True)
    assert (ids(), texts(organiser), Document.objects.count()) == (["ash"], {"ash": "About ash"}, 1)


def test_only_pooled_texts_are_kept_on_request(organiser, pooled):
    assert [row["id"] for row in organiser.get("documents/missing/")["results"]] == ["ash", "elm"]
    organiser.send("documents", TSV, pooled_only=True)
    assert (ids(), list(texts(organiser))) == (TREES, ["ash", "elm"])
    assert organiser.get("documents/missing/")["count"] == 0


@pytest.mark.parametrize("candidates", [2, 100])
def test_ids_that_nearly_match_the_pools_are_noticed(organiser, pooled, monkeypatch, candidates):
    monkeypatch.setattr(id_lists, "MOST_CANDIDATES", candidates)
    record = organiser.send("documents", TSV.upper(), preview=True)
    assert set(record["problems"]) == {"pooled-missing", "near-match"}
    assert organiser.confirm(organiser.again(record, **record["summary"]["suggested"]))["problems"] == {}
    assert ids() == TREES


def test_every_document_is_listed_once_across_pages_and_imports(organiser, monkeypatch):
    monkeypatch.setattr("campaign.api.documents.DOCUMENTS_ON_A_PAGE", 2)
    organiser.send("documents", TSV)
    organiser.send("documents", "ash\tNew\nfir\tNew\n")
    listed, address = [], organiser.base + "documents/"
    while address:
        page = organiser.client.get(address).json()
        listed, address = listed + [row["id"] for row in page["results"]], page["next"]
    assert listed == ids()


def test_a_complete_collection_rejects_runs_with_other_ids(cast, organiser):
    assert organiser.call("patch", "collection/", complete=True).status_code == 400
    organiser.send("documents", "\n".join(TREES))
    assert organiser.call("patch", "collection/", complete=True).json()["complete"]
    assert cast.submit().state == "accepted"
    assert cast.submit("7 Q0 fir 1 1 tag\n8 Q0 oak 1 1 tag\n", name="second").state == "rejected"


def test_a_documents_address_is_always_on_the_web(organiser):
    for pattern in [
        "javascript:go({id})",
        "ftp://example.org/{id}",
        "https://example.org/",
        "https://{id}/",
        "http://[",
    ]:
        assert organiser.call("patch", "collection/", url_pattern=pattern).status_code == 400, pattern
    assert document_address(None, "a", Document(url="javascript:go()")) == ""
    organiser.call("patch", "collection/", url_pattern="https://example.org/page?id={id}")
    assert document_address(Collection.objects.get(), "a/b#c&d") == "https://example.org/page?id=a%2Fb%23c%26d"


def test_a_shared_collection_is_changed_only_by_who_organises_all_its_tracks(cast, organiser):
    shrubs = create_track(in_campaign(cast.organiser, "forest"), slug="shrubs", title="Shrubs")
    Organiser.objects.create(user=(user := person("coordinator")), campaign=cast.campaign, track=shrubs)
    coordinator = Importer(user, "shrubs")
    organiser.send("documents", TSV)
    shared = organiser.get("collection/")["id"]
    assert coordinator.call("put", "collection/", collection=shared).status_code == 400
    assert Importer(cast.organiser, "shrubs").call("put", "collection/", collection=shared).status_code == 204
    assert list(texts(coordinator)) == TREES
    assert coordinator.start("documents", "ash\tOther\n").status_code == 403
    assert coordinator.call("patch", "collection/", complete=True).status_code == 403


def test_a_collection_named_in_ir_datasets_is_imported_on_the_server(cast, organiser, tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    import ir_datasets

    (tmp_path / "docs.tsv").write_text(TSV)
    ir_datasets.registry.register("test-trees", ir_datasets.create_dataset(docs_tsv=str(tmp_path / "docs.tsv")))
    shares = []
    record = import_from_server(cast.track, "documents", "test-trees", preview=False, on_progress=shares.append)
    assert (record.state, len(shares)) == ("done", 3)
    assert texts(organiser) == {tree: f"About {tree}" for tree in TREES}
