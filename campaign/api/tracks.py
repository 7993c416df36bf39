from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from tracks.access.standing import in_campaign, visible_tracks
from tracks.actions.tracks import create_track


class TrackSerializer(serializers.Serializer):
    campaign = serializers.SlugField(source="campaign.slug")
    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200)
    measures = serializers.ListField(child=serializers.CharField(), required=False)


class Tracks(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_tracks", responses=page_schema(TrackSerializer))
    def get(self, request: Request) -> Response:
        """The tracks that you may see."""
        return page_of(request, visible_tracks(request.user).order_by("pk"), TrackSerializer)

    @extend_schema(operation_id="create_track", request=TrackSerializer, responses={201: TrackSerializer})
    def post(self, request: Request) -> Response:
        """Create a track in a campaign that you organise."""
        body = received(request, TrackSerializer)
        track = create_track(in_campaign(request.user, body.pop("campaign")["slug"]), **body)
        return Response(TrackSerializer(track).data, status.HTTP_201_CREATED)


urlpatterns = [path("tracks/", Tracks.as_view(), name="tracks")]
