"""The faults. Each strikes while its share of the uploads arrives, and checks that it struck something."""

import signal
import time
from concurrent.futures import FIRST_COMPLETED, wait

import httpx
import pytest
from celery import Celery

from tests.deployments import AS_THE_PROXY
from tests.services import wait_for

LEASE = 3
HELD = "SELECT id, attempt, worker FROM tracks_job WHERE state = 'running' AND lease_until IS NOT NULL"


def kill_a_worker_in_mid_job(night, uploads):
    worker, job, attempt = _freeze_in_mid_job(night)
    worker.kill()
    worker.start()
    _await_done_by_another(night, job, attempt)
    worker.await_ready()


def freeze_a_worker_past_its_lease(night, uploads):
    worker, job, attempt = _freeze_in_mid_job(night)
    if len(night.site.workers) > 1:
        _await_done_by_another(night, job, attempt)
    else:
        time.sleep(LEASE + 1)
    worker.signal(signal.SIGCONT)
    if len(night.site.workers) > 1:
        wait_for(lambda: f"Job {job} passed to another worker" in worker.log.read_text())


def kill_the_web_server_in_mid_upload(night, uploads):
    web, number = night.site.webs[0], night.take_a_run()
    token, body = night.submission(number)
    whole = httpx.Request("POST", f"{night.site.urls[0]}/api/v1/tracks/night/runs/", **body)

    def halves():
        content = whole.read()
        yield content[: len(content) // 2]
        wait(uploads, return_when=FIRST_COMPLETED)
        web.kill()
        yield content[len(content) // 2 :]

    headers = {**whole.headers, **AS_THE_PROXY, "Authorization": f"Bearer {token}"}
    with pytest.raises(httpx.TransportError):
        httpx.post(whole.url, content=halves(), headers=headers, trust_env=False, timeout=60)
    web.start()
    night.submit(number)
    web.await_ready()


def kill_redis_and_restart_it_empty(night, uploads):
    wait(uploads, return_when=FIRST_COMPLETED)
    night.site.redis.stop(signal.SIGKILL)
    night.submit(night.take_a_run())  # It is acknowledged all the same.
    wait(uploads)
    assert night.site.query("SELECT id FROM tracks_job WHERE state = 'queued'")
    night.site.redis.start()


def crash_and_restart_postgresql(night, uploads):
    wait(uploads, return_when=FIRST_COMPLETED)
    before = night.refusals["database"]
    night.site.postgres.stop(signal.SIGQUIT)  # With no checkpoint, so it recovers from its log.
    uploads += night.upload(1)
    wait_for(lambda: night.refusals["database"] > before)
    assert httpx.get(f"{night.site.urls[0]}/healthz", trust_env=False).status_code == 503
    night.site.postgres.start()


def make_the_storage_fail(night, uploads):
    wait(uploads, return_when=FIRST_COMPLETED)
    before = night.refusals["storage"]
    with night.storage_away():
        uploads += night.upload(1)
        wait_for(lambda: night.refusals["storage"] > before)
        time.sleep(LEASE)


def deliver_messages_twice(night, uploads):
    """Those of waiting, running and finished jobs alike."""
    wait(uploads, return_when=FIRST_COMPLETED)
    with Celery(broker=night.site.redis.url, set_as_current=False) as sender:
        for job, queue in night.site.query("SELECT id, queue FROM tracks_job ORDER BY id DESC LIMIT 100") * 2:
            sender.send_task("runpool.perform_job", args=[job], queue=queue, ignore_result=True)


ON_ONE_PROCESS = [
    kill_a_worker_in_mid_job,
    freeze_a_worker_past_its_lease,
    kill_the_web_server_in_mid_upload,
    make_the_storage_fail,
]
ALL = [*ON_ONE_PROCESS, kill_redis_and_restart_it_empty, crash_and_restart_postgresql, deliver_messages_twice]


def _freeze_in_mid_job(night):
    """Stop a worker, and look whether it still holds its job. If not, let it go on and try the next."""
    site, busy_until = night.site, time.monotonic() + 3

    def catch():
        nonlocal busy_until
        for held in site.query(HELD):
            job, attempt, name = held
            for worker in site.workers:
                if int(name.rpartition(":")[2]) in worker.pids():
                    worker.signal(signal.SIGSTOP)
                    time.sleep(0.2)  # A commit that was already sent still takes effect.
                    if held in site.query(HELD):
                        return worker, job, attempt
                    worker.signal(signal.SIGCONT)
        if time.monotonic() > busy_until:
            night.import_qrels()
            busy_until = time.monotonic() + 3
        return None

    return wait_for(catch)


def _await_done_by_another(night, job, attempt):
    """A parent's own work is done once it holds no lease."""
    done = f"id = {job} AND attempt > {attempt} AND state IN ('done', 'running') AND lease_until IS NULL"
    wait_for(lambda: night.site.query(f"SELECT id FROM tracks_job WHERE {done}"))
