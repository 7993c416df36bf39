from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import ProblemSerializer
from campaign.problems import describe
from evaluation.problems import Problem
from tracks.access.jobs import visible_job
from tracks.models import Job


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    error = serializers.SerializerMethodField()
    problems = ProblemSerializer(many=True)
    result = serializers.DictField()

    def get_error(self, job: Job) -> str | None:
        errors = [Problem.from_json(problem) for problem in job.problems if problem["severity"] == "error"]
        return " ".join(map(describe, errors)) or None


class OneJob(APIView):
    @extend_schema(operation_id="get_job", responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """How far a job is, and what came of it."""
        return Response(JobSerializer(visible_job(request.user, job_id)).data)


urlpatterns = [path("jobs/<int:job_id>/", OneJob.as_view(), name="job")]
