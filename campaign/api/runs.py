from typing import Any

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import Pages, ProblemSerializer, asked, page_schema, received
from campaign.arrival import arrived_at
from campaign.downloads import download_kept
from tracks.access.runs import visible_run, visible_runs
from tracks.access.standing import Standing, in_track
from tracks.actions.run_changes import change_run, restore_run, withdraw_run
from tracks.actions.runs import submit_run
from tracks.models import Run
from tracks.queries.arrivals import scores_on_arrival
from tracks.queries.runs import files_of
from tracks.refusals import Hidden

ORGANISERS = "For an organiser."


class RunDetailsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100, required=False)
    description = serializers.CharField(required=False, allow_blank=True)
    type = serializers.CharField(required=False, allow_blank=True, help_text="By default, the track's first.")
    priority = serializers.IntegerField(min_value=1, required=False, help_text="1 is judged first. By default, last.")
    answers = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="In a form: `answers.KEY=text`."
    )
    # Nullable, since a form that leaves a plain switch out is read as turning it off.
    baseline = serializers.BooleanField(required=False, allow_null=True, help_text=ORGANISERS)
    late = serializers.BooleanField(required=False, allow_null=True, help_text=ORGANISERS)


class SubmissionSerializer(RunDetailsSerializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.CharField(max_length=100)
    task = serializers.CharField(required=False, allow_blank=True, help_text="Needed where the track has several.")
    encoding = serializers.CharField(required=False, allow_blank=True)
    key = serializers.CharField(max_length=64, required=False, help_text="Send it again when you repeat a request.")
    replaces = serializers.IntegerField(required=False, help_text="A run to withdraw once this one is accepted.")
    team = serializers.CharField(max_length=100, required=False, help_text="For an organiser. It is made if new.")


class RunFileSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    sha256 = serializers.CharField()


RUN_FILE = RunFileSerializer()


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    team = serializers.CharField(source="team.name")
    task = serializers.CharField(source="task.slug")
    state = serializers.ChoiceField(Run.State.values)
    received_at = serializers.DateTimeField()
    problems = ProblemSerializer(many=True)
    description = serializers.CharField()
    type = serializers.CharField()
    priority = serializers.IntegerField()
    answers = serializers.DictField(child=serializers.CharField())
    baseline = serializers.BooleanField()
    late = serializers.BooleanField()
    replaces = serializers.IntegerField(source="replaces_id", allow_null=True)
    withdrawn_at = serializers.DateTimeField(allow_null=True)
    lines = serializers.IntegerField()
    topics = serializers.IntegerField(source="topic_count")
    files = serializers.SerializerMethodField()
    scores = serializers.SerializerMethodField(help_text="On a leaderboard, once the run is scored.")
    scoring = serializers.SerializerMethodField(help_text="Whether `scores` is on its way.")

    @extend_schema_field(RunFileSerializer(many=True))
    def get_files(self, run: Run) -> Any:
        return [RUN_FILE.to_representation(part) for part in self.context["files"](run)]

    @extend_schema_field(serializers.DictField(child=serializers.FloatField(), allow_null=True))
    def get_scores(self, run: Run) -> Any:
        return self.context["scores"].get(run.pk)

    def get_scoring(self, run: Run) -> bool:
        return run.pk in self.context["scores"] and self.get_scores(run) is None


class RunFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Run.State.values, required=False)
    team = serializers.CharField(source="team__name", required=False)
    task = serializers.CharField(source="task__slug", required=False)


def described(who: Standing, run: Run, code: int = status.HTTP_200_OK) -> Response:
    context = {"scores": scores_on_arrival(who, [run]), "files": lambda run: files_of(run.pk)}
    return Response(RunSerializer(run, context=context).data, code)


def sent_details(request: Request, shape: type[serializers.Serializer]) -> dict[str, Any]:
    body = received(request, shape, shown=[RunSerializer])
    return {name: value for name, value in body.items() if value is not None}


class Runs(APIView):
    @extend_schema(operation_id="list_runs", parameters=[RunFilterSerializer], responses=page_schema(RunSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Your team's runs or, for an organiser, every run."""
        who, wanted, pages = in_track(request.user, track), asked(request, RunFilterSerializer), Pages()
        runs = visible_runs(who).filter(**wanted).prefetch_related("files").order_by("pk")
        page = pages.paginate_queryset(runs, request) or []
        context = {"scores": scores_on_arrival(who, page), "files": lambda run: run.files.all()}
        return pages.get_paginated_response(RunSerializer(page, many=True, context=context).data)

    @extend_schema(
        operation_id="submit_run", request={"multipart/form-data": SubmissionSerializer}, responses={202: RunSerializer}
    )
    def post(self, request: Request, track: str) -> Response:
        """Submit a run. Ask for it by its id until its state is no longer `checking`."""
        who = in_track(request.user, track)
        body = sent_details(request, SubmissionSerializer)
        run = submit_run(who, body.pop("file"), received_at=arrived_at(request), **body)
        return described(who, run, status.HTTP_202_ACCEPTED)


class OneRun(APIView):
    @extend_schema(operation_id="get_run", responses=RunSerializer)
    def get(self, request: Request, run_id: int) -> Response:
        """A run's state, the problems found in it, and its receipt: the time and each file's checksum."""
        return described(*visible_run(request.user, run_id))

    @extend_schema(operation_id="change_run", request=RunDetailsSerializer, responses=RunSerializer)
    def patch(self, request: Request, run_id: int) -> Response:
        """Change what is said about a run. A new priority renumbers the team's other runs in the task."""
        who, run = visible_run(request.user, run_id)
        return described(who, change_run(who, run, **sent_details(request, RunDetailsSerializer)))


class WithdrawRun(APIView):
    @extend_schema(operation_id="withdraw_run", request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: int) -> Response:
        """Withdraw a run. Its files are kept."""
        who, run = visible_run(request.user, run_id)
        return described(who, withdraw_run(who, run))


class RestoreRun(APIView):
    @extend_schema(operation_id="restore_run", request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: int) -> Response:
        """Take back a withdrawal."""
        who, run = visible_run(request.user, run_id)
        return described(who, restore_run(who, run))


class OneRunFile(APIView):
    @extend_schema(operation_id="download_run_file", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, run_id: int, file_id: int) -> StreamingHttpResponse:
        """A file of a run, byte for byte as it was sent. A rejected run's files are not kept."""
        part = visible_run(request.user, run_id)[1].files.exclude(stored="").filter(pk=file_id).first()
        if part is None:
            raise Hidden
        return download_kept(part.stored, part.name)


urlpatterns = [
    path("tracks/<slug:track>/runs/", Runs.as_view(), name="runs"),
    path("runs/<int:run_id>/", OneRun.as_view(), name="run"),
    path("runs/<int:run_id>/withdraw/", WithdrawRun.as_view(), name="withdraw_run"),
    path("runs/<int:run_id>/restore/", RestoreRun.as_view(), name="restore_run"),
    path("runs/<int:run_id>/files/<int:file_id>/", OneRunFile.as_view(), name="run_file"),
]
