from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import ProblemSerializer, StartedSerializer, asked, page_of, page_schema, started
from campaign.problems import describe
from evaluation.problems import Problem
from tracks.access.jobs import track_jobs, visible_job
from tracks.access.standing import in_track
from tracks.actions.retries import retry_job
from tracks.models import Job


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    error = serializers.SerializerMethodField()
    problems = ProblemSerializer(many=True)
    result = serializers.DictField()
    can_be_retried = serializers.BooleanField(help_text="It failed by the server's fault.")
    queued_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_error(self, job: Job) -> str | None:
        errors = [Problem.from_json(problem) for problem in job.problems if problem["severity"] == "error"]
        return " ".join(map(describe, errors)) or None


class JobFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Job.State.values, required=False)


class TrackJobs(APIView):
    @extend_schema(operation_id="list_jobs", parameters=[JobFilterSerializer], responses=page_schema(JobSerializer))
    def get(self, request: Request, track: str) -> Response:
        """A track's jobs, newest first. A parent stands for its children."""
        jobs = track_jobs(in_track(request.user, track)).filter(parent=None)
        return page_of(request, jobs.filter(**asked(request, JobFilterSerializer)).order_by("-pk"), JobSerializer)


class Retry(APIView):
    @extend_schema(operation_id="retry_job", request=None, responses={202: StartedSerializer})
    def post(self, request: Request, job_id: int) -> Response:
        """Start afresh a job that failed by the server's fault."""
        return started(retry_job(request.user, job_id))


class OneJob(APIView):
    @extend_schema(operation_id="get_job", responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """How far a job is, and what came of it."""
        return Response(JobSerializer(visible_job(request.user, job_id)).data)


urlpatterns = [
    path("jobs/<int:job_id>/", OneJob.as_view(), name="job"),
    path("jobs/<int:job_id>/retry/", Retry.as_view(), name="retry_job"),
    path("tracks/<slug:track>/jobs/", TrackJobs.as_view(), name="jobs"),
]
