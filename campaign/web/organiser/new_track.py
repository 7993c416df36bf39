from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from campaign.web.forms import ShortNameField
from campaign.web.pages import campaign_page, refusals_on, sent, show
from tracks.access.standing import CampaignStanding, organised_tracks
from tracks.actions.tracks import create_track
from tracks.kinds import KINDS
from tracks.presets import PRESETS


class NewTrackForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    slug = ShortNameField(
        label=_("Short name"),
        max_length=50,
        help_text=_("Used in addresses, so with no spaces: adhoc-2027. It cannot be changed."),
    )
    kind = forms.ChoiceField(
        label=_("Kind"), required=False, choices=[(name, kind.label) for name, kind in KINDS.items()]
    )
    start = forms.ChoiceField(
        label=_("Start from"),
        required=False,
        help_text=_(
            "A preset fills in the scale, measures, pool and merging. A copy takes a track's kind, settings, texts and "
            "tasks, but not its dates, topics or teams. You can change all of it afterwards."
        ),
    )

    def __init__(self, who: CampaignStanding, *arguments: Any) -> None:
        super().__init__(*arguments)
        copies = [(f"copy_of:{track.slug}", f"{track.title} ({track.slug})") for track in organised_tracks(who.visitor)]
        start = self.fields["start"]
        assert isinstance(start, forms.ChoiceField)
        start.choices = [
            ("", gettext("The defaults of its kind")),
            (gettext("A preset"), [(f"preset:{name}", preset.label) for name, preset in PRESETS.items()]),
            *([(gettext("A copy of a track"), copies)] if copies else []),
        ]

    def settings(self) -> dict[str, Any]:
        chosen = dict(self.cleaned_data)
        source, _colon, name = chosen.pop("start").partition(":")
        chosen[source] = name
        if source == "copy_of":
            del chosen["kind"]
        return {name: value for name, value in chosen.items() if value}


@login_required
@campaign_page
def new_track(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    who.require_campaign_organiser()
    form = NewTrackForm(who, sent(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect("manage", create_track(who, **form.settings()).slug)
    return show(request, who, "organiser/new_track.html", form=form)


urlpatterns = [path("campaigns/<slug:campaign>/new-track/", new_track, name="new_track")]
