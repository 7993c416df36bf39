from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, page_of, page_schema, received, started
from campaign.downloads import download
from tracks.access.standing import as_organiser
from tracks.actions.adaptive import stop_adaptive_judging
from tracks.actions.pool_previews import preview_pool
from tracks.actions.pools import add_documents, build_pool
from tracks.models import PoolExtension
from tracks.queries.pools import pool_csv, runs_by_step
from tracks.queries.progress import progress_of_pool


class StratumSerializer(serializers.Serializer):
    depth = serializers.IntegerField()
    rate = serializers.FloatField(help_text="The share that is judged: above 0, at most 1.")


class PoolPlanSerializer(serializers.Serializer):
    method = serializers.CharField(
        required=False,
        help_text="`depth`, `budget`, `stratified` or `adaptive`. The first three follow from what is given.",
    )
    depth = serializers.IntegerField(required=False, help_text="By default the track's, or 5 before adaptive judging.")
    budget = serializers.IntegerField(required=False, help_text="Further documents for each topic.")
    strata = serializers.ListField(child=StratumSerializer(), required=False, max_length=20)
    horizon = serializers.IntegerField(required=False, help_text="How deep adaptive judging draws. By default 100.")
    runs_per_team = serializers.IntegerField(required=False, help_text="By judging priority. By default all.")
    runs = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Ids. By default, the runs that came in time."
    )
    topics = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default those already pooled, or at first all."
    )
    sample = serializers.IntegerField(required=False, help_text="Take this many of the topics, by lot.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    preview = serializers.BooleanField(default=False, help_text="Change nothing: the job's result tells the cost.")

    def validate_strata(self, strata: list[dict[str, Any]]) -> list[tuple[int, float]]:
        return [(stratum["depth"], stratum["rate"]) for stratum in strata]


class PoolExtensionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    method = serializers.CharField()
    settings = serializers.DictField()
    runs = serializers.SerializerMethodField()
    topic_count = serializers.IntegerField()
    added = serializers.IntegerField()
    created_at = serializers.DateTimeField()

    def get_runs(self, extension: PoolExtension) -> list[int]:
        return self.context["runs"][extension.pk] if self.context else []


class HandPickedSerializer(serializers.Serializer):
    topic = serializers.CharField()
    documents = serializers.ListField(child=serializers.CharField())


class PooledTopicSerializer(serializers.Serializer):
    topic = serializers.CharField()
    dropped = serializers.BooleanField()
    pooled = serializers.IntegerField()
    unjudged = serializers.IntegerField(help_text="Pairs that no person has judged, here or elsewhere.")
    waiting = serializers.IntegerField(help_text="Judgments that assigned people have yet to make.")
    to_come = serializers.IntegerField(help_text="Documents that adaptive judging will add.")
    assessors = serializers.IntegerField()


class Pools(APIView):
    @extend_schema(operation_id="list_pool_extensions", responses=page_schema(PoolExtensionSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The steps by which the pool grew."""
        found = as_organiser(request.user, track).track
        return page_of(request, found.pool_extensions.all(), PoolExtensionSerializer, runs=runs_by_step(found))

    @extend_schema(operation_id="build_pool", request=PoolPlanSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Build the pool, or add to it. A pair that it already holds is not asked for again."""
        who = as_organiser(request.user, track)
        body = received(request, PoolPlanSerializer)
        return started((preview_pool if body.pop("preview") else build_pool)(who, **body))


class PoolDocuments(APIView):
    @extend_schema(operation_id="download_pool", responses={(200, "text/csv"): str})
    def get(self, request: Request, track: str) -> Any:
        """Every pooled pair, with the teams that brought it."""
        who = as_organiser(request.user, track)
        return download(pool_csv(who.track), f"{track}-pool.csv", "text/csv; charset=utf-8")

    @extend_schema(operation_id="add_to_pool", request=HandPickedSerializer, responses={201: PoolExtensionSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Add documents to a topic's pool by hand."""
        extension = add_documents(as_organiser(request.user, track), **received(request, HandPickedSerializer))
        return Response(PoolExtensionSerializer(extension).data, status.HTTP_201_CREATED)


class PoolTopics(APIView):
    @extend_schema(operation_id="list_pooled_topics", responses=page_schema(PooledTopicSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The size of each topic's pool, and how much of it is left."""
        return page_of(request, progress_of_pool(as_organiser(request.user, track).track), PooledTopicSerializer)


class AdaptiveJudging(APIView):
    @extend_schema(
        operation_id="stop_adaptive_judging",
        responses={200: inline_serializer("Forgone", {"forgone": serializers.IntegerField()})},
    )
    def delete(self, request: Request, track: str) -> Response:
        """Draw no more documents. Those already drawn stay in the pool."""
        return Response({"forgone": stop_adaptive_judging(as_organiser(request.user, track))})


urlpatterns = [
    path("tracks/<slug:track>/pools/", Pools.as_view(), name="pools"),
    path("tracks/<slug:track>/pools/documents/", PoolDocuments.as_view(), name="pool_documents"),
    path("tracks/<slug:track>/pools/topics/", PoolTopics.as_view(), name="pool_topics"),
    path("tracks/<slug:track>/pools/adaptive/", AdaptiveJudging.as_view(), name="adaptive_judging"),
]
