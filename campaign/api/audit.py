from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema
from campaign.audit_words import deed
from tracks.access import people
from tracks.access.standing import in_campaign, in_track
from tracks.models import AuditEntry
from tracks.queries.audit import only_action


class AuditEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    account = serializers.IntegerField(source="user_id", allow_null=True, help_text="Null for the server itself.")
    by = serializers.CharField(source="user", allow_null=True)
    track = serializers.SlugField(source="track.slug", allow_null=True)
    action = serializers.CharField()
    description = serializers.SerializerMethodField()
    details = serializers.DictField()

    def get_description(self, entry: AuditEntry) -> str:
        return deed(entry.action)


log_schema = extend_schema(parameters=[OpenApiParameter("action")], responses=page_schema(AuditEntrySerializer))


def _log(request: Request, entries: QuerySet[AuditEntry]) -> Response:
    return page_of(request, only_action(entries, request.query_params.get("action", "")), AuditEntrySerializer)


class TrackLog(APIView):
    @extend_schema(operation_id="list_track_log")
    @log_schema
    def get(self, request: Request, track: str) -> Response:
        """For an organiser: who did what in the track, newest first."""
        return _log(request, people.track_log(in_track(request.user, track)))


class CampaignLog(APIView):
    @extend_schema(operation_id="list_campaign_log")
    @log_schema
    def get(self, request: Request, campaign: str) -> Response:
        """For an organiser of the whole campaign: who did what in it and in its tracks, newest first."""
        return _log(request, people.campaign_log(in_campaign(request.user, campaign)))


class SiteLog(APIView):
    @extend_schema(operation_id="list_site_log")
    @log_schema
    def get(self, request: Request) -> Response:
        """For the operator: what was done to accounts, newest first."""
        return _log(request, people.site_log(request.user))


urlpatterns = [
    path("tracks/<slug:track>/log/", TrackLog.as_view(), name="track_log"),
    path("campaigns/<slug:campaign>/log/", CampaignLog.as_view(), name="campaign_log"),
    path("site/log/", SiteLog.as_view(), name="site_log"),
]
