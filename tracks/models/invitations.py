from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Invitation(models.Model):
    """A single-use link. Only the hash of its secret is kept."""

    class Purpose(models.TextChoices):
        FIRST_ACCOUNT = "first_account", _("First account")
        SIGN_IN = "sign_in", _("Sign-in")
        RESET = "reset", _("New password")
        VERIFY = "verify", _("Confirming an address")
        CAMPAIGNS = "campaigns", _("Creating campaigns")
        ORGANISER = "organiser", _("Organiser")
        TEAM = "team", _("Team member")
        ASSESSOR = "assessor", _("Assessor")

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    email = models.EmailField(_("email address"), blank=True, help_text="Whom it is meant for. It binds nobody.")
    mailed_digest = models.CharField(max_length=64, blank=True, db_index=True)
    """A second secret, which goes by mail and is shown to nobody. Whoever brings it reads the mail of `email`."""

    user = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="links")
    campaign = models.ForeignKey("Campaign", models.PROTECT, null=True, blank=True, related_name="invitations")
    track = models.ForeignKey("Track", models.PROTECT, null=True, blank=True, related_name="invitations")
    team = models.ForeignKey("Team", models.PROTECT, null=True, blank=True, related_name="invitations")
    assessor = models.ForeignKey("Assessor", models.PROTECT, null=True, blank=True, related_name="invitations")

    created_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    used_at = models.DateTimeField(null=True, blank=True)
