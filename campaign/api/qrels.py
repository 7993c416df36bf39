from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, received, started
from tracks.access.standing import in_track
from tracks.actions.qrels_imports import import_qrels


class NewQrelsSerializer(serializers.Serializer):
    name = serializers.SlugField(max_length=50, required=False)
    file = serializers.FileField(allow_empty_file=True)
    encoding = serializers.CharField(required=False, allow_blank=True)


class TrackQrels(APIView):
    @extend_schema(operation_id="add_qrels", request=NewQrelsSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Import a file as a new version of the qrels. The job is done when every run is scored."""
        who = in_track(request.user, track)
        return started(import_qrels(who, **received(request, NewQrelsSerializer)))


urlpatterns = [path("tracks/<slug:track>/qrels/", TrackQrels.as_view(), name="qrels")]
