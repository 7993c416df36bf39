from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, asked, page_of, page_schema, received, started
from campaign.api.imports import NewImportSerializer
from campaign.long_lists import Counted
from campaign.topic_files import EXTENSIONS, FIELDS, topics_file
from tracks.access.standing import as_organiser, in_track
from tracks.access.topics import readable_fields, visible_topics
from tracks.actions.topics import change_topic, import_topics, release_fields, remove_topic
from tracks.models import Topic
from tracks.queries.topics import census, extra_fields, only_fields, released_fields


class TopicSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    title = serializers.CharField()
    description = serializers.CharField()
    narrative = serializers.CharField()
    extra = serializers.DictField(child=serializers.CharField(), help_text="For teams, only the released fields.")
    revision = serializers.IntegerField(required=False, help_text="For organisers.")
    dropped = serializers.BooleanField(required=False, help_text="For organisers.")

    def to_representation(self, instance: Topic) -> dict[str, Any]:
        shown, fields = super().to_representation(instance), self.context["fields"]
        if fields is not None:
            del shown["revision"], shown["dropped"]
        return {**shown, "extra": only_fields(instance.extra, fields)}


class TopicNameSerializer(serializers.Serializer):
    id = serializers.CharField()


class TopicChangeSerializer(TopicNameSerializer):
    title = serializers.CharField(required=False, allow_blank=True)
    description = serializers.CharField(required=False, allow_blank=True)
    narrative = serializers.CharField(required=False, allow_blank=True)
    extra = serializers.DictField(child=serializers.CharField(), required=False, help_text="All of the other fields.")
    dropped = serializers.BooleanField(required=False, allow_null=True)


class TopicFileSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(EXTENSIONS), default="trec")
    include = serializers.ChoiceField(FIELDS, default="released", help_text="`all` is for organisers.")


class ReleaseSerializer(serializers.Serializer):
    released = serializers.ListField(child=serializers.CharField(trim_whitespace=False), max_length=10_000)
    withheld = serializers.ListField(child=serializers.CharField(), read_only=True)


class Topics(APIView):
    @extend_schema(operation_id="list_topics", responses=page_schema(TopicSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The topics: for organisers, and for admitted teams once the topics are released."""
        who = in_track(request.user, track)
        topics = Counted(visible_topics(who), census(who.track).topics)
        return page_of(request, topics, TopicSerializer, fields=readable_fields(who))

    @extend_schema(
        operation_id="import_topics",
        request={"multipart/form-data": NewImportSerializer},
        responses={202: StartedSerializer},
    )
    def post(self, request: Request, track: str) -> Response:
        """Add the file's topics, and reword those that the track has."""
        return started(import_topics(as_organiser(request.user, track), **received(request, NewImportSerializer)))

    @extend_schema(operation_id="change_topic", request=TopicChangeSerializer, responses=TopicSerializer)
    def patch(self, request: Request, track: str) -> Response:
        """Reword the topic that `id` names, drop it or take it back."""
        who = as_organiser(request.user, track)
        body = received(request, TopicChangeSerializer, shown=[TopicSerializer])
        return Response(TopicSerializer(change_topic(who, body.pop("id"), **body), context={"fields": None}).data)

    @extend_schema(operation_id="remove_topic", parameters=[TopicNameSerializer], responses={204: None})
    def delete(self, request: Request, track: str) -> Response:
        """Remove a topic, while the track has no runs or qrels."""
        remove_topic(as_organiser(request.user, track), asked(request, TopicNameSerializer)["id"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class TopicFile(APIView):
    @extend_schema(
        operation_id="download_topics",
        parameters=[TopicFileSerializer],
        responses={(200, "text/plain"): OpenApiTypes.STR},
    )
    def get(self, request: Request, track: str) -> HttpResponseBase:
        """The topics as a file, without the fields that are not released."""
        who = in_track(request.user, track)
        query = asked(request, TopicFileSerializer)
        return topics_file(who, query["format"], query["include"])


class TopicFields(APIView):
    @extend_schema(operation_id="get_topic_fields", responses=ReleaseSerializer)
    def get(self, request: Request, track: str) -> Response:
        """The topics' fields other than title, description and narrative."""
        who = as_organiser(request.user, track)
        released = released_fields(who.track)
        return Response({"released": sorted(released), "withheld": sorted(extra_fields(who.track).keys() - released)})

    @extend_schema(operation_id="release_topic_fields", request=ReleaseSerializer, responses=ReleaseSerializer)
    def put(self, request: Request, track: str) -> Response:
        """Give these fields, and no others, to whoever may read the topics."""
        release_fields(as_organiser(request.user, track), received(request, ReleaseSerializer)["released"])
        return self.get(request, track)


urlpatterns = [
    path("tracks/<slug:track>/topics/", Topics.as_view(), name="topics"),
    path("tracks/<slug:track>/topics/download/", TopicFile.as_view(), name="topics_download"),
    path("tracks/<slug:track>/topics/fields/", TopicFields.as_view(), name="topic_fields"),
]
