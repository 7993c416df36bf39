from django.db import models


class Topic(models.Model):
    track = models.ForeignKey("Track", models.PROTECT, related_name="topics")
    name = models.CharField(max_length=255, help_text="The campaign's own id for the topic.")
    title = models.TextField(blank=True)
    description = models.TextField(blank=True)
    narrative = models.TextField(blank=True)
    extra = models.JSONField(default=dict, blank=True)
    """The file's other fields. One may hold the answer, so they are for organisers and assessors until released."""
    revision = models.PositiveIntegerField(default=1, help_text="Rises with each change of wording.")
    judge_from_revision = models.PositiveIntegerField(db_default=1)
    """A document that was judged only on an earlier wording than this waits to be judged again."""
    dropped = models.BooleanField(default=False, help_text="Left out of later pools and qrels.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["track", "name"], name="topic_once_per_track")]
        indexes = [
            models.Index(fields=["track", "id"], name="topics_in_order"),
            models.Index(fields=["track", "id"], condition=models.Q(dropped=True), name="dropped_topics"),
        ]

    def __str__(self) -> str:
        return self.name


class ReleasedField(models.Model):
    """One of the topics' extra fields, which whoever may read the topics now gets with them."""

    track = models.ForeignKey("Track", models.PROTECT, related_name="released_fields")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "name"], name="field_released_once")]
