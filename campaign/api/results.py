"""Tables of results: the latest, a numbered publication's, and a leaderboard's live one."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from campaign.results.choices import Choice
from tracks.access.results import readable_publications, reading, reading_among
from tracks.access.standing import as_organiser, in_track
from tracks.actions.publications import open_leaderboard
from tracks.queries.editions import edition_for
from tracks.queries.live import current_table, live_table
from tracks.queries.tables import Row, Table

QRELS = OpenApiParameter("qrels", description="By default the first.")
MEASURE = OpenApiParameter("measure", description="As the organiser typed it. By default the first.")
PREVIEW = OpenApiParameter("as", description="For an organiser: `public`, `participants` or a team's alias.")
FILTERS = [
    OpenApiParameter("task"),
    OpenApiParameter("type"),
    OpenApiParameter("find", description="Part of a run's name, or of its team's."),
    OpenApiParameter("best", bool, description="Only each team's best run."),
]
CHOICES = [
    QRELS,
    MEASURE,
    *FILTERS,
    OpenApiParameter("sort", enum=["run", "team"], description="By default, best first on the measure."),
    OpenApiParameter("reverse", bool),
]


class ResultSerializer(serializers.Serializer):
    id = serializers.CharField(allow_null=True, help_text="The run's alias in a publication. Null in a live table.")
    run = serializers.CharField()
    team = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    task = serializers.CharField()
    type = serializers.CharField(allow_blank=True)
    baseline = serializers.BooleanField()
    late = serializers.BooleanField()
    pooled = serializers.BooleanField(allow_null=True, help_text="Whether it fed the pool, if one is on record.")
    judged = serializers.FloatField(help_text="The share of its top documents that was judged.")
    scores = serializers.DictField(child=serializers.FloatField())
    ranks = serializers.DictField(child=serializers.IntegerField())
    intervals = serializers.DictField(child=serializers.ListField(child=serializers.FloatField()))
    top = serializers.ListField(
        child=serializers.CharField(), help_text="The measures on which it cannot be told apart from the best."
    )

    def to_representation(self, instance: Row) -> dict[str, Any]:
        run, table = instance.run, self.context["table"]
        facts = ("team", "description", "task", "type", "baseline", "late", "pooled")
        return {
            "id": run.id if self.context["number"] else None,
            "run": run.name,
            **{name: getattr(run, name) for name in facts},
            "judged": instance.scores[table.share_judged],
            "scores": {name: instance.scores[name] for name in table.headings},
            "ranks": {name: places[0] for name, places in instance.ranks.items()},
            "intervals": instance.intervals,
            "top": instance.top,
        }


class LeaderboardSwitchSerializer(serializers.Serializer):
    public = serializers.BooleanField()


RESULTS = page_schema(ResultSerializer)


def _answer(request: Request, table: Table | None, number: int | None = None) -> Response:
    rows = Choice.of(request.query_params).rows_in(table) if table else []
    response = page_of(request, rows, ResultSerializer, table=table, number=number)
    response.data.update(publication=number, qrels=table and table.qrels, qrels_version=table and table.version)
    return response


class Results(APIView):
    permission_classes = [AllowAny]

    @extend_schema(operation_id="list_results", parameters=[*CHOICES, PREVIEW], responses=RESULTS)
    def get(self, request: Request, track: str) -> Response:
        """The newest publication that you may read. With none: a leaderboard's live table, or an organiser's preview.

        The answer also names its `publication`, `qrels` and `qrels_version`.
        """
        who, qrels = in_track(request.user, track), request.query_params.get("qrels", "")
        if not (readable := readable_publications(who)):
            return _answer(request, (current_table if who.organises else live_table)(who, qrels))
        read = reading_among(who, readable, None, request.query_params.get("as", ""))
        return _answer(request, edition_for(read).table(qrels), read.publication.number)


class PublishedResults(APIView):
    permission_classes = [AllowAny]

    @extend_schema(operation_id="list_published_results", parameters=[*CHOICES, PREVIEW], responses=RESULTS)
    def get(self, request: Request, track: str, number: int) -> Response:
        """One publication's table, whatever has been published since."""
        read = reading(in_track(request.user, track), number, request.query_params.get("as", ""))
        return _answer(request, edition_for(read).table(request.query_params.get("qrels", "")), number)


class CurrentScores(APIView):
    @extend_schema(operation_id="list_current_scores", parameters=CHOICES, responses=RESULTS)
    def get(self, request: Request, track: str) -> Response:
        """For an organiser: the scores as they stand, published or not."""
        return _answer(request, current_table(in_track(request.user, track), request.query_params.get("qrels", "")))


class Leaderboard(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_leaderboard", parameters=CHOICES, responses=RESULTS)
    def get(self, request: Request, track: str) -> Response:
        """A leaderboard's live table: the runs that are not in its latest publication."""
        return _answer(request, live_table(in_track(request.user, track), request.query_params.get("qrels", "")))

    @extend_schema(
        operation_id="open_leaderboard", request=LeaderboardSwitchSerializer, responses=LeaderboardSwitchSerializer
    )
    def put(self, request: Request, track: str) -> Response:
        """Decide whether visitors see the live table before there is a publication."""
        who = as_organiser(request.user, track)
        body = received(request, LeaderboardSwitchSerializer)
        open_leaderboard(who, body["public"])
        return Response(body)


urlpatterns = [
    path("tracks/<slug:track>/results/", Results.as_view(), name="results"),
    path(
        "tracks/<slug:track>/publications/<int:number>/results/", PublishedResults.as_view(), name="published_results"
    ),
    path("tracks/<slug:track>/scores/", CurrentScores.as_view(), name="current_scores"),
    path("tracks/<slug:track>/leaderboard/", Leaderboard.as_view(), name="leaderboard"),
]
