from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.assessing import assessor, judge
from tests.cast import QRELS, pages, upload, work
from tests.quality import exported, frozen, imported, two_assessors
from tracks.models import Adjudication, Judgment, Score

MANAGE = "/tracks/trees/manage"
LISTS = ["qrels/", "qrels/freeze/", "judgments/"]
LISTS += [f"judgments/{page}/" for page in ("agreement", "disagreements", "models", "import")]


def test_each_page_of_an_empty_track_opens_for_organisers_alone(cast):
    for page in LISTS:
        assert pages(cast.organiser).get(f"{MANAGE}/{page}").status_code == 200
        assert pages(cast.member).get(f"{MANAGE}/{page}").status_code == 404
    assert pages(cast.member).get("/tracks/trees/adjudicate/").status_code == 404


def test_the_freeze_page_asks_what_it_must_and_then_freezes(cast):
    first, second = two_assessors(cast)
    for user in (first, second):
        judge(user, "8", "oak", 0)
    client = pages(cast.organiser)
    form = {"name": "main", "threshold": "1", "assessors": ["first", "second"], "adjudications": "on"}
    stopped = client.post(f"{MANAGE}/qrels/freeze/", form).text
    assert "1 topic has no relevant document: 8." in stopped
    assert "Assessors disagree on 3 documents." in stopped
    assert client.post(f"{MANAGE}/qrels/freeze/", form | {"rule": "lowest", "empty": "drop"}).status_code == 302
    work()
    assert exported(cast) == {"ash": 2, "birch": 0, "cedar": 1, "fir": 0}
    assert "Every run is scored." in client.get(f"{MANAGE}/qrels/").text
    assert "Topics dropped" in client.get(f"{MANAGE}/qrels/versions/main/1/").text
    assert client.get(f"{MANAGE}/qrels/versions/main/1/download/").getvalue().startswith(b"7 0 ash 2\n")
    assessor(cast, "third")
    again = client.get(f"{MANAGE}/qrels/freeze/main/1/").text
    assert '<option value="lowest" selected>' in again
    assert 'value="third" checked' in again


def test_a_missing_score_is_shown_and_made_with_a_button(cast):
    cast.submit()
    cast.add_qrels()
    Score.objects.all().delete()
    client = pages(cast.organiser)
    assert "1 score is missing" in client.get(f"{MANAGE}/qrels/").text
    client.post(f"{MANAGE}/qrels/rescore/")
    work()
    assert "Every run is scored." in client.get(f"{MANAGE}/qrels/").text


def test_versions_are_compared_and_put_in_force(cast):
    cast.submit()
    first, second = cast.add_qrels(), cast.add_qrels(QRELS.replace("birch 0", "birch 3"))
    client = pages(cast.organiser)
    compared = client.get(f"{MANAGE}/qrels/compare/", {"before": first.pk, "after": second.pk}).text
    assert "3 → 4" in compared
    assert "birch" in compared
    client.post(f"{MANAGE}/qrels/versions/main/1/", {"action": "use"})
    assert exported(cast)["birch"] == 0


def test_an_adjudicator_is_led_through_the_disagreements(cast):
    two_assessors(cast)
    third = pages(assessor(cast, "third"))
    pages(cast.organiser).post(f"{MANAGE}/judgments/disagreements/", {"assessors": ["third"]})
    assert "/tracks/trees/adjudicate/" in third.get("/tracks/trees/").text
    response = third.get("/tracks/trees/adjudicate/", follow=True)
    for grade in (3, 0, 1):
        assert "second" not in response.text
        response = third.post(response.redirect_chain[-1][0], {"grade": grade}, follow=True)
    assert "No disagreement is waiting" in response.text
    assert dict(Adjudication.objects.values_list("document", "grade")) == {"ash": 3, "birch": 0, "cedar": 1}


def test_a_models_file_is_previewed_imported_reported_on_and_marked_everywhere(cast):
    two_assessors(cast)
    client, name = pages(cast.organiser), "<b>labeller</b>"
    form = {"file": upload(QRELS + "8 0 yew 7\n"), "assessor": name, "model": "model"}
    preview = client.post(f"{MANAGE}/judgments/import/", form).url
    work()
    assert "The grade 7 is not on the scale" in client.get(preview).text
    for action, stored in (("skip", 0), ("confirm", 5)):
        client.post(f"{MANAGE}/imports/{cast.track.imports.get().pk}/decide/", {"do": action})
        work()
        assert Judgment.objects.filter(assessor__kind="model").count() == stored
    report = f"judgments/models/{cast.track.assessors.get(name=name).pk}/"
    client.post(f"{MANAGE}/{report}")
    work()
    assert "Kendall" in client.get(f"{MANAGE}/{report}").text
    frozen(cast, rule="median", assessors=["first", name])
    marked = '&lt;b&gt;labeller&lt;/b&gt; <span class="tag warning">model</span>'
    assert marked in client.get(preview).text
    compared = f"judgments/agreement/?assessors=first&assessors={name}"
    for page in ("judgments/", "judgments/models/", report, compared, "qrels/freeze/", "qrels/versions/main/1/"):
        text = client.get(f"{MANAGE}/{page}").text
        assert (marked in text, name in text) == (True, False), page
    assert "model-labelled" in client.get(f"{MANAGE}/qrels/").text


def test_more_assessors_cost_no_more_queries(cast):
    two_assessors(cast)
    frozen(cast, rule="or")
    imported(cast, QRELS, assessor="labeller", model=True)
    client = pages(cast.organiser)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {client.get(f"{MANAGE}/{page}").status_code for page in LISTS} == {200}
        return len(captured)

    before = queries()
    for number in range(4):
        imported(cast, QRELS, assessor=f"panel {number}", model=number < 2)
    assert queries() == before


def test_a_mangled_address_gets_no_server_error(cast):
    two_assessors(cast)
    frozen(cast, rule="or"), frozen(cast, rule="and")
    client = pages(cast.organiser)
    for junk in ("\0", "9" * 30, "-1"):
        names = ("topic", "document", "among", "assessor", "assessors", "threshold", "page", "before", "after")
        for page in [*LISTS, "qrels/compare/", "../adjudicate/"]:
            address = f"{MANAGE}/{page}".replace("manage/../", "")
            assert client.get(address, dict.fromkeys(names, junk)).status_code < 500
    assert client.get(f"{MANAGE}/qrels/versions/main/{'9' * 30}/").status_code == 404
