import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.services import Postgres, Redis, program
from tests.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real campaigns. They carry no licence to redistribute, so they are not in the repository."""
    folder = os.environ.get("RUNPOOL_TEST_DATA")
    if not folder:
        pytest.skip("RUNPOOL_TEST_DATA does not name a folder of real campaigns")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where every service is meant to be installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("RUNPOOL_TEST_STRICT"):
        report.outcome, report.longrepr = "failed", f"Skipped, which CI does not allow: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def every_logged_action_has_words():
    from django.db.models.signals import post_save

    from campaign.audit_words import DEEDS

    logged = set()

    def note(instance, **_):
        logged.add(instance.action)

    post_save.connect(note, "tracks.AuditEntry")
    yield
    post_save.disconnect(note, "tracks.AuditEntry")
    assert not logged - DEEDS.keys(), "Give these actions words in campaign/audit_words.py"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.settings_dict["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture
def cast(db):
    from tests.cast import Cast

    return Cast()


@pytest.fixture
def site(tmp_path):
    """An empty embedded site."""
    with Site(tmp_path) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def either_site(request, tmp_path):
    """An empty site: embedded, and then on PostgreSQL and Redis with a separate worker."""
    if request.param == "sqlite":
        yield request.getfixturevalue("site")
        return
    database = request.getfixturevalue("postgres").new_database()
    with Redis() as broker, Site(tmp_path, DATABASE_URL=database, REDIS_URL=broker.url) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Chromium. Its driver runs an event loop in this thread, so use it with a `site`, not with Django's ORM."""
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("RUNPOOL_TEST_CHROMIUM") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
