"""The jobs pages, the operator's status, what a visitor sees in an outage, and the log."""

import errno
import json
import logging
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from campaign.logs import Json, Plain
from tests.cast import RUN, api, pages, person, upload, work
from tracks import jobs
from tracks.actions import verdicts
from tracks.actions.runs import submit_run
from tracks.jobs.workers import report_in
from tracks.models import AuditEntry, Job, Run


@pytest.fixture
def operator(db):
    return person("operator", is_operator=True)


@pytest.fixture
def failed(cast, monkeypatch):
    """The job of a run whose check broke down."""
    with monkeypatch.context() as broken:
        broken.setattr(verdicts, "check_run", None)
        assert cast.submit().state == "failed"
    return Job.objects.get(kind="check_run")


@pytest.fixture
def storage_away(settings, tmp_path):
    def take_away():
        (tmp_path / "not a folder").touch()
        away = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "not a folder"}}
        settings.STORAGES = {**settings.STORAGES, "default": away}

    return take_away


def test_an_organiser_sees_a_failed_check_and_retries_it(cast, failed):
    browser, address = pages(cast.organiser), "/tracks/trees/manage/jobs/?show=failed"
    page = browser.get(address).text
    assert all(text in page for text in ("Larks, first", "Broke down", f"/jobs/{failed.pk}/retry/"))
    assert f"/jobs/{failed.pk}/retry/" in browser.get(f"/jobs/{failed.pk}/").text
    assert browser.post(f"/jobs/{failed.pk}/retry/", {"next": address}).url == address
    work()
    assert Run.objects.get().state == "accepted"
    assert AuditEntry.objects.get(action="retry_job").user == cast.organiser
    assert "No job has failed." in browser.get(address).text


def test_only_organisers_and_the_operator_retry(cast, failed, operator):
    retry = f"/api/v1/jobs/{failed.pk}/retry/"
    for user in (cast.member, cast.outsider):
        assert api(user).post(retry).status_code == 404
        assert api(user).get("/api/v1/tracks/trees/jobs/").status_code == 404
    (listed,) = api(cast.organiser).get("/api/v1/tracks/trees/jobs/?state=failed").json()["results"]
    assert listed["can_be_retried"]
    assert api(operator).get(f"/api/v1/jobs/{failed.pk}/").status_code == 404
    assert api(operator).post(retry).json() == {"job": failed.pk}
    assert api(cast.organiser).post(retry).status_code == 409


def test_a_job_that_failed_on_its_file_is_not_retried(cast):
    started = api(cast.organiser).post("/api/v1/tracks/trees/qrels/", {"file": upload("?")}, format="multipart")
    work()
    answer = api(cast.organiser).post(f"/api/v1/jobs/{started.json()['job']}/retry/")
    assert (answer.status_code, answer.json()["detail"][:28]) == (409, "This job would fail in the s")


def test_the_jobs_page_costs_the_same_for_many_jobs(cast, failed, django_assert_max_num_queries):
    browser = pages(cast.organiser)
    Job.objects.bulk_create(
        Job(kind="check_run", arguments=failed.arguments, track=cast.track, user=cast.member, last_attempt=3)
        for _ in range(60)
    )
    with django_assert_max_num_queries(20):
        assert "Under way: 60" in browser.get("/tracks/trees/manage/jobs/").text


def test_the_operator_sees_the_depth_and_age_of_the_queues(cast, failed, operator):
    submit_run(cast.who(cast.rival), [upload(RUN)], name="secret-name")
    Job.objects.filter(state="queued").update(queued_at=timezone.now() - timedelta(minutes=10))
    status = api(operator).get("/api/v1/site/status/").json()
    prompt, bulk = status["queues"]
    assert (prompt["waiting"], bulk["waiting"], bulk["oldest_seconds"], status["failed_jobs"]) == (1, 0, 0, 1)
    assert 600 <= prompt["oldest_seconds"] < 700
    assert (status["ok"], status["storage"], status["broker"], len(status["attention"])) == (False, True, True, 3)
    page = pages(operator).get("/site/status/").text
    assert f"/jobs/{failed.pk}/retry/" in page
    assert "secret-name" not in page
    assert api(operator).get("/api/v1/site/failed-jobs/").json()["results"][0]["track"] == "trees"

    api(operator).post(f"/api/v1/jobs/{failed.pk}/retry/")
    work()
    report_in(3)
    assert api(operator).get("/api/v1/site/status/").json()["attention"] == []
    for address in ("/site/status/", "/api/v1/site/status/", "/api/v1/site/failed-jobs/"):
        assert pages(cast.organiser).get(address).status_code == 404


def test_an_upload_gets_503_while_the_storage_is_away_and_costs_nothing(cast, operator, storage_away):
    storage_away()
    client = api(cast.member)
    client.raise_request_exception = False
    answer = client.post("/api/v1/tracks/trees/runs/", {"file": upload(RUN), "name": "first"}, format="multipart")
    assert (answer.status_code, answer["Retry-After"]) == (503, "5")
    assert "file storage" in answer.json()["detail"]
    assert not Run.objects.exists()
    assert api(operator).get("/api/v1/site/status/").json()["storage"] is False


def test_a_run_that_the_server_cannot_open_waits_and_is_not_rejected(cast, monkeypatch):
    def stale(*arguments, **options):
        raise OSError(errno.ESTALE, "Stale file handle")

    submit_run(cast.who(cast.member), [upload(RUN)], name="first")
    with monkeypatch.context() as unmounted:
        unmounted.setattr(Path, "open", stale)
        jobs.perform(Job.objects.get(kind="check_run").pk)
    assert (Run.objects.get().state, Job.objects.get(kind="check_run").postponed) == ("checking", 1)
    work()
    assert Run.objects.get().state == "accepted"


@pytest.mark.parametrize("error, status", [(OperationalError("connection refused"), 503), (ZeroDivisionError(), 500)])
def test_pages_tell_an_absent_database_from_a_fault(cast, error, status):
    def fail(*query):
        raise error

    browser = pages(cast.organiser)
    browser.raise_request_exception = False
    with connection.execute_wrapper(fail):
        for address in ("/", "/tracks/trees/", "/nowhere/", "/api/v1/tracks/"):
            answer = browser.get(address)
            assert answer.status_code == status
            assert ("cannot reach its database" in answer.text) == (status == 503)


@pytest.mark.parametrize("formatter", [Json, Plain])
@pytest.mark.parametrize(
    "text",
    [
        "Internal Server Error: /link/0123secret/",
        "/accounts/login/?next=%2Flink%2F0123secret%2F",
        "/accounts/password/reset/key/1-0123secret/",
        "/accounts/confirm-email/MQ:1:0123secret/",
        "Authorization: Bearer 0123secret",
        "Cannot connect to redis://:0123secret@redis:6379/0",
        "password 'database-0123secret' was refused",
    ],
)
def test_no_secret_reaches_the_log(formatter, text, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://runpool:database-0123secret@postgres/runpool")
    record = logging.makeLogRecord({"msg": "%s", "args": (text,), "exc_info": (ValueError, ValueError(text), None)})
    line = formatter().format(record)
    assert (line.count("[hidden]"), "0123secret" in line) == (2, False)


def test_a_request_is_logged_by_its_route(cast, caplog):
    caplog.set_level(logging.INFO, "campaign")
    api(cast.member).get("/api/v1/tracks/trees/runs/?page=1")
    pages(cast.organiser).get("/link/0123secret/")
    first, second = (json.loads(Json().format(one)) for one in caplog.records if one.name == "campaign.requests")
    assert (first["status"], first["track"], first["user"]) == (200, "trees", cast.member.pk)
    assert (second["route"], second["user"]) == ("link/<slug:secret>/", cast.organiser.pk)
