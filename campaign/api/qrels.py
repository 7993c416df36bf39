from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, asked, page_of, page_schema, received, started
from campaign.api.imports import NewImportSerializer
from campaign.qrels_files import EXTENSIONS, qrels_download
from evaluation.merging import RULES
from tracks.access.quality import visible_qrels, visible_version
from tracks.access.standing import as_organiser, in_track
from tracks.actions.freezing import FreezeStopped, freeze
from tracks.actions.qrels import make_primary, retire_qrels, use_version
from tracks.actions.qrels_imports import import_qrels
from tracks.actions.scores import rescore
from tracks.models import QrelsVersion
from tracks.queries.freezing import DECISIONS
from tracks.queries.qrels import all_versions
from tracks.queries.qrels_versions import count_unscored


def _decision(topics: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(DECISIONS, required=False, help_text=f"What to do with topics {topics}.")


def _names(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class FreezeSerializer(serializers.Serializer):
    name = serializers.SlugField(max_length=50, required=False, help_text="`main` by default.")
    rule = serializers.ChoiceField(
        list(RULES), required=False, allow_blank=True, help_text="The track's by default. Blank is none."
    )
    threshold = serializers.IntegerField(required=False, help_text="For `and` and `or`. The track's by default.")
    assessors = _names("By name. By default, everyone but the models.")
    adjudications = serializers.BooleanField(default=True, help_text="Whether adjudicators' grades stand.")
    unfinished = _decision("that are not fully judged")
    empty = _decision("that have no relevant document")
    reworded = _decision("that were reworded after they were judged")
    drop = _names("Topics to leave out of this version.")
    keep = _names("Topics to keep, whatever is wrong with them.")


class StoppedSerializer(serializers.Serializer):
    detail = serializers.CharField()
    topics = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="The topics to drop or keep, under `unfinished`, `empty` and `reworded`.",
    )
    disagreements = serializers.IntegerField(required=False, help_text="The documents that need a merge rule.")


class QrelsVersionSerializer(serializers.Serializer):
    name = serializers.CharField(source="qrels.name")
    version = serializers.IntegerField(source="number")
    primary = serializers.BooleanField(source="qrels.primary")
    current = serializers.SerializerMethodField(help_text="Whether runs are scored on this version.")
    size = serializers.IntegerField()
    topics = serializers.IntegerField(source="topic_count")
    grades = serializers.ListField(child=serializers.DictField())
    relevant_from = serializers.SerializerMethodField()
    models = serializers.ListField(
        source="model_names", child=serializers.CharField(), help_text="The models whose labels it holds."
    )
    origin = serializers.DictField()
    unscored_runs = serializers.SerializerMethodField(help_text="Null for a version that is not in force.")
    created_at = serializers.DateTimeField()

    def get_current(self, version: QrelsVersion) -> bool:
        return version.qrels.current_id == version.pk

    def get_relevant_from(self, version: QrelsVersion) -> int:
        return int(self.context["track"].relevant_from if version.relevant_from is None else version.relevant_from)

    def get_unscored_runs(self, version: QrelsVersion) -> int | None:
        return count_unscored(self.context["track"], version) if self.get_current(version) else None


class VersionNumberSerializer(serializers.Serializer):
    version = serializers.IntegerField(
        min_value=1, max_value=2**31 - 1, required=False, help_text="By default, the one in force."
    )


class QrelsChangeSerializer(VersionNumberSerializer):
    primary = serializers.BooleanField(default=False, help_text="True makes these the primary qrels.")


class QrelsDownloadSerializer(VersionNumberSerializer):
    format = serializers.ChoiceField(list(EXTENSIONS), default="trec")


class TrackQrels(APIView):
    @extend_schema(operation_id="list_qrels", responses=page_schema(QrelsVersionSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Every version of the track's qrels: the primary ones first, and the newest first."""
        who = as_organiser(request.user, track)
        return page_of(request, all_versions(who.track), QrelsVersionSerializer, track=who.track)

    @extend_schema(
        operation_id="add_qrels",
        request={"application/json": FreezeSerializer, "multipart/form-data": NewImportSerializer},
        responses={202: StartedSerializer, 409: StoppedSerializer},
    )
    def post(self, request: Request, track: str) -> Response:
        """Freeze the judgments into a new version or, given a `file`, import one.

        The job is done when every run is scored.
        """
        who = as_organiser(request.user, track)
        # A file under another name is a mistake, and must not be taken for a request to freeze.
        if request.FILES or (isinstance(request.data, dict) and "file" in request.data):
            return started(import_qrels(who, **received(request, NewImportSerializer)))
        try:
            return started(freeze(who, **received(request, FreezeSerializer)))
        except FreezeStopped as stop:
            return Response({"detail": str(stop), "topics": stop.topics, "disagreements": stop.disputed}, stop.status)


class NamedQrels(APIView):
    @extend_schema(operation_id="get_qrels", parameters=[VersionNumberSerializer], responses=QrelsVersionSerializer)
    def get(self, request: Request, track: str, name: str) -> Response:
        """One version, and how it was made."""
        who = in_track(request.user, track)
        version = visible_version(who, name, asked(request, VersionNumberSerializer).get("version"))
        return Response(QrelsVersionSerializer(version, context={"track": who.track}).data)

    @extend_schema(operation_id="change_qrels", request=QrelsChangeSerializer, responses=QrelsVersionSerializer)
    def patch(self, request: Request, track: str, name: str) -> Response:
        """Put another `version` in force, or make these qrels `primary`."""
        who = in_track(request.user, track)
        named = visible_qrels(who, name)
        body = received(request, QrelsChangeSerializer, shown=[QrelsVersionSerializer])
        if "version" in body:
            use_version(who, visible_version(who, name, body["version"]))
        if body["primary"]:
            make_primary(who, named)
        return Response(QrelsVersionSerializer(visible_version(who, name), context={"track": who.track}).data)

    @extend_schema(operation_id="retire_qrels", responses={204: None})
    def delete(self, request: Request, track: str, name: str) -> Response:
        """Stop scoring runs on these qrels. Their versions are kept, and one can be put back in force."""
        who = in_track(request.user, track)
        retire_qrels(who, visible_qrels(who, name))
        return Response(status=204)


class QrelsDownload(APIView):
    @extend_schema(
        operation_id="download_qrels",
        parameters=[QrelsDownloadSerializer],
        responses={(200, "text/plain"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, track: str, name: str) -> HttpResponseBase:
        """The qrels as a file, in TREC's form by default."""
        who = in_track(request.user, track)
        query = asked(request, QrelsDownloadSerializer)
        return qrels_download(who.track, visible_version(who, name, query.get("version")), query["format"])


class Rescore(APIView):
    @extend_schema(operation_id="rescore", request=None, responses={202: StartedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Score every run that lacks a score on some qrels in force."""
        return started(rescore(in_track(request.user, track)))


urlpatterns = [
    path("tracks/<slug:track>/qrels/", TrackQrels.as_view(), name="qrels"),
    path("tracks/<slug:track>/qrels/<slug:name>/", NamedQrels.as_view(), name="named_qrels"),
    path("tracks/<slug:track>/qrels/<slug:name>/download/", QrelsDownload.as_view(), name="qrels_download"),
    path("tracks/<slug:track>/rescore/", Rescore.as_view(), name="rescore"),
]
