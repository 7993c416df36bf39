"""Dates in forms. A browser sends a time with no zone, so the form carries the zone that it showed."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from campaign.web.middleware import known_zones

ANYWHERE_ON_EARTH = "Etc/GMT+12"


class MomentField(forms.DateTimeField):
    """For a `ZonedForm`."""

    def __init__(self, **options: Any) -> None:
        limits = {"type": "datetime-local", "min": "1970-01-01T00:00", "max": "2999-12-31T23:59"}
        super().__init__(widget=forms.DateTimeInput(limits, "%Y-%m-%dT%H:%M"), **options)


class ZonedForm(forms.Form):
    """The reader's zone may change between showing a form and sending it: it does on the very first page."""

    zone = forms.ChoiceField(
        label=_("Time zone of these dates"), required=False, help_text=_("Readers see each date in their own zone.")
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        own, sent = timezone.get_current_timezone_name(), self["zone"].data
        self.zone_name = sent if sent in known_zones() else own
        names = {name: name.replace("_", " ") for name in (own, self.zone_name, "UTC")}
        zone = self.fields["zone"] = self.fields.pop("zone")
        assert isinstance(zone, forms.ChoiceField)
        zone.choices = list({**names, ANYWHERE_ON_EARTH: gettext("Anywhere on Earth (UTC−12)")}.items())
        zone.initial = own

    def full_clean(self) -> None:
        with timezone.override(ZoneInfo(self.zone_name)):
            super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("zone", None)
            # The field shows no seconds, so a time that was left alone must not lose them.
            for name, moment in self.cleaned_data.items():
                before = self.initial.get(name)
                if isinstance(before, datetime) and moment == before.replace(second=0, microsecond=0):
                    self.cleaned_data[name] = before
