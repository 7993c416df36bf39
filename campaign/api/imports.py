from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import ProblemSerializer, StartedSerializer, page_of, page_schema, received, started
from tracks.access.imports import visible_import, visible_imports
from tracks.access.standing import in_track
from tracks.actions.imports import confirm_import, discard_import, read_again
from tracks.models import Import

RULE = 'A rule for respelling ids, such as {"strip_prefix": "MB", "digits": 1}.'


class ImportOptionsSerializer(serializers.Serializer):
    encoding = serializers.CharField(max_length=40, required=False, allow_blank=True)
    skip_bad = serializers.BooleanField(required=False, help_text="Leave out bad records, and list them as warnings.")
    rewrite_topics = serializers.JSONField(required=False, help_text=f"Topics and qrels. {RULE}")
    rewrite_documents = serializers.JSONField(required=False, help_text=f"Documents and qrels. {RULE}")
    keep_ids = serializers.BooleanField(required=False, help_text="Topics and qrels. Accept ids that nearly match.")
    replace = serializers.BooleanField(required=False, help_text="Topics and documents. Remove what the file lacks.")
    pooled_only = serializers.BooleanField(required=False, help_text="Documents. Keep text only for the pooled ones.")
    name = serializers.SlugField(max_length=50, required=False, help_text="Qrels. Which of the track's they are.")
    subtopics = serializers.BooleanField(required=False, help_text="Qrels. Read subtopics, whatever the measures.")


class NewImportSerializer(ImportOptionsSerializer):
    file = serializers.FileField(allow_empty_file=True)
    preview = serializers.BooleanField(required=False, help_text="Only read the file, and wait for confirmation.")


class ImportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text="topics, documents or qrels.")
    file = serializers.CharField(source="name")
    state = serializers.CharField(help_text=", ".join(Import.State.values))
    created_at = serializers.DateTimeField()
    options = serializers.DictField()
    job = serializers.IntegerField(source="job_id")
    summary = serializers.DictField(help_text="Counts, the first records, and any `suggested` rules for ids.")
    problems = ProblemSerializer(source="job.problems", many=True)


class Imports(APIView):
    @extend_schema(operation_id="list_imports", responses=page_schema(ImportSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The track's imports of topics, documents and qrels, newest first."""
        return page_of(request, visible_imports(in_track(request.user, track)), ImportSerializer)


class OneImport(APIView):
    @extend_schema(operation_id="get_import", responses=ImportSerializer)
    def get(self, request: Request, track: str, import_id: int) -> Response:
        """What was read. An import's id is in its job's `result`."""
        return Response(ImportSerializer(visible_import(in_track(request.user, track), import_id)).data)

    @extend_schema(
        operation_id="read_import_again", request=ImportOptionsSerializer, responses={202: StartedSerializer}
    )
    def patch(self, request: Request, track: str, import_id: int) -> Response:
        """Preview a waiting or refused file again, with these options changed."""
        who = in_track(request.user, track)
        record = visible_import(who, import_id)
        return started(read_again(who, record, **received(request, ImportOptionsSerializer, partial=True)))

    @extend_schema(operation_id="discard_import", responses={204: None})
    def delete(self, request: Request, track: str, import_id: int) -> Response:
        """Discard a file that has not taken effect."""
        who = in_track(request.user, track)
        discard_import(who, visible_import(who, import_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Confirmation(APIView):
    @extend_schema(operation_id="confirm_import", request=None, responses={202: StartedSerializer})
    def post(self, request: Request, track: str, import_id: int) -> Response:
        """Let a previewed file take effect."""
        who = in_track(request.user, track)
        return started(confirm_import(who, visible_import(who, import_id)))


urlpatterns = [
    path("tracks/<slug:track>/imports/", Imports.as_view(), name="imports"),
    path("tracks/<slug:track>/imports/<int:import_id>/", OneImport.as_view(), name="import"),
    path("tracks/<slug:track>/imports/<int:import_id>/confirm/", Confirmation.as_view(), name="confirm_import"),
]
