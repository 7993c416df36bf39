"""The state of the whole site, as the operator's page and its JSON both show it."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.metadata import version

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tracks.access.jobs import jobs_awaiting_retry
from tracks.access.standing import Visitor
from tracks.jobs.queue import messages_waiting
from tracks.models.jobs import Worker
from tracks.queries import operations
from tracks.storage import probe

logger = logging.getLogger(__name__)
LONG_WAIT_SECONDS = {"prompt": 5 * 60, "bulk": 3600}
LITTLE_SPACE = 1 << 30


@dataclass
class SiteStatus:
    version: str
    broker: bool
    storage: bool
    free_bytes: int | None
    queues: list[operations.QueueState]
    workers: list[Worker]
    failed_jobs: int
    last_backup: datetime | None

    @property
    def ok(self) -> bool:
        return not self.attention

    @property
    def attention(self) -> list[str]:
        failed = ngettext(
            "%(count)s job failed by the server's fault in the last day, and can be retried.",
            "%(count)s jobs failed by the server's fault in the last day, and can be retried.",
            self.failed_jobs,
        )
        notes = [
            (not self.storage, _("The file storage cannot be written, so uploads are refused.")),
            (not self.broker, _("Redis does not answer. Uploads are accepted, and wait to be checked.")),
            (not self.workers, _("No worker is running. Uploads are accepted, and wait to be checked.")),
            (
                any(queue.oldest_seconds > LONG_WAIT_SECONDS[queue.name] for queue in self.queues),
                _("Jobs have been waiting for a long time. Look at the workers' log, or add a worker."),
            ),
            (self.free_bytes is not None and self.free_bytes < LITTLE_SPACE, _("The disk is nearly full.")),
            (self.failed_jobs, failed % {"count": self.failed_jobs}),
        ]
        return [note for holds, note in notes if holds]


def site_status(visitor: Visitor) -> SiteStatus:
    # Only the recent ones, or a job that nobody wants retried would keep the alarm on for ever.
    failed = jobs_awaiting_retry(visitor).filter(finished_at__gt=timezone.now() - timedelta(days=1))
    storage = _answers(probe)
    on_disk = storage and not settings.S3_BUCKET
    return SiteStatus(
        version=version("runpool"),
        broker=_answers(messages_waiting),
        storage=storage,
        free_bytes=shutil.disk_usage(settings.STORAGES["default"]["OPTIONS"]["location"]).free if on_disk else None,
        queues=operations.queue_states(),
        workers=operations.live_workers(),
        failed_jobs=failed.count(),
        last_backup=operations.last_backup(),
    )


def _answers(ask: Callable[[], object]) -> bool:
    try:
        ask()
    except Exception as error:
        logger.warning("A service does not answer: %r", error)
        return False
    return True
