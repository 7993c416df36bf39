from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import ProblemSerializer, page_of, page_schema, received
from tracks.access.runs import visible_run, visible_runs
from tracks.access.standing import in_track
from tracks.actions.runs import submit_run
from tracks.models import Run


class SubmissionSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.CharField(max_length=100)
    team = serializers.CharField(max_length=100, required=False, help_text="For an organiser. It is made if new.")
    description = serializers.CharField(required=False, allow_blank=True)
    encoding = serializers.CharField(required=False, allow_blank=True)


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    team = serializers.CharField(source="team.name")
    state = serializers.ChoiceField(Run.State.values)
    received_at = serializers.DateTimeField()
    problems = ProblemSerializer(many=True)


class Runs(APIView):
    @extend_schema(operation_id="list_runs", responses=page_schema(RunSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Your team's runs or, for an organiser, every run."""
        return page_of(request, visible_runs(in_track(request.user, track)).order_by("pk"), RunSerializer)

    @extend_schema(
        operation_id="submit_run", request={"multipart/form-data": SubmissionSerializer}, responses={202: RunSerializer}
    )
    def post(self, request: Request, track: str) -> Response:
        """Submit a run. Ask for it by its id until its state is no longer `checking`."""
        who = in_track(request.user, track)
        body = received(request, SubmissionSerializer)
        return Response(RunSerializer(submit_run(who, body.pop("file"), **body)).data, status.HTTP_202_ACCEPTED)


class OneRun(APIView):
    @extend_schema(operation_id="get_run", responses=RunSerializer)
    def get(self, request: Request, run_id: int) -> Response:
        """A run's state, and the problems found in it."""
        return Response(RunSerializer(visible_run(request.user, run_id)[1]).data)


urlpatterns = [
    path("tracks/<slug:track>/runs/", Runs.as_view(), name="runs"),
    path("runs/<int:run_id>/", OneRun.as_view(), name="run"),
]
