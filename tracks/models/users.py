from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class User(AbstractBaseUser):
    """A person's account. Other records hold only its id, so erasing it means blanking this row."""

    email = models.EmailField(_("email address"), unique=True)
    password = models.CharField(_("password"), max_length=128, default=UNUSABLE_PASSWORD_PREFIX)
    name = models.CharField(_("name"), max_length=200, blank=True)
    language = models.CharField(_("language"), max_length=10, blank=True)
    is_active = models.BooleanField(default=True, help_text="False once erased.")
    is_operator = models.BooleanField(default=False, help_text="Runs the site. This opens no campaign.")
    may_organise = models.BooleanField(default=False, help_text="May create campaigns.")
    verified = models.BooleanField(
        default=False, help_text="Mail reached the person, or the operator gave the address."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def __str__(self) -> str:
        if not self.is_active:
            return gettext("Erased account %(id)s") % {"id": self.pk}
        return self.name or self.email


class Token(models.Model):
    """A personal key to the API. Only the hash of its secret is kept."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
