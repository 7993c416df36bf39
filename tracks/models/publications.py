from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Publication(models.Model):
    """A snapshot of a track's results. Later runs, judgments and edits do not alter it."""

    class Audience(models.TextChoices):
        ORGANISERS = "organisers", _("Organisers only")
        TEAMS = "teams", _("Each team sees its own scores")
        PARTICIPANTS = "participants", _("All participants")
        PUBLIC = "public", _("Everyone")

    track = models.ForeignKey("Track", models.PROTECT, related_name="publications")
    number = models.PositiveIntegerField()
    audience = models.CharField(max_length=20, choices=Audience, default=Audience.ORGANISERS)
    taken_down = models.BooleanField(default=False)
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "number"], name="publication_number_once")]


class PublishedRun(models.Model):
    publication = models.ForeignKey(Publication, models.PROTECT, related_name="runs")
    run = models.ForeignKey("Run", models.PROTECT, related_name="published")
    alias = models.CharField(max_length=30)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["publication", "run"], name="run_published_once")]
