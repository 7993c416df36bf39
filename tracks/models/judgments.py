from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Assessor(models.Model):
    """A source of judgments in one track, with or without an account."""

    class Kind(models.TextChoices):
        PERSON = "person", _("Person")
        IMPORT = "import", _("Imported")
        MODEL = "model", _("Model")

    track = models.ForeignKey("Track", models.PROTECT, related_name="assessors")
    user = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="assessing")
    name = models.CharField(_("name"), max_length=100)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.PERSON)
    on_duty = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["track", "user"], name="one_assessor_per_user"),
            models.UniqueConstraint(fields=["track", "name"], name="assessor_name_once_per_track"),
        ]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    assessor = models.ForeignKey(Assessor, models.PROTECT, related_name="assignments")
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="assignments")
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessor", "topic"], name="topic_assigned_once")]


class Judgment(models.Model):
    """Appended, never changed. A change of mind is a new judgment that supersedes this one."""

    assessor = models.ForeignKey(Assessor, models.PROTECT, related_name="judgments", db_index=False)
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="judgments")
    document = models.TextField()
    grade = models.IntegerField(null=True, help_text='Null is "cannot be judged".')
    topic_revision = models.PositiveIntegerField()
    collection_version = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="Made by the client, so that a repeat is recognised.")
    supersedes = models.OneToOneField("self", models.PROTECT, null=True, related_name="successor")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assessor", "key"], name="judgment_key_once"),
            models.UniqueConstraint(
                fields=["assessor", "topic", "document"],
                condition=models.Q(supersedes=None),
                name="one_first_judgment",
            ),
        ]
