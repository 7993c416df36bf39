from django.http import HttpRequest, HttpResponse
from django.urls import path

from campaign.web.pages import show, track_page
from tracks.access.standing import Standing


@track_page
def front_page(request: HttpRequest, who: Standing) -> HttpResponse:
    return show(request, who, "public/track.html")


urlpatterns = [path("tracks/<slug:track>/", front_page, name="track")]
