"""Form fields that pick among a track's assessors and grades."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django import forms

from campaign.templatetags.quality import grade_label, marked
from campaign.web.organiser.ticks import Ticks
from tracks.models import Assessor, Track

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def assessors_field(assessors: Iterable[Assessor], label: "StrOrPromise", **options: Any) -> forms.Field:
    choices = [(assessor.name, marked(assessor)) for assessor in assessors]
    return forms.MultipleChoiceField(label=label, choices=choices, widget=Ticks, **options)


def threshold_field(track: Track, label: "StrOrPromise", **options: Any) -> forms.Field:
    choices = [(value, grade_label(value, track.grades)) for value in track.grade_values[1:]]
    return forms.TypedChoiceField(
        label=label, choices=choices, coerce=int, empty_value=None, initial=track.relevant_from, **options
    )
