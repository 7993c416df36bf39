from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from campaign.long_lists import ByIds
from evaluation.merging import RULES
from tracks.access import phases
from tracks.access.standing import Standing, as_organiser, in_campaign, in_track, visible_track_ids
from tracks.actions.tracks import change_track, close_now, create_track, open_now, reopen
from tracks.kinds import KINDS
from tracks.models import Track
from tracks.presets import PRESETS
from tracks.queries.status import Status

# What only organisers are told: how the track is judged, and the names of tracks that may be private.
PRIVATE = ("guidelines", "pool_depth", "assessors_per_pair", "merge_rule", "follows")


class GradeSerializer(serializers.Serializer):
    value = serializers.IntegerField()
    label = serializers.CharField(max_length=100)  # type: ignore[assignment]


class TaskSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200, required=False)
    allowance = serializers.IntegerField(min_value=0, required=False, help_text="Runs for each team. 3 by default.")


class QuestionSerializer(serializers.Serializer):
    key = serializers.SlugField(max_length=50, help_text="What a run's `answers` calls it.")
    text = serializers.CharField(max_length=500)
    required = serializers.BooleanField(required=False)  # type: ignore[assignment]
    choices = serializers.ListField(child=serializers.CharField(max_length=100), max_length=50, required=False)


class SlugsField(serializers.ListField):
    child = serializers.SlugField(max_length=50)

    def to_representation(self, data: Any) -> list[str]:
        return sorted(track.slug for track in data.all())


class TrackSettingsSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=200, required=False)
    kind = serializers.ChoiceField(list(KINDS), required=False)
    description = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")
    guidelines = serializers.CharField(required=False, allow_blank=True, help_text="Markdown, for assessors.")
    listed = serializers.BooleanField(required=False, help_text="Everyone may see the description and dates.")
    registration_open = serializers.BooleanField(required=False, help_text="Teams enter without approval.")
    topics_released_at = serializers.DateTimeField(
        required=False, allow_null=True, help_text="Without it the topics stay private and the track stays closed."
    )
    opens_at = serializers.DateTimeField(required=False, allow_null=True, help_text="By default, with the topics.")
    deadline = serializers.DateTimeField(required=False, allow_null=True)
    grades = GradeSerializer(many=True, required=False)
    relevant_from = serializers.IntegerField(required=False, help_text="The lowest relevant grade.")
    measures = serializers.ListField(child=serializers.CharField(max_length=200), max_length=200, required=False)
    pool_depth = serializers.IntegerField(min_value=1, required=False)
    assessors_per_pair = serializers.IntegerField(min_value=1, required=False)
    merge_rule = serializers.ChoiceField(list(RULES), required=False, allow_blank=True)
    anonymous = serializers.BooleanField(required=False, help_text="Publish teams under aliases.")
    tasks = TaskSerializer(many=True, required=False, help_text="The whole list, matched by slug.")
    max_depth = serializers.IntegerField(min_value=1, required=False, help_text="Documents for each topic.")
    missing_topics_fail = serializers.BooleanField(required=False)
    run_types = serializers.ListField(child=serializers.CharField(max_length=50), required=False)
    questions = QuestionSerializer(many=True, required=False)
    leaderboard = serializers.BooleanField(required=False)
    allowance_days = serializers.IntegerField(min_value=1, required=False, help_text="A leaderboard's period.")
    follows = SlugsField(required=False, max_length=100, help_text="The earlier rounds.")


class NewTrackSerializer(TrackSettingsSerializer):
    campaign = serializers.SlugField()
    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200)
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    copy_of = serializers.SlugField(required=False, help_text="A track of yours whose settings to start from.")


class TrackSerializer(TrackSettingsSerializer):
    campaign = serializers.SlugField(source="campaign.slug")
    slug = serializers.SlugField()
    stage = serializers.ChoiceField(phases.Stage.values)
    reopened_at = serializers.DateTimeField(allow_null=True)


class ListedTrackSerializer(serializers.Serializer):
    campaign = serializers.SlugField(source="campaign.slug")
    slug = serializers.SlugField()
    title = serializers.CharField()
    kind = serializers.CharField()
    measures = serializers.ListField(child=serializers.CharField())
    deadline = serializers.DateTimeField(allow_null=True)


class StatusNoteSerializer(serializers.Serializer):
    code = serializers.CharField()
    text = serializers.CharField()
    area = serializers.CharField()


class TrackStatusSerializer(serializers.Serializer):
    stage = serializers.ChoiceField(phases.Stage.values)
    counts = serializers.DictField(child=serializers.IntegerField())
    attention = StatusNoteSerializer(many=True)
    next_step = StatusNoteSerializer()


def described(who: Standing, code: int = status.HTTP_200_OK) -> Response:
    answer = TrackSerializer(who.track)
    for name in ("stage", *(() if who.organises else PRIVATE)):
        del answer.fields[name]
    return Response({**answer.data, "stage": phases.stage(who.track)}, code)


def sent_settings(request: Request, shape: type[serializers.Serializer]) -> dict[str, Any]:
    """In a form's encoding, a switch that is left out would be read as turned off."""
    body = received(request, shape, shown=[TrackSerializer])
    return {name: value for name, value in body.items() if name in request.data or value}


class Tracks(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_tracks", responses=page_schema(ListedTrackSerializer))
    def get(self, request: Request) -> Response:
        """The tracks that you may see."""
        tracks = ByIds(Track.objects.select_related("campaign"), visible_track_ids(request.user))
        return page_of(request, tracks, ListedTrackSerializer)

    @extend_schema(operation_id="create_track", request=NewTrackSerializer, responses={201: TrackSerializer})
    def post(self, request: Request) -> Response:
        """Create a track in a campaign that you organise."""
        body = sent_settings(request, NewTrackSerializer)
        track = create_track(in_campaign(request.user, body.pop("campaign")), **body)
        return described(in_track(request.user, track.slug), status.HTTP_201_CREATED)


class OneTrack(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="get_track", responses=TrackSerializer)
    def get(self, request: Request, track: str) -> Response:
        """A track's settings. Those of judging, and the earlier rounds, are shown to organisers only."""
        return described(in_track(request.user, track))

    @extend_schema(operation_id="change_track", request=TrackSettingsSerializer, responses=TrackSerializer)
    def patch(self, request: Request, track: str) -> Response:
        """Change the settings that you send. New measures or a new threshold rescore the runs."""
        who = as_organiser(request.user, track)
        change_track(who, **sent_settings(request, TrackSettingsSerializer))
        return described(who)


class TrackStatus(APIView):
    @extend_schema(operation_id="get_track_status", responses=TrackStatusSerializer)
    def get(self, request: Request, track: str) -> Response:
        """For organisers: the stage, what needs attention, and the next step."""
        who = as_organiser(request.user, track)
        return Response(TrackStatusSerializer(Status(who.track)).data)


class OpenTrack(APIView):
    @extend_schema(operation_id="open_track", request=None, responses=TrackSerializer)
    def post(self, request: Request, track: str) -> Response:
        """Release the topics and take runs from now."""
        open_now(who := in_track(request.user, track))
        return described(who)


class CloseTrack(APIView):
    @extend_schema(operation_id="close_track", request=None, responses=TrackSerializer)
    def post(self, request: Request, track: str) -> Response:
        """Bring the deadline forward to now, or end the leaderboard of a reopened track."""
        close_now(who := in_track(request.user, track))
        return described(who)


class ReopenTrack(APIView):
    @extend_schema(operation_id="reopen_track", request=None, responses=TrackSerializer)
    def post(self, request: Request, track: str) -> Response:
        """Reopen a published track as a leaderboard. Its new runs are marked late."""
        reopen(who := in_track(request.user, track))
        return described(who)


urlpatterns = [
    path("tracks/", Tracks.as_view(), name="tracks"),
    path("tracks/<slug:track>/", OneTrack.as_view(), name="track"),
    path("tracks/<slug:track>/status/", TrackStatus.as_view(), name="track_status"),
    path("tracks/<slug:track>/open/", OpenTrack.as_view(), name="open_track"),
    path("tracks/<slug:track>/close/", CloseTrack.as_view(), name="close_track"),
    path("tracks/<slug:track>/reopen/", ReopenTrack.as_view(), name="reopen_track"),
]
