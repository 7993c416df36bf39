from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Campaign(models.Model):
    slug = models.SlugField(_("short name"), unique=True, help_text=_("Used in addresses. It cannot be changed."))
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    agreement = models.TextField(_("agreement"), blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title


class Organiser(models.Model):
    """A person who organises a whole campaign or, where `track` is set, that track alone."""

    user = models.ForeignKey("User", models.PROTECT, related_name="organising")
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="organisers")
    track = models.ForeignKey("Track", models.PROTECT, null=True, blank=True, related_name="organisers")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "track"], name="organiser_once_per_track"),
            models.UniqueConstraint(
                fields=["user", "campaign"], condition=models.Q(track=None), name="organiser_once_per_campaign"
            ),
        ]
