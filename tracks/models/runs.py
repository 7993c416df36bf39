from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tracks.models.fields import stored_file

STANDING_STATES = ("checking", "accepted")
"""A run in one of these holds its name and a place in the team's allowance."""


class Run(models.Model):
    class State(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Rejected")
        FAILED = "failed", _("Check failed")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    track = models.ForeignKey("Track", models.PROTECT, related_name="runs")
    task = models.ForeignKey("Task", models.PROTECT, related_name="runs")
    team = models.ForeignKey("Team", models.PROTECT, related_name="runs")
    submitted_by = models.ForeignKey("User", models.PROTECT, related_name="+")
    received_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)

    name = models.CharField(_("name"), max_length=100)
    description = models.TextField(_("description"), blank=True)
    type = models.CharField(_("type"), max_length=50, blank=True)
    priority = models.PositiveIntegerField(_("judging priority"), default=1, help_text=_("1 is judged first."))
    answers = models.JSONField(default=dict, blank=True)
    """To the track's questions, by their keys."""
    late = models.BooleanField(default=False, help_text="It came after the results were out.")
    baseline = models.BooleanField(default=False)
    metered = models.BooleanField(default=False, help_text="It draws on a leaderboard's allowance, even if withdrawn.")
    key = models.CharField(max_length=64, blank=True, help_text="Made by the client, so that a repeat is recognised.")
    replaces = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="replacements")
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    encoding = models.CharField(_("encoding"), max_length=40, blank=True)

    problems = models.JSONField(default=list, blank=True)
    """The verdict: each `Problem` as JSON."""
    copy = stored_file(blank=True)
    """The checked and ordered Parquet copy, which pooling and scoring read."""
    lines = models.PositiveBigIntegerField(default=0)
    topic_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~models.Q(state="accepted", copy=""), name="accepted_run_has_its_copy"),
            models.UniqueConstraint(fields=["track", "team", "key"], condition=~models.Q(key=""), name="run_key_once"),
            # A replacement may bear its predecessor's name while it is being checked.
            models.UniqueConstraint(
                fields=["track", "team", "name"], condition=models.Q(state="accepted"), name="run_name_once_per_team"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class RunFile(models.Model):
    """One uploaded file of a run. Its bytes are kept under `sha256` once the run is accepted."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="files")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    upload = models.CharField(max_length=32, blank=True, help_text="Where the bytes wait for the verdict.")
    stored = stored_file(blank=True)

    class Meta:
        ordering = ["id"]
