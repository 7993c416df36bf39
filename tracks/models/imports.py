from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tracks.models.jobs import Job


class Import(models.Model):
    """A file on its way into a track. It may be read many times, with other options, but takes effect once."""

    class Kind(models.TextChoices):
        TOPICS = "topics", _("Topics")
        DOCUMENTS = "documents", _("Documents")
        QRELS = "qrels", _("Qrels")
        JUDGMENTS = "judgments", _("Judgments")

    class State(models.TextChoices):
        READING = "reading", _("Being read")
        READY = "ready", _("Waiting for confirmation")
        IMPORTING = "importing", _("Being imported")
        DONE = "done", _("Imported")
        FAILED = "failed", _("Not imported")
        DISCARDED = "discarded", _("Discarded")

    track = models.ForeignKey("Track", models.PROTECT, related_name="imports")
    kind = models.CharField(max_length=10, choices=Kind)
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    name = models.CharField(max_length=255, help_text="The file's name, or the collection's in ir_datasets.")
    sha256 = models.CharField(max_length=64, blank=True)
    upload = models.CharField(max_length=32, blank=True, help_text="Where the bytes wait, until they are not needed.")

    options = models.JSONField(default=dict)
    preview = models.BooleanField(default=False, help_text="The latest job only reads.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    summary = models.JSONField(default=dict, help_text="What the latest job read.")
    applied = models.BooleanField(default=False)
    discarded = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> "Import.State":
        assert self.job is not None
        if self.discarded:
            return self.State.DISCARDED
        if self.job.is_open:
            return self.State.READING if self.preview else self.State.IMPORTING
        if self.job.state == Job.State.FAILED and not self.applied:
            return self.State.FAILED
        return self.State.READY if self.preview else self.State.DONE

    @property
    def is_waiting(self) -> bool:
        """It can be read again or discarded."""
        return bool(self.upload) and self.state in (self.State.READY, self.State.FAILED)
