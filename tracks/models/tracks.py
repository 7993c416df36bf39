from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tracks.models.fields import stored_file


def default_grades() -> list[dict[str, Any]]:
    labels = [gettext("Not relevant"), gettext("Partly relevant"), gettext("Relevant"), gettext("Highly relevant")]
    return [{"value": value, "label": label} for value, label in enumerate(labels)]


def default_run_types() -> list[str]:
    return ["automatic", "manual"]


def between(lowest: int, highest: int) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


class Track(models.Model):
    campaign = models.ForeignKey("Campaign", models.PROTECT, related_name="tracks")
    slug = models.SlugField(_("short name"), unique=True, help_text=_("Used in addresses. It cannot be changed."))
    title = models.CharField(_("title"), max_length=200)
    kind = models.CharField(_("kind"), max_length=20, default="ranked")
    description = models.TextField(_("description"), blank=True)
    guidelines = models.TextField(_("guidelines for assessors"), blank=True)
    listed = models.BooleanField(_("show the track's description and dates to everyone"), default=False)
    created_at = models.DateTimeField(default=timezone.now)

    topics_released_at = models.DateTimeField(_("topics released"), null=True, blank=True)
    opens_at = models.DateTimeField(_("opens for runs"), null=True, blank=True)
    deadline = models.DateTimeField(_("deadline"), null=True, blank=True)
    registration_open = models.BooleanField(_("teams may register without approval"), default=False)

    grades = models.JSONField(_("grades"), default=default_grades)
    """The scale, in rising order: `[{"value": 0, "label": "Not relevant"}, ...]`."""
    relevant_from = models.IntegerField(_("lowest relevant grade"), default=1)
    measures = models.JSONField(_("measures"), default=list)
    """Names as the organiser typed them. The first orders the results."""

    pool_depth = models.PositiveIntegerField(_("pool depth"), default=10, validators=between(1, 100_000))
    assessors_per_pair = models.PositiveIntegerField(
        _("assessors for each document"), default=1, validators=between(1, 100)
    )
    merge_rule = models.CharField(_("when assessors disagree"), max_length=20, blank=True)
    """A key of `evaluation.merging.RULES`. Left blank, freezing refuses a disagreement."""

    anonymous = models.BooleanField(_("publish teams under aliases"), default=False)

    leaderboard = models.BooleanField(_("score each run on arrival, as a leaderboard"), default=False)
    allowance_days = models.PositiveIntegerField(
        _("days that an allowance lasts"), default=30, validators=between(1, 3650)
    )
    """A leaderboard counts the runs that a team has sent in this many days up to now."""
    reopened_at = models.DateTimeField(null=True, blank=True)
    """When the published track became a leaderboard. From then on its deadline is history."""

    run_types = models.JSONField(_("types of run"), default=default_run_types, blank=True)
    questions = models.JSONField(_("questions"), default=list, blank=True)
    """What the run form also asks: `[{"key": "gpu", "text": "Did it use a GPU?", "required": true, "choices": []}]`."""
    max_depth = models.PositiveIntegerField(
        _("most documents for a topic"), default=1000, validators=between(1, 1_000_000_000)
    )
    missing_topics_fail = models.BooleanField(_("reject a run that leaves out a topic"), default=False)
    collection = models.ForeignKey("Collection", models.PROTECT, null=True, blank=True, related_name="tracks")
    follows = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="followed_by")
    """The earlier rounds."""
    removed_pairs = stored_file(blank=True)
    """Parquet of the (topic, document) pairs judged in earlier rounds, which are taken out of every run."""

    def __str__(self) -> str:
        return self.title

    @property
    def grade_values(self) -> list[int]:
        return [grade["value"] for grade in self.grades]


class Task(models.Model):
    """A part of a track that shares its topics and pool. Every track has at least one."""

    track = models.ForeignKey(Track, models.PROTECT, related_name="tasks")
    slug = models.SlugField(_("short name"))
    title = models.CharField(_("title"), max_length=200)
    allowance = models.PositiveIntegerField(_("runs for each team"), default=3, validators=between(0, 100_000))

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["track", "slug"], name="task_slug_once_per_track")]

    def __str__(self) -> str:
        return self.title
