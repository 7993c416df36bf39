import signal
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from tests.bucket import Bucket
from tests.deployments import Deployment, Process
from tests.drill import audit, faults
from tests.drill.night import Night
from tests.services import Postgres, Redis, wait_for
from tests.sites import RUNPOOL


def drill(folder, size, *, embedded=False, s3=False):
    """Raises if anything was lost, doubled, wrong or left undone. Prints each step as it passes."""
    started = time.monotonic()

    def passed(step):
        print(f"{time.monotonic() - started:5.0f} s  {step}", flush=True)

    with ExitStack() as stack:
        services = [] if embedded else [stack.enter_context(Postgres(durable=True)), stack.enter_context(Redis())]
        bucket = stack.enter_context(Bucket()) if s3 else None
        settings = {"RUNPOOL_WEB_PROCESSES": "1", "RUNPOOL_WORKER_PROCESSES": "1"}
        settings |= {"RUNPOOL_JOB_LEASE_SECONDS": str(faults.LEASE)}
        site = Deployment(folder / "site", *services, webs=2, workers=2, **settings, **bucket.environment if s3 else {})
        storage_away = partial(_killed, bucket) if s3 else _as_a_mount(site.files)
        night = stack.enter_context(Night(stack.enter_context(site), size))
        night.storage_away = storage_away
        night.import_qrels()
        night.let_in_the_crowd()
        passed("the site is up, and assessors and visitors are in")

        chosen = faults.ON_ONE_PROCESS if embedded else faults.ALL
        share = len(night.files) // (len(chosen) + 2)
        for fault in chosen:
            uploads = night.upload(share)
            fault(night, uploads)
            for upload in uploads:
                upload.result()
            passed(fault.__name__.replace("_", " "))

        before, backup = {"runs": dict(night.runs), "judgments": dict(night.judgments)}, folder / "backup.zip"
        _back_up_under_load(night, backup)
        passed("back up while the last uploads arrive and every run is rescored")

        night.send_the_crowd_home()
        site.await_jobs()
        audit.nothing_is_lost_or_doubled(night)
        audit.scores_are_the_offline_scorers(night, night.organiser, night.files)
        audit.logs_are_clean(night)
        errors = ", ".join(f"{cause} {count}" for cause, count in sorted(night.refusals.items()))
        passed(f"{len(night.runs)} runs and {len(night.judgments)} judgments exist once (sent again: {errors})")

        site.__exit__()
        audit.backup_restores(night, backup, before, Deployment(folder / "copy"))
        passed("the backup restores, finishes its jobs, and its publication verifies")


def _back_up_under_load(night, backup):
    """The command is slow to load, so it is held at the point of starting until the uploads are in full flow."""
    taking = Process([RUNPOOL, "backup", backup], night.site.environment, backup.with_name("taking.log"))
    taking.start()
    try:
        wait_for(lambda: taking.popen.poll() is not None or list(backup.parent.glob(f"{backup.name}*")), every=0.001)
        taking.popen.send_signal(signal.SIGSTOP)
        night.import_qrels()
        uploads = night.upload()
        uploads[len(uploads) // 2].result()
        taking.popen.send_signal(signal.SIGCONT)
        assert taking.popen.wait(120) == 0, taking.log.read_text()
    finally:
        taking.kill()
    for upload in uploads:
        upload.result()


def _as_a_mount(files):
    """Make the folder a link, so that it can be taken away at a stroke. Permissions would not stop root."""
    real, broken = files.with_name("mounted"), files.with_name("unmounted")
    real.mkdir(parents=True)
    broken.touch()

    def point_at(target):
        (link := files.with_name("next")).symlink_to(target)
        link.replace(files)

    @contextmanager
    def away():
        point_at(broken)
        yield
        point_at(real)

    point_at(real)
    return away


@contextmanager
def _killed(bucket):
    bucket.stop(signal.SIGKILL)
    yield
    bucket.start()
