from django.db import models
from django.utils import timezone

from tracks.models.fields import stored_file


class QrelsSet(models.Model):
    """One of a track's named qrels, such as ROMIP's AND and OR. Runs are scored on its current version.

    Retired qrels have no current version.
    """

    track = models.ForeignKey("Track", models.PROTECT, related_name="qrels_sets")
    name = models.SlugField()
    primary = models.BooleanField(default=False)
    current = models.OneToOneField("QrelsVersion", models.PROTECT, null=True, related_name="current_of")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["track", "name"], name="qrels_name_once_per_track"),
            models.UniqueConstraint(fields=["track"], condition=models.Q(primary=True), name="one_primary_qrels"),
        ]


class QrelsVersion(models.Model):
    """Frozen or imported judgments. Neither the row nor its file ever changes."""

    qrels = models.ForeignKey(QrelsSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    file = stored_file()
    size = models.PositiveBigIntegerField()
    topic_count = models.PositiveIntegerField()
    grades = models.JSONField(help_text="The scale that its grades are on.")
    highest_grade = models.IntegerField(help_text="The highest grade that it holds.")
    relevant_from = models.IntegerField(
        null=True, help_text="Set where merging has already applied a threshold. Otherwise the track's holds."
    )
    origin = models.JSONField(default=dict, help_text="The file that was imported, or the rule and the assessors.")
    judgments = stored_file(blank=True)
    """Parquet of the judgments that were merged. Ids commit out of order, so a highest id would not say which."""
    counts = stored_file(blank=True)
    """Parquet of how many documents of each topic have each grade. With none, they are counted when asked for."""
    replaced = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The version that it is likeliest to be compared with. The next two are that comparison, worked out ahead."""
    moves = stored_file(blank=True)
    changes = stored_file(blank=True)
    """The two frames of `evaluation.qrels_changes.set_side_by_side`, as Parquet."""
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["qrels", "number"], name="qrels_version_once")]

    def __str__(self) -> str:
        return f"{self.qrels.name} v{self.number}"

    @property
    def model_names(self) -> list[str]:
        """The models whose labels went into it."""
        return [assessor["name"] for assessor in self.origin.get("assessors", []) if assessor["kind"] == "model"]
