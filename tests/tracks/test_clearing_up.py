import os
import time
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.cast import RUN, upload, work
from tracks import files, jobs
from tracks.actions.runs import submit_run
from tracks.jobs.housekeeping import tidy
from tracks.models import Job
from tracks.storage import site_storage


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path}},
    }
    site_storage().lay_out()


def aged(key, days=8):
    os.utime(default_storage.path(files.upload_name(key)), (time.time() - days * 86400,) * 2)
    return key


def test_only_abandoned_uploads_are_cleared(cast):
    unchecked = aged(submit_run(cast.who(cast.member), [upload(RUN)], name="late").files.get().upload)
    in_a_job, abandoned = aged(files.receive(upload("a")).key), aged(files.receive(upload("b")).key)
    recent = aged(files.receive(upload("c")).key, days=6)
    jobs.enqueue("anything", {"upload": {"key": in_a_job}}, track=None)
    tidy()
    assert set(default_storage.listing("uploads")) == {unchecked, in_a_job, recent}
    assert not default_storage.exists(files.upload_name(abandoned))


def test_no_upload_goes_during_a_backup(cast):
    with files.holding_uploads():
        assert cast.submit("not a run").state == "rejected"
    (key,) = default_storage.listing("uploads")
    aged(key)
    tidy()
    assert default_storage.listing("uploads") == default_storage.listing("holds") == {}


def test_old_jobs_go_unless_they_await_a_retry_or_are_referred_to(cast):
    cast.submit()
    cast.add_qrels()
    work()
    parent = Job.objects.create(kind="parent", state="done", last_attempt=3)
    Job.objects.create(kind="child", state="done", last_attempt=3, parent=parent)
    Job.objects.create(kind="broke", state="failed", fault="job_failed", last_attempt=3)
    Job.objects.update(finished_at=timezone.now() - timedelta(days=31))
    Job.objects.create(kind="recent", state="done", last_attempt=3, finished_at=timezone.now() - timedelta(days=29))
    tidy()
    assert set(Job.objects.values_list("kind", flat=True)) == {"import_qrels", "broke", "recent"}
