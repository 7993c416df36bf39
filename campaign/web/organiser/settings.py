from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _

from campaign.web.organiser.settings_forms import SECTIONS
from campaign.web.pages import organiser_page, refusals_on, sent, show
from tracks.access.standing import Standing
from tracks.actions.tracks import change_track
from tracks.refusals import Hidden


@organiser_page
def settings_page(request: HttpRequest, who: Standing) -> HttpResponse:
    section = request.GET.get("section", "general")
    if section not in SECTIONS:
        raise Hidden
    form = SECTIONS[section](who, sent(request))
    if form.is_valid():
        with refusals_on(form):
            change_track(who, **form.settings())
            messages.success(request, _("The settings are saved."))
            return redirect(reverse("manage_settings", args=[who.track.slug], query={"section": section}))
    headings = {name: each.heading for name, each in SECTIONS.items()}
    return show(request, who, "organiser/settings/page.html", form=form, section=section, headings=headings)


urlpatterns = [path("tracks/<slug:track>/manage/settings/", settings_page, name="manage_settings")]
