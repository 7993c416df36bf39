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
    organiser = models.BooleanField(default=False, help_text="An organiser who took topics that nobody had.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["track", "user"], name="one_assessor_per_user"),
            models.UniqueConstraint(fields=["track", "name"], name="assessor_name_once_per_track"),
        ]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    """A topic given to an assessor. It is ended, never deleted, so that a judgment on its way is still accepted."""

    class Order(models.TextChoices):
        SHUFFLE = "shuffle", _("Seeded shuffle")
        ID = "id", _("By document id")
        LIKELY = "likely", _("Likely relevant first")

    assessor = models.ForeignKey(Assessor, models.PROTECT, related_name="assignments")
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="assignments")
    seat = models.PositiveIntegerField(null=True, blank=True)
    """Each pair is judged once from each of its topic's seats, so a successor is asked only what is left.

    A model, and an assessor who has only the shared sample, take no seat.
    """
    sample_only = models.BooleanField(default=False)
    taken = models.BooleanField(default=False, help_text="By judging it, when it was free.")
    order = models.CharField(max_length=10, choices=Order, default=Order.SHUFFLE)
    ended_at = models.DateTimeField(null=True, blank=True)
    postponed = models.JSONField(default=list, blank=True, help_text="The documents left for later, in that order.")

    waiting = models.IntegerField(default=0)
    upcoming = models.JSONField(default=list, blank=True)
    """How many documents are left, and the first few of them if they have been looked up.

    Both follow from the pool, the assignments and the judgments: see `tracks.queries.waiting`.
    """

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assessor", "topic"], name="topic_assigned_once"),
            models.UniqueConstraint(fields=["topic", "seat"], condition=models.Q(ended_at=None), name="one_to_a_seat"),
        ]
        indexes = [models.Index(fields=["assessor", "topic"], condition=models.Q(waiting__gt=0), name="unfinished")]


class Judgment(models.Model):
    """Appended, never changed. A change of mind is a new judgment that supersedes this one."""

    assessor = models.ForeignKey(Assessor, models.PROTECT, related_name="judgments", db_index=False)
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="judgments", db_index=False)
    document = models.TextField()
    grade = models.IntegerField(null=True, help_text='Null is "cannot be judged".')
    note = models.TextField(blank=True, default="")
    seconds = models.FloatField(null=True, blank=True, help_text="How long the document was in view, if known.")
    topic_revision = models.PositiveIntegerField()
    collection_version = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="Made by the client, so that a repeat is recognised.")
    supersedes = models.OneToOneField("self", models.PROTECT, null=True, related_name="successor")
    number = models.PositiveIntegerField(default=1, help_text="One more than that of the judgment it supersedes.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["assessor", "id"], name="judgments_in_order"),
            models.Index(fields=["assessor", "id"], condition=models.Q(seconds__isnull=False), name="judgments_timed"),
            models.Index(fields=["assessor", "id"], condition=models.Q(note__gt=""), name="judgments_with_notes"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["assessor", "key"], name="judgment_key_once"),
            models.UniqueConstraint(fields=["topic", "document", "assessor", "number"], name="judgments_in_one_line"),
            models.CheckConstraint(
                condition=models.Q(number=1, supersedes=None) | models.Q(number__gt=1, supersedes__isnull=False),
                name="later_judgment_supersedes",
            ),
        ]
