from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from campaign.web.pages import paged
from tracks.access.standing import visible_campaigns, visible_tracks


def home(request: HttpRequest) -> HttpResponse:
    tracks = Prefetch("tracks", visible_tracks(request.user).order_by("pk"), to_attr="visible_tracks")
    campaigns = visible_campaigns(request.user).order_by("-pk").prefetch_related(tracks)
    return render(request, "public/home.html", {"page": paged(request, campaigns, 20)})


urlpatterns = [path("", home, name="home")]
