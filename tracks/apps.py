from typing import Any

from django.apps import AppConfig
from django.core.management import call_command
from django.db.models.signals import post_migrate


def create_cache_table(using: str, **_: Any) -> None:
    """Rate limits are counted in the database, so that every process shares them and they outlive Redis."""
    call_command("createcachetable", database=using, verbosity=0)


class TracksConfig(AppConfig):
    name = "tracks"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        post_migrate.connect(create_cache_table, sender=self)
