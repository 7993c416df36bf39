"""What a client needs before it submits: the rules that a run is checked by, and what the team has left."""

from django.conf import settings
from django.http import StreamingHttpResponse
from django.urls import path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.downloads import download_kept
from tracks.access import phases
from tracks.access.standing import Standing, in_track
from tracks.access.topics import may_read_topics
from tracks.queries.allowances import allowances
from tracks.queries.runs import collection_ids, run_rules
from tracks.refusals import Hidden


class RunRulesSerializer(serializers.Serializer):
    topics = serializers.ListField(child=serializers.CharField())
    max_depth = serializers.IntegerField()
    missing_topics_fail = serializers.BooleanField()
    ranked = serializers.BooleanField()
    checks_documents = serializers.BooleanField(help_text="If so, `rules/documents/` has the ids.")
    limits = serializers.DictField(child=serializers.IntegerField(), help_text="Those that this site has changed.")


class TaskAllowanceSerializer(serializers.Serializer):
    task = serializers.CharField(source="task.slug")
    allowance = serializers.IntegerField(source="task.allowance")
    used = serializers.IntegerField()
    left = serializers.IntegerField()
    renews_at = serializers.DateTimeField(allow_null=True, help_text="On a leaderboard with none left.")


class AllowanceSerializer(serializers.Serializer):
    open = serializers.BooleanField()
    reason = serializers.CharField(allow_blank=True, help_text="Why the track is not open to your team.")
    deadline = serializers.DateTimeField(allow_null=True, help_text="With your team's extension.")
    tasks = TaskAllowanceSerializer(many=True)


def reader_of_topics(request: Request, track: str) -> Standing:
    who = in_track(request.user, track)
    if not may_read_topics(who):
        raise Hidden
    return who


class Rules(APIView):
    @extend_schema(operation_id="get_run_rules", responses=RunRulesSerializer)
    def get(self, request: Request, track: str) -> Response:
        """The rules that `runpool check` applies. They name the topics, so they are released with them."""
        who = reader_of_topics(request, track)
        rules = {**vars(run_rules(who.track)), "checks_documents": bool(collection_ids(who.track))}
        # The ids are text already, and a serializer would take longer over 34,000 of them than all the rest.
        shown = RunRulesSerializer({**rules, "topics": [], "limits": settings.FILE_LIMITS}).data
        return Response({**shown, "topics": rules["topics"]})


class DocumentIds(APIView):
    @extend_schema(
        operation_id="download_document_ids", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, track: str) -> StreamingHttpResponse:
        """The ids that a run may use, as Parquet with the column `document`, if the collection is complete."""
        if not (ids := collection_ids(reader_of_topics(request, track).track)):
            raise Hidden
        return download_kept(ids, f"{track}-documents.parquet")


class TeamAllowance(APIView):
    @extend_schema(operation_id="get_allowance", responses=AllowanceSerializer)
    def get(self, request: Request, track: str) -> Response:
        """Your team's deadline, and how many runs it has left in each task."""
        who, now = in_track(request.user, track), timezone.now()
        if not (who.participates and who.team):
            raise Hidden
        reason, deadline = phases.why_closed(who.track, who.entry, now), phases.deadline_for(who.track, who.entry)
        tasks = allowances(who.track, who.team, now)
        return Response(
            AllowanceSerializer({"open": not reason, "reason": reason, "deadline": deadline, "tasks": tasks}).data
        )


urlpatterns = [
    path("tracks/<slug:track>/rules/", Rules.as_view(), name="run_rules"),
    path("tracks/<slug:track>/rules/documents/", DocumentIds.as_view(), name="document_ids"),
    path("tracks/<slug:track>/allowance/", TeamAllowance.as_view(), name="allowance"),
]
