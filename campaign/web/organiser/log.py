"""The audit log of a track, of a campaign and of the site's accounts."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from campaign.audit_words import deed, particulars
from campaign.web.pages import campaign_page, organiser_page, paged, show
from tracks.access import people
from tracks.access.standing import CampaignStanding, Standing
from tracks.models import AuditEntry
from tracks.queries.audit import actions_in, details_with_names, only_action


def _log(request: HttpRequest, entries: QuerySet[AuditEntry]) -> dict[str, Any]:
    page = paged(request, only_action(entries, request.GET.get("action", "")))
    shown = list(page)
    return {
        "page": page,
        "rows": [
            (entry, deed(entry.action), particulars(details))
            for entry, details in zip(shown, details_with_names(shown), strict=True)
        ],
        "actions": sorted((deed(action), action) for action in actions_in(entries)),
    }


@organiser_page
def track_log(request: HttpRequest, who: Standing) -> HttpResponse:
    return show(request, who, "organiser/log.html", **_log(request, people.track_log(who)))


@login_required
@campaign_page
def campaign_log(request: HttpRequest, who: CampaignStanding) -> HttpResponse:
    return show(request, who, "campaigns/log.html", **_log(request, people.campaign_log(who)))


@login_required
def site_log(request: HttpRequest) -> HttpResponse:
    return render(request, "account/site_log.html", _log(request, people.site_log(request.user)))


urlpatterns = [
    path("tracks/<slug:track>/manage/log/", track_log, name="manage_log"),
    path("campaigns/<slug:campaign>/log/", campaign_log, name="campaign_log"),
    path("site/log/", site_log, name="site_log"),
]
