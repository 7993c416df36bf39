from typing import Any, ClassVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tracks.models.fields import stored_file


class _ReadySteps(models.Manager["PoolExtension"]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(ready=True)


class _ItemsOfReadySteps(models.Manager["PoolItem"]):
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(extension__ready=True)


class PoolExtension(models.Model):
    """One step by which a track's pool grew, and how it was made."""

    class Method(models.TextChoices):
        DEPTH = "depth", _("Depth")
        BUDGET = "budget", _("Fixed budget")
        STRATIFIED = "stratified", _("Stratified sample")
        ADAPTIVE = "adaptive", _("Adaptive")
        MANUAL = "manual", _("Added by hand")
        PAST = "past", _("Judged elsewhere")

    track = models.ForeignKey("Track", models.PROTECT, related_name="pool_extensions")
    method = models.CharField(max_length=20, choices=Method)
    settings = models.JSONField(default=dict)
    runs = models.ManyToManyField("Run", related_name="pool_extensions", help_text="The runs that fed it.")
    pairs = stored_file(blank=True)
    """Parquet of all that the method chose, pooled before or not, in the shape of `evaluation.pooling`.

    Its sources are teams' ids. An adaptive step's holds every candidate, of which only its items were drawn.
    """
    topic_count = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    ready = models.BooleanField(default=True)
    """False while a job writes its items. Until then only `all_steps` and `all_items` show it and them."""

    objects: ClassVar[models.Manager["PoolExtension"]] = _ReadySteps()
    all_steps: ClassVar[models.Manager["PoolExtension"]] = models.Manager()

    class Meta:
        ordering = ["id"]


class PoolItem(models.Model):
    """A pair that is to be judged."""

    extension = models.ForeignKey(PoolExtension, models.PROTECT, related_name="items")
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="pool", db_index=False)
    document = models.TextField()
    best_rank = models.PositiveIntegerField(default=1)
    lot = models.PositiveIntegerField(default=0, help_text="Its place in the seeded shuffle: 31 bits.")
    shared = models.BooleanField(default=False, help_text="In the sample that measures agreement.")

    objects: ClassVar[models.Manager["PoolItem"]] = _ItemsOfReadySteps()
    all_items: ClassVar[models.Manager["PoolItem"]] = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "document"], name="pair_pooled_once")]


class AdaptivePlan(models.Model):
    """A topic whose pool grows by one document whenever all of it is judged. It is deleted once it is spent."""

    topic = models.OneToOneField("Topic", models.PROTECT, related_name="adaptive_plan")
    extension = models.ForeignKey(PoolExtension, models.PROTECT, related_name="plans")
    rankings = models.BinaryField(help_text="An `evaluation.pooling.AdaptiveTopic`.")
    to_come = models.PositiveIntegerField()
