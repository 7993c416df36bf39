import errno
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from evaluation.problems import InputError, Problem
from tests.cast import work
from tracks import jobs
from tracks.jobs import endings, sweeper
from tracks.jobs.queue import HANDLERS, Handler
from tracks.models import Campaign, Job
from tracks.outages import StorageAway

pytestmark = pytest.mark.django_db


@pytest.fixture
def start(monkeypatch):
    def start(function, parent=None, on_failure=None):
        monkeypatch.setitem(HANDLERS, function.__name__, Handler(function, "", on_failure))
        return jobs.enqueue(function.__name__, {}, track=None, parent=parent)

    return start


def write(attempt):
    with attempt.finishing() as result:
        result["slug"] = Campaign.objects.create(slug=f"attempt-{attempt.job.attempt}").slug


def state(job):
    job.refresh_from_db()
    return job.state


def outlive_leases():
    Job.objects.filter(lease_until__isnull=False).update(lease_until=timezone.now() - timedelta(seconds=1))
    jobs.sweep()


def test_a_message_delivered_twice_does_the_work_once(start):
    job = start(write)
    jobs.perform(job.pk)
    jobs.perform(job.pk)
    assert (state(job), job.result, Campaign.objects.count()) == ("done", {"slug": "attempt-1"}, 1)


def test_a_worker_that_outlives_its_lease_writes_nothing(start):
    def stall(attempt):
        if attempt.job.attempt == 1:
            outlive_leases()
            jobs.perform(attempt.job.pk)
        write(attempt)

    job = start(stall)
    work()
    assert state(job) == "done"
    assert [campaign.slug for campaign in Campaign.objects.all()] == ["attempt-2"]


def test_the_sweeper_leaves_a_job_alone_while_its_lease_holds(start):
    def swept(attempt):
        jobs.sweep()
        write(attempt)

    job = start(swept)
    work()
    assert (state(job), job.attempt) == ("done", 1)


def test_a_job_whose_workers_keep_dying_fails_visibly(start):
    def die(attempt):
        outlive_leases()

    told = []
    job = start(die, on_failure=told.append)
    work()
    assert (state(job), job.attempt, job.problems[0]["code"], told) == ("failed", 3, "job_failed", [job])


def test_a_breakdown_is_rolled_back_and_tried_again(start):
    def stumble(attempt):
        with attempt.finishing():
            Campaign.objects.create(slug="once")
            if attempt.job.attempt == 1:
                raise OSError("disk full")

    job = start(stumble)
    work()
    assert (state(job), job.attempt, Campaign.objects.count()) == ("done", 2, 1)


def test_bad_input_fails_at_once_with_its_problems(start):
    def read(attempt):
        raise InputError(Problem("empty", "The file is empty."))

    job = start(read)
    work()
    assert (state(job), job.attempt, job.problems[0]["code"]) == ("failed", 1, "empty")


@pytest.mark.parametrize("ending", ["done", "failed"])
def test_a_parent_ends_with_its_last_child(start, ending):
    def last(attempt):
        if ending == "failed":
            raise InputError(Problem("empty", "The file is empty."))

    def branch(attempt):
        with attempt.finishing():
            start(write, parent=attempt.job)
            start(last, parent=attempt.job)

    job = start(branch)
    jobs.perform(job.pk)
    jobs.perform(job.children.earliest("pk").pk)
    outlive_leases()
    assert (state(job), job.progress) == ("running", 0.5)
    work()
    assert state(job) == ending


def test_an_outage_uses_up_no_attempts_but_does_not_last_for_ever(start, monkeypatch):
    monkeypatch.setattr(endings, "MOST_POSTPONEMENTS", 6)

    def outlast(attempt):
        if attempt.job.attempt <= 5:
            raise StorageAway("no route")
        write(attempt)

    def never(attempt):
        raise OSError(errno.ENOSPC, "No space left on device")

    patient, hopeless = start(outlast), start(never)
    work()
    assert (state(patient), patient.attempt) == ("done", 6)
    assert (state(hopeless), hopeless.attempt, hopeless.can_be_retried) == ("failed", 7, True)


def test_a_faulty_query_is_not_taken_for_an_outage(start):
    def misspell(attempt):
        with attempt.finishing(), connection.cursor() as cursor:
            cursor.execute("SELECT nothing_at_all FROM tracks_job")

    job = start(misspell)
    work()
    assert (state(job), job.attempt, job.postponed) == ("failed", 3, 0)


@pytest.mark.parametrize("retried", ["parent", "child"])
def test_a_retry_does_again_only_what_failed(start, retried):
    broken, done = [True], []

    def fragile(attempt):
        if broken:
            raise ValueError

    def branch(attempt):
        done.append(attempt.job.pk)
        with attempt.finishing():
            start(write, parent=attempt.job)
            start(fragile, parent=attempt.job)

    parent = start(branch)
    work()
    assert (state(parent), parent.fault) == ("failed", "job_failed")
    broken.clear()
    jobs.retry(parent if retried == "parent" else parent.children.get(state="failed"))
    assert (state(parent), parent.problems, parent.can_be_retried) == ("running", [], False)
    work()
    assert (state(parent), len(done), Campaign.objects.count()) == ("done", 1, 1)


def test_the_sweeper_repeats_messages_only_when_some_are_missing(start, monkeypatch):
    sent = []
    monkeypatch.setattr(sweeper, "publish", lambda job_id, queue: sent.append(job_id))
    monkeypatch.setattr(sweeper, "messages_waiting", lambda: {"bulk": 2})
    first, second = start(write), start(write)
    jobs.sweep()
    assert sent == []
    monkeypatch.setattr(sweeper, "messages_waiting", lambda: {"bulk": 0})
    jobs.sweep()
    jobs.sweep()
    assert sent == [first.pk, second.pk]
