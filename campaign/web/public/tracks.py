from django.http import HttpRequest, HttpResponse
from django.urls import path

from campaign.web.pages import show, track_page
from tracks.access.phases import deadline_for
from tracks.access.standing import Standing
from tracks.kinds import KINDS


@track_page
def front_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    return show(
        request,
        who,
        "public/track.html",
        kind=KINDS[track.kind],
        own_deadline=deadline_for(track, who.entry),
        tasks=list(track.tasks.all()),
        lowest_relevant=next(grade for grade in track.grades if grade["value"] == track.relevant_from),
    )


urlpatterns = [path("tracks/<slug:track>/", front_page, name="track")]
