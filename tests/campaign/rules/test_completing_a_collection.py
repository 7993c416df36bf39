"""Declaring the collection complete when runs are already in."""

import pytest

from tests.cast import Cast, api, pages, work
from tests.importing import Importer

pytestmark = pytest.mark.django_db
DOCUMENTS = "/tracks/trees/manage/documents/"


@pytest.fixture
def cast():
    cast = Cast()
    cast.importer = Importer(cast.organiser)
    cast.importer.send("documents", "ash\nbirch\nelm\n")
    cast.outside, cast.inside = cast.submit(), cast.submit("7 Q0 ash 1 1 t\n8 Q0 elm 1 1 t\n", name="second")
    assert cast.importer.call("patch", "collection/", complete=True).status_code == 200
    return cast


def verdict(cast, run):
    work()
    run = api(cast.member).get(f"/api/v1/runs/{run.pk}/").json()
    return run["state"], [(problem["severity"], problem["count"]) for problem in run["problems"]]


def test_an_accepted_run_stays_and_its_team_and_the_organiser_are_told(cast):
    assert "<progress" in pages(cast.organiser).get(DOCUMENTS).text.split("Import documents")[0]
    assert verdict(cast, cast.outside) == ("accepted", [("warning", 2)])
    assert verdict(cast, cast.inside) == ("accepted", [])
    assert "cedar, oak" in pages(cast.member).get(f"/runs/{cast.outside.pk}/").text
    page = pages(cast.organiser).get(DOCUMENTS).text
    assert "1 accepted run names documents" in page
    assert f'"/runs/{cast.outside.pk}/">first<' in page


def test_the_warning_follows_the_collection(cast):
    cast.importer.send("documents", "oak\n")
    assert verdict(cast, cast.outside) == ("accepted", [("warning", 1)])
    cast.importer.call("patch", "collection/", complete=False)
    assert verdict(cast, cast.outside) == ("accepted", [])
    cast.importer.call("patch", "collection/", complete=True)
    assert verdict(cast, cast.outside) == ("accepted", [("warning", 1)])
    cast.importer.call("put", "collection/", collection=None)
    assert verdict(cast, cast.outside) == ("accepted", [])
