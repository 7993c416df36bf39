"""What would take a pass over all of a track's topics or all of its pool, kept so that no page makes that pass."""

from django.db import models

from tracks.models.fields import stored_file


class TopicCensus(models.Model):
    """It changes in the transaction that changes the topics. A track that never had a topic has none."""

    track = models.OneToOneField("Track", models.PROTECT, primary_key=True, related_name="+")
    version = models.PositiveIntegerField(default=0, help_text="Rises whenever a topic comes, goes or is reworded.")
    topics = models.PositiveIntegerField(default=0)
    fields = models.JSONField(default=dict, help_text="The name of each extra field, and how many topics have it.")


class MissingTexts(models.Model):
    """The documents of some steps of a track's pool that have no text, as a job found them."""

    track = models.OneToOneField("Track", models.PROTECT, primary_key=True, related_name="+")
    basis = models.CharField(max_length=64, help_text="A hash of all else that this depends on.")
    steps = models.JSONField()
    count = models.PositiveIntegerField()
    pairs = models.PositiveIntegerField(help_text="It counts a document once for each topic that pooled it.")
    file = stored_file()
    """Parquet with the column `document`, in order."""
