from django.db import models
from django.utils import timezone


class PoolExtension(models.Model):
    """One step by which a track's pool grew, and how it was made."""

    track = models.ForeignKey("Track", models.PROTECT, related_name="pool_extensions")
    method = models.CharField(max_length=20)
    settings = models.JSONField(default=dict)
    runs = models.ManyToManyField("Run", related_name="pool_extensions", help_text="The runs that fed it.")
    added = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class PoolItem(models.Model):
    extension = models.ForeignKey(PoolExtension, models.PROTECT, related_name="items")
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="pool", db_index=False)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "document"], name="pair_pooled_once")]
