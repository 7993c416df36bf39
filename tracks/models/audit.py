from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """Who did what, written in the same transaction as the deed."""

    campaign = models.ForeignKey("Campaign", models.PROTECT, null=True, related_name="audit")
    track = models.ForeignKey("Track", models.PROTECT, null=True, related_name="audit")
    user = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=50)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
