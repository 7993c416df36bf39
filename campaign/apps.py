from importlib import import_module

from django.apps import AppConfig


class CampaignConfig(AppConfig):
    name = "campaign"

    def ready(self) -> None:
        """Every process can publish a job, and knows every kind of job."""
        import_module("campaign.celery")
        import_module("campaign.mail")
        import_module("tracks.tasks")
        import_module("campaign.results.archive")
