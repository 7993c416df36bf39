"""Tracks unlike the usual two scored runs: half made, oddly named, of another kind, or real."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest

from campaign.results.exports import FILES
from campaign.results.plots import KINDS
from evaluation.formats.topics import Topic
from tests.archives import altered, download, verify
from tests.cast import RUN, Cast, api, pages, upload, work
from tests.publishing import API, EVERYTHING, FIRST, WEAK_RUN, content, ids, publish, score_two_teams, switch
from tracks.actions.runs import submit_run
from tracks.actions.topics import store_topics
from tracks.models import Publication, Score

PUBLISHED = f"{API}publications/1/"


def test_publishing_refuses_a_half_made_result(cast):
    def refusal():
        response = api(cast.organiser).post(f"{API}publications/", {"audience": "public"})
        assert response.status_code == 409
        return response.json()["detail"]

    assert "no qrels" in refusal()
    score_two_teams(cast)
    submit_run(cast.who(cast.member), [upload(RUN)], name="third")
    assert "1 run is still being checked" in refusal()
    work()
    Score.objects.filter(run__name="third").delete()
    assert "1 run has no score" in refusal()
    assert not Publication.objects.exists()

    pages(cast.organiser).post("/tracks/trees/manage/publish/", {"step": "rescore"})
    work()
    assert publish(cast) == 1


def test_names_stay_text_in_every_format(cast):
    cast.submit(by=cast.organiser, name="=1+1", team="<b>", description="<script>x</script>")
    cast.submit(WEAK_RUN, by=cast.organiser, name="<b>", team="a_b%")
    cast.submit(WEAK_RUN, by=cast.organiser, name="a_b%", team="=1+1")
    cast.add_qrels()
    publish(cast)
    first, visitor = ids()["=1+1"], pages()

    for page in ("", f"run/?run={first}", "compare/", "pairs/"):
        html = content(visitor.get(FIRST + page)).decode()
        assert "&lt;b&gt;" in html and "<script>x" not in html and html.count("<b>") == html.count("</b>")
    for name in ("table.csv", "pairs.csv"):
        cells = {
            cell
            for row in csv.reader(io.StringIO(content(visitor.get(f"{FIRST}files/{name}")).decode()))
            for cell in row
        }
        assert {"'=1+1", "<b>", "a_b%"} <= cells and "=1+1" not in cells
    latex = content(visitor.get(f"{FIRST}files/table.tex")).decode()
    assert r"a\_b\%" in latex and r"\textless{}b\textgreater{}" in latex and "a_b" not in latex
    svg = ElementTree.fromstring(content(visitor.get(f"{FIRST}plots/11-point.svg")))
    assert {"=1+1", "<b>", "a_b%"} <= set(svg.itertext())
    assert content(visitor.get(f"{FIRST}plots/11-point.pdf")).startswith(b"%PDF")


def test_a_strange_request_is_refused_and_never_breaks_a_page(cast):
    cast.submit()
    cast.add_qrels()
    publish(cast)
    switch(cast, **EVERYTHING)
    visitor = pages()
    (run,) = ids().values()
    paths = [FIRST + page for page in ("", "run/", "topic/", "compare/", "pairs/", "trust/", "about/")]
    paths += [PUBLISHED + name for name in ("results/", "topics/", "ranking/", "comparison/", "trust/")]
    paths += [f"{FIRST}files/{name}" for name in [*FILES, "none"]]
    strange = ["measure=%00", "qrels=%00", "as=%00", "run=%00", f"run={run}&topic=%00&page={'9' * 30}&sort=x", "task=x"]
    for address in [f"{path}?{query}" for path in paths for query in strange] + [
        f"{FIRST}plots/{kind}.svg?task=x" for kind in KINDS
    ]:
        response = visitor.get(address)
        assert response.status_code in (200, 404), address
        list(response)
    assert pages().get(f"/tracks/trees/results/{'9' * 30}/").status_code == 404
    assert pages().get(f"{FIRST}?measure=RR").status_code == 404


@pytest.mark.django_db
def test_a_classification_track_has_no_curves_and_verifies(tmp_path):
    cast = Cast(kind="classification", measures=["MicroF1", "MacroF1"])
    cast.submit("7 ash\n7 birch\n8 oak\n")
    cast.submit("7 fir\n8 oak\n", by=cast.rival, name="second")
    cast.add_qrels("7 0 ash 1\n7 0 birch 0\n7 0 cedar 1\n8 0 elm 0\n8 0 oak 1\n")
    publish(cast, **EVERYTHING)
    run = ids()["first"]
    assert api().get(f"{API}results/").json()["results"][0]["scores"]["MicroF1"] == pytest.approx(2 / 3)
    for page in ("", f"run/?run={run}", f"topic/?run={run}&topic=7", "compare/", "pairs/", "trust/"):
        assert b"11-point" not in content(pages().get(FIRST + page))
    assert pages().get(f"{FIRST}plots/11-point.svg").status_code == 404
    assert api().get(f"{PUBLISHED}ranking/?run={run}&topic=7").json()["count"] == 2
    assert verify(download(tmp_path))[0] == 0


def test_dl19_verifies_and_a_changed_run_or_score_is_named(db, real_data, tmp_path, blank_plots):
    cast, data = Cast(measures=["nDCG@10", "AP"], relevant_from=2), real_data / "dl19"
    topics = {"file": (data / "topics.tsv").open("rb")}
    with topics["file"]:
        api(cast.organiser).post(f"{API}topics/", topics, format="multipart")
    work()
    for file in sorted((data / "runs").iterdir()):
        cast.submit(file.read_bytes(), by=cast.organiser, name=file.name.partition(".")[0], team=file.name[:3])
    cast.add_qrels((data / "qrels.txt").read_bytes())
    publish(cast, **EVERYTHING)
    path, (best, run) = download(tmp_path), next(iter(ids().items()))

    status, said = verify(path)
    assert status == 0, said
    assert f"all {37 * 44 * 23:,} scores" in said

    trust = content(pages().get(f"{FIRST}trust/")).decode()
    assert "runs from &gt;99% to 100%" in trust, "one document of one run's 430 was not judged"

    def first_document(text):
        return re.sub(rb"Q0 \d", b"Q0 x", text, count=1)

    status, said = verify(altered(path, f"runs/{run}.txt", first_document))
    assert status == 1 and f"runs/{run}.txt: The file has changed" in said
    assert f"of the run {best} for topic" in said, "the scores that it alters are named too"

    changed = altered(path, "tables/main.json", lambda text: text.replace(b"0.764", b"0.774", 1), manifest_too=True)
    status, said = verify(changed)
    assert status == 1 and f"tables/main.json: nDCG@10 of the run {best} for topic all is published as 0.774" in said


def test_the_trust_page_says_so_when_one_run_beats_the_rest(cast):
    topics = range(10, 20)
    store_topics(cast.organiser, cast.track, [Topic(str(topic), "A topic", "", "", {}) for topic in topics])
    for name, document in (("right", "ash"), ("wrong", "elm")):
        cast.submit("".join(f"{topic} Q0 {document} 1 1 t\n" for topic in topics), name=name)
    cast.add_qrels("10 0 elm 1\n" + "".join(f"{topic} 0 ash 1\n" for topic in topics))
    publish(cast)
    assert b"right is better than every other run" in content(pages().get(f"{FIRST}trust/"))
