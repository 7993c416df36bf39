from datetime import timedelta

import pytest
from django.utils import timezone

from evaluation.problems import InputError, Problem
from tests.cast import work
from tracks import jobs
from tracks.jobs.queue import HANDLERS, Handler
from tracks.models import Campaign, Job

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
