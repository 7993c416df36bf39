from django.db import models

from tracks.models.fields import stored_file


class Score(models.Model):
    """A run's figures under one qrels version and one set of settings."""

    run = models.ForeignKey("Run", models.PROTECT, related_name="scores")
    qrels = models.ForeignKey("QrelsVersion", models.PROTECT, related_name="scores", db_index=False)
    settings = models.CharField(max_length=64, help_text="The hash of the settings and the scorer's revision.")
    means = models.JSONField()
    by_topic = stored_file()
    """Parquet with `topic` and a column for each measure."""
    warnings = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["qrels", "settings", "run"], name="run_scored_once")]
