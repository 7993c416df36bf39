from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, received, started
from campaign.api.imports import NewImportSerializer
from tracks.access.standing import as_organiser
from tracks.actions.judgment_imports import import_judgments


class JudgmentFileSerializer(NewImportSerializer):
    assessor = serializers.CharField(
        max_length=100,
        required=False,
        allow_blank=True,
        help_text="Whose they are. By default, the names in the file's `assessor` column.",
    )
    model = serializers.BooleanField(default=False, help_text="They are a model's labels.")


class JudgmentImports(APIView):
    @extend_schema(
        operation_id="import_judgments",
        request={"multipart/form-data": JudgmentFileSerializer},
        responses={202: StartedSerializer},
    )
    def post(self, request: Request, track: str) -> Response:
        """Import judgments that were made elsewhere, from a file in any format of qrels."""
        who = as_organiser(request.user, track)
        return started(import_judgments(who, **received(request, JudgmentFileSerializer)))


urlpatterns = [path("tracks/<slug:track>/judgments/imports/", JudgmentImports.as_view(), name="import_judgments")]
