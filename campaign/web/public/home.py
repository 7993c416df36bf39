from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from campaign.web.pages import paged
from tracks.access.phases import with_stage
from tracks.access.standing import visible_campaigns, visible_tracks
from tracks.models import User
from tracks.queries.duties import duties_of


def home(request: HttpRequest) -> HttpResponse:
    tracks = Prefetch("tracks", with_stage(visible_tracks(request.user)).order_by("pk"), to_attr="visible_tracks")
    campaigns = visible_campaigns(request.user).order_by("-pk").prefetch_related(tracks)
    duties = duties_of(request.user) if isinstance(request.user, User) else None
    context = {"page": paged(request, campaigns, 20), "duties": duties}
    return render(request, "public/home.html", {**context, "operators": User.objects.filter(is_operator=True)})


urlpatterns = [path("", home, name="home")]
