"""The one Celery task: an id in, an action called."""

import importlib
import pkgutil

from celery import shared_task
from django.db import close_old_connections

from tracks import actions, jobs
from tracks.jobs.queue import TASK_NAME

# Importing an action's module registers its job handlers.
for module in pkgutil.walk_packages(actions.__path__, f"{actions.__name__}."):
    importlib.import_module(module.name)


@shared_task(name=TASK_NAME, ignore_result=True)
def perform_job(job_id: int) -> None:
    close_old_connections()
    jobs.perform(job_id)
