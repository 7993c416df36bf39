from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase
from django.urls import path

from campaign.topic_files import EXTENSIONS, FIELDS, topics_file
from campaign.web.pages import track_page
from tracks.access.standing import Standing
from tracks.refusals import Hidden


@login_required
@track_page
def download_topics(request: HttpRequest, who: Standing) -> HttpResponseBase:
    format, fields = request.GET.get("format", "trec"), request.GET.get("include", "released")
    if format not in EXTENSIONS or fields not in FIELDS:
        raise Hidden
    return topics_file(who, format, fields)


urlpatterns = [path("tracks/<slug:track>/topics/download/", download_topics, name="topics_download")]
