from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema
from campaign.production.status import site_status
from tracks.access.jobs import jobs_awaiting_retry
from tracks.models import Job


class QueueSerializer(serializers.Serializer):
    name = serializers.ChoiceField(Job.Queue.values)
    waiting = serializers.IntegerField()
    running = serializers.IntegerField()
    oldest_seconds = serializers.FloatField(help_text="How long the oldest waiting job has waited, or 0.")


class WorkerSerializer(serializers.Serializer):
    name = serializers.CharField()
    processes = serializers.IntegerField()
    seen_at = serializers.DateTimeField()


class SiteStatusSerializer(serializers.Serializer):
    ok = serializers.BooleanField(help_text="Nothing needs attention.")
    attention = serializers.ListField(child=serializers.CharField())
    version = serializers.CharField()
    broker = serializers.BooleanField(help_text="The broker answers.")
    storage = serializers.BooleanField(help_text="A file can be written.")
    free_bytes = serializers.IntegerField(allow_null=True, help_text="Null for a bucket.")
    queues = QueueSerializer(many=True)
    workers = WorkerSerializer(many=True)
    failed_jobs = serializers.IntegerField(help_text="By the server's fault, in the last day, and not yet retried.")
    last_backup = serializers.DateTimeField(allow_null=True)


class FailedJobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    track = serializers.CharField(source="track.slug", allow_null=True)
    fault = serializers.ChoiceField(Job.Fault.values)
    finished_at = serializers.DateTimeField()


class Status(APIView):
    @extend_schema(operation_id="get_site_status", responses=SiteStatusSerializer)
    def get(self, request: Request) -> Response:
        """For the site's operator: the queues, the workers and the services."""
        return Response(SiteStatusSerializer(site_status(request.user)).data)


class FailedJobs(APIView):
    @extend_schema(operation_id="list_failed_jobs", responses=page_schema(FailedJobSerializer))
    def get(self, request: Request) -> Response:
        """For the site's operator: the jobs that failed by the server's fault, newest first."""
        jobs = jobs_awaiting_retry(request.user)
        return page_of(request, jobs.select_related("track").order_by("-pk"), FailedJobSerializer)


urlpatterns = [
    path("site/status/", Status.as_view(), name="site_status"),
    path("site/failed-jobs/", FailedJobs.as_view(), name="failed_jobs"),
]
