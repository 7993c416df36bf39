from django.http import HttpRequest, HttpResponse
from django.urls import path

from campaign.web.pages import campaign_page, show
from tracks.access.phases import with_stage
from tracks.access.standing import CampaignStanding, visible_tracks


@campaign_page
def front_page(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    tracks = with_stage(visible_tracks(who.visitor)).filter(campaign=who.campaign).order_by("pk")
    return show(request, who, "public/campaign.html", tracks=tracks)


urlpatterns = [path("campaigns/<slug:campaign>/", front_page, name="campaign")]
