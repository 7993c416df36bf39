from django.db import models
from django.utils.translation import gettext_lazy as _

from tracks.models.fields import stored_file


class Collection(models.Model):
    """Documents, which several tracks of a campaign may share."""

    campaign = models.ForeignKey("Campaign", models.PROTECT, related_name="collections")
    name = models.CharField(_("name"), max_length=200)
    version = models.PositiveIntegerField(default=0, help_text="Rises with each import that changes something.")
    first_version = models.PositiveIntegerField(default=0, help_text="Batches before this one have been replaced.")
    size = models.PositiveBigIntegerField(default=0)
    texts = models.PositiveBigIntegerField(default=0, help_text="How many of the documents have their text here.")
    ids = stored_file(blank=True)
    """Parquet with every id of the current version in its column `document`, whether or not the text is kept."""
    complete = models.BooleanField(_("the collection is complete: reject runs with other ids"), default=False)
    url_pattern = models.CharField(_("address of a document"), max_length=500, blank=True)

    def __str__(self) -> str:
        return self.name


class DocumentBatch(models.Model):
    """The new and changed texts of one import. They are invisible until the batch is given its version."""

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="batches")
    version = models.PositiveIntegerField(null=True)
    job = models.ForeignKey("Job", models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "version"], name="one_batch_per_version")]


class Document(models.Model):
    batch = models.ForeignKey(DocumentBatch, models.PROTECT, related_name="documents", db_index=False)
    name = models.TextField(help_text="The collection's own id for the document.")
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    url = models.TextField(blank=True)
    html = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "name"], name="document_once_per_batch")]
