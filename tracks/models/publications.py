"""A publication is a snapshot, with switches beside it. Its files know runs and teams only by their aliases."""

import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tracks.models.fields import stored_file

FORMAT = 1
"""The layout of what a publication stores as JSON and in files. A new layout takes a new number and a migration."""


def new_stamp() -> str:
    return secrets.token_hex(16)


class Publication(models.Model):
    """Later runs, judgments and edits do not alter it. Only a draft, which nobody else has seen, is ever deleted."""

    class Audience(models.TextChoices):
        """From the narrowest to the widest."""

        ORGANISERS = "organisers", _("Organisers only")
        TEAMS = "teams", _("Each team sees its own scores")
        PARTICIPANTS = "participants", _("All participants")
        PUBLIC = "public", _("Everyone")

    track = models.ForeignKey("Track", models.PROTECT, related_name="publications")
    number = models.PositiveIntegerField()
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    format = models.PositiveSmallIntegerField(default=FORMAT)
    title = models.CharField(max_length=200)
    campaign_title = models.CharField(max_length=200)
    ranked = models.BooleanField(default=True)
    measures = models.JSONField(default=list, help_text="As the organiser typed them. The first orders the results.")
    share_judged = models.CharField(max_length=100, help_text="The measure of how much of a run was judged.")
    max_depth = models.PositiveIntegerField(default=1000)
    topics = stored_file()
    """JSON: a list of `id`, `title`, `description`, `narrative` and `extra`."""
    removed_pairs = stored_file(blank=True)
    changes = models.JSONField(default=dict, help_text="How it differs from the publication before it.")
    note = models.TextField(_("what changed, and why"), blank=True, max_length=5000)

    audience = models.CharField(_("who sees it"), max_length=20, choices=Audience, default=Audience.ORGANISERS)
    anonymous = models.BooleanField(_("show teams and runs under aliases"), default=False)
    release_topics = models.BooleanField(_("release the topics"), default=False)
    release_qrels = models.BooleanField(_("release the qrels"), default=False)
    release_runs = models.BooleanField(_("release the run files"), default=False)
    taken_down = models.BooleanField(default=False)
    released_at = models.DateTimeField(null=True, blank=True, help_text="When it first left the organisers' hands.")
    stamp = models.CharField(max_length=32, default=new_stamp)
    """Made anew whenever a switch moves or a team reveals itself. Every cache is keyed by it."""

    archive = stored_file(blank=True)
    archive_stamp = models.CharField(max_length=32, blank=True, help_text="The stamp that the archive was made under.")
    archive_size = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "number"], name="publication_number_once")]

    @property
    def is_draft(self) -> bool:
        return self.released_at is None

    @property
    def is_public(self) -> bool:
        return self.audience == self.Audience.PUBLIC and not self.taken_down

    @property
    def has_archive(self) -> bool:
        """One made under other switches may hold what is no longer released."""
        return self.archive_stamp == self.stamp


class PublishedTeam(models.Model):
    publication = models.ForeignKey(Publication, models.PROTECT, related_name="teams")
    team = models.ForeignKey("Team", models.PROTECT, related_name="published")
    alias = models.CharField(max_length=30)
    name = models.CharField(max_length=100)
    revealed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["publication", "team"], name="team_published_once"),
            models.UniqueConstraint(fields=["publication", "alias"], name="team_alias_once"),
        ]


class PublishedRun(models.Model):
    publication = models.ForeignKey(Publication, models.PROTECT, related_name="runs")
    run = models.ForeignKey("Run", models.PROTECT, related_name="published")
    team = models.ForeignKey(PublishedTeam, models.PROTECT, related_name="runs")
    alias = models.CharField(max_length=30)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    task = models.CharField(max_length=50)
    task_title = models.CharField(max_length=200)
    type = models.CharField(max_length=50, blank=True)
    late = models.BooleanField()
    baseline = models.BooleanField()
    pooled = models.BooleanField(null=True, help_text="Whether it fed the pool. Null where no pool is on record.")
    copy = stored_file()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["publication", "run"], name="run_published_once"),
            models.UniqueConstraint(fields=["publication", "alias"], name="run_alias_once"),
        ]


class PublishedQrels(models.Model):
    """One table of a publication: its runs under one version of one of the track's qrels."""

    publication = models.ForeignKey(Publication, models.PROTECT, related_name="tables")
    version = models.ForeignKey("QrelsVersion", models.PROTECT, related_name="published")
    name = models.SlugField()
    settings = models.JSONField(help_text="The `ScoreSettings` that the runs were scored with.")
    figures = stored_file()
    """JSON of the means and the analyses: see `evaluation.overview`, which also describes the next two."""
    spread = stored_file()
    pairs = stored_file()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["publication", "name"], name="qrels_published_once")]


class PublishedScore(models.Model):
    table = models.ForeignKey(PublishedQrels, models.PROTECT, related_name="scores", db_index=False)
    run = models.ForeignKey(PublishedRun, models.PROTECT, related_name="scores")
    by_topic = stored_file()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "run"], name="score_published_once")]


class PublicLeaderboard(models.Model):
    """The row exists where the organisers have opened a leaderboard's live table to visitors."""

    track = models.OneToOneField("Track", models.PROTECT, related_name="public_leaderboard")
