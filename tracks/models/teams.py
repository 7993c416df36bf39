from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

BASELINE_TEAM = "Baselines"
"""What the organisers' own runs are filed under. It gets a number if people have taken the name."""


class Team(models.Model):
    campaign = models.ForeignKey("Campaign", models.PROTECT, related_name="teams")
    name = models.CharField(_("team name"), max_length=100)
    affiliation = models.CharField(_("affiliation"), max_length=200, blank=True)
    signed_agreement = models.TextField(blank=True, help_text="The campaign's agreement as the team signed it.")
    signed_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    signed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="team_name_once_per_campaign")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    user = models.ForeignKey("User", models.PROTECT, related_name="memberships")
    team = models.ForeignKey(Team, models.PROTECT, related_name="memberships")
    campaign = models.ForeignKey("Campaign", models.PROTECT, related_name="memberships")

    class Meta:
        # Otherwise one person could draw on several teams' allowances.
        constraints = [models.UniqueConstraint(fields=["user", "campaign"], name="one_team_per_campaign")]


class Entry(models.Model):
    """A team's place in a track. Its row is the lock under which the team's allowance is counted."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting for approval")
        APPROVED = "approved", _("Approved")
        DECLINED = "declined", _("Declined")

    track = models.ForeignKey("Track", models.PROTECT, related_name="entries")
    team = models.ForeignKey(Team, models.PROTECT, related_name="entries")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    extended_deadline = models.DateTimeField(_("extended deadline"), null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "team"], name="team_enters_track_once")]
