from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from campaign.long_lists import ByIds
from campaign.web.pages import paged
from tracks.access.phases import with_stage
from tracks.access.standing import visible_campaign_ids, visible_tracks
from tracks.models import Campaign, User
from tracks.queries.duties import duties_of


def home(request: HttpRequest) -> HttpResponse:
    tracks = Prefetch("tracks", with_stage(visible_tracks(request.user)).order_by("pk"), to_attr="visible_tracks")
    campaigns = ByIds(Campaign.objects.prefetch_related(tracks), visible_campaign_ids(request.user)[::-1])
    duties = duties_of(request.user) if isinstance(request.user, User) else None
    context = {"page": paged(request, campaigns, 20), "duties": duties}
    return render(request, "public/home.html", {**context, "operators": User.objects.filter(is_operator=True)})


urlpatterns = [path("", home, name="home")]
