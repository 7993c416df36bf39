"""What the forms about people share."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tracks.models import User


def signed_in(request: HttpRequest) -> User:
    """The user of a page that is behind `login_required`."""
    assert isinstance(request.user, User)
    return request.user


def email_field() -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=_("Email address"), max_length=254, widget=widget)


def new_password_field(label: Any = None) -> forms.CharField:
    return forms.CharField(
        label=label or _("New password"),
        strip=False,
        help_text=_("At least 8 characters, and not a common password."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class NewAccountForm(forms.Form):
    name = forms.CharField(
        label=pgettext_lazy("of a person", "Name"), max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = email_field()
    password = new_password_field(_("Password"))


class InvitationForm(forms.Form):
    email = forms.EmailField(label=_("Email address (optional)"), max_length=254, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["email"].help_text = (
            _("The link is mailed there, and shown to you too.")
            if settings.SENDS_MAIL
            else _("Only a reminder of whom the link is for. This site sends no mail.")
        )
