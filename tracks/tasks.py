"""The one Celery task: an id in, an action called."""

import importlib
import logging
import pkgutil

from celery import shared_task
from django.db import close_old_connections

from tracks import actions, jobs
from tracks.jobs.queue import TASK_NAME
from tracks.outages import is_outage

logger = logging.getLogger(__name__)

# Importing an action's module registers its job handlers.
for module in pkgutil.walk_packages(actions.__path__, f"{actions.__name__}."):
    importlib.import_module(module.name)


@shared_task(name=TASK_NAME, ignore_result=True)
def perform_job(job_id: int) -> None:
    try:
        close_old_connections()
        jobs.perform(job_id)
    except Exception as error:
        if not is_outage(error):
            raise
        logger.warning("The database is away, so job %s is left to the sweeper: %r", job_id, error)
