"""The Celery application."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "campaign.settings")

app = Celery("runpool")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # The current application is kept for each thread, and requests run in many.
