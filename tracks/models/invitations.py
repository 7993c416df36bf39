from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Invitation(models.Model):
    """A single-use link. Only the hash of its secret is kept."""

    class Purpose(models.TextChoices):
        FIRST_ACCOUNT = "first_account", _("First account")
        SIGN_IN = "sign_in", _("Sign-in")

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    user = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    created_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    used_at = models.DateTimeField(null=True, blank=True)
