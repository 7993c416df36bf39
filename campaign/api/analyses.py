"""What a publication says beyond its table: scores by topic, tests, trust, plots and files."""

from dataclasses import asdict

import polars as pl
from django.http import HttpResponseBase
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import AsGiven, page_of, page_schema
from campaign.api.results import FILTERS, MEASURE, PREVIEW, QRELS
from campaign.frame_rows import FrameRows
from campaign.results.archive import ARCHIVE
from campaign.results.choices import View
from campaign.results.exports import FILES
from campaign.results.plots import KINDS, MEDIA_TYPES
from campaign.results.serving import file_answer, plot_answer, view_of
from tracks.access.results import Reading, reading
from tracks.access.standing import Standing, in_track

COMMON = [QRELS, MEASURE, PREVIEW]
RUN = OpenApiParameter("run", required=True, description="A run's `id` in the publication's table.")
RUNS = OpenApiParameter("run", many=True, explode=True, description="Runs' `id`s in the publication's table.")


class TopicScoresSerializer(AsGiven):
    topic = serializers.CharField()
    scores = serializers.DictField(child=serializers.FloatField())
    best = serializers.FloatField(help_text="Of all runs on the chosen measure, as are `median` and `worst`.")
    median = serializers.FloatField()
    worst = serializers.FloatField()


class RankedDocumentSerializer(AsGiven):
    rank = serializers.IntegerField()
    recall = serializers.FloatField(required=False)
    precision = serializers.FloatField(required=False)
    interpolated = serializers.FloatField(required=False)
    document = serializers.CharField(required=False, help_text="Where the runs are released.")
    grade = serializers.JSONField(required=False, help_text="Where the qrels are too. Null if it was not judged.")


class PairedTestSerializer(serializers.Serializer):
    run_a = serializers.CharField()
    run_b = serializers.CharField()
    measure = serializers.CharField()
    difference = serializers.FloatField()
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    effect_size = serializers.FloatField(allow_null=True)
    effect_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    p_t = serializers.FloatField()
    p_randomisation = serializers.FloatField()
    p_tukey = serializers.FloatField(allow_null=True)
    wins = serializers.IntegerField()
    losses = serializers.IntegerField()
    ties = serializers.IntegerField()
    verdict = serializers.CharField()


class TrustSerializer(AsGiven):
    detectable = serializers.FloatField(allow_null=True)
    tau = serializers.FloatField(allow_null=True)
    tau_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    ranks = serializers.DictField(help_text="By run: its rank, best and worst rank, and share of samples won.")
    other_measures = serializers.DictField(help_text="Kendall's tau, the AP correlation and the largest move.")
    other_qrels = serializers.DictField()
    agreement = serializers.DictField(allow_null=True)
    competing_assessors = serializers.IntegerField()
    reusability = serializers.DictField(allow_null=True, help_text="Teams appear under their aliases.")


class Published(APIView):
    permission_classes = [AllowAny]

    def read(self, request: Request, track: str, number: int) -> tuple[Standing, Reading]:
        who = in_track(request.user, track)
        return who, reading(who, number, request.query_params.get("as", ""))

    def view(self, request: Request, track: str, number: int) -> View:
        return view_of(request, self.read(request, track, number)[1])


class ScoresByTopic(Published):
    @extend_schema(
        operation_id="list_scores_by_topic",
        parameters=[RUN, *COMMON],
        responses=page_schema(TopicScoresSerializer),
    )
    def get(self, request: Request, track: str, number: int) -> Response:
        """A run's scores for each topic, against the best, median and worst."""
        view = self.view(request, track, number)
        run, table = view.picked(1)[0].run.id, view.table
        by_topic = table.scores_by_topic(run)
        scores = pl.DataFrame({name: by_topic[name] for name in table.headings}).to_struct()
        rows = pl.DataFrame(
            {"topic": table.spread.topics, "scores": scores, **table.against_the_field(run, view.measure)}
        )
        return page_of(request, FrameRows(rows), TopicScoresSerializer)


class Ranking(Published):
    @extend_schema(
        operation_id="list_ranking",
        parameters=[RUN, OpenApiParameter("topic", required=True), QRELS, PREVIEW],
        responses=page_schema(RankedDocumentSerializer),
    )
    def get(self, request: Request, track: str, number: int) -> Response:
        """A run's precision-recall curve for one topic, with its documents and their grades where released."""
        view = self.view(request, track, number)
        place = view.picked(1)[0].run.id, view.choice.topic
        if not view.edition.publication.ranked:
            rows = view.table.ranking(*place)
        elif view.edition.shows_run_files:
            rows = view.table.curve(*place).with_columns(view.table.ranking(*place))
        else:
            rows = view.table.curve(*place)
        return page_of(request, FrameRows(rows), RankedDocumentSerializer)


class Comparison(Published):
    @extend_schema(operation_id="compare_runs", parameters=[RUNS, *COMMON], responses=PairedTestSerializer)
    def get(self, request: Request, track: str, number: int) -> Response:
        """The paired tests of two runs: give `run` twice."""
        view = self.view(request, track, number)
        a, b = (row.run.id for row in view.picked(2))
        test = view.table.paired_test(a, b, view.measure)
        template, values = test.verdict()
        more = {"p_tukey": view.table.tukey_p(a, b, view.measure), "verdict": _(template) % values}
        return Response(PairedTestSerializer(asdict(test) | more).data)


class Trust(Published):
    @extend_schema(operation_id="get_trust", parameters=COMMON, responses=TrustSerializer)
    def get(self, request: Request, track: str, number: int) -> Response:
        """How far the ranking can be trusted."""
        read = self.read(request, track, number)[1]
        read.require_tables()
        view = view_of(request, read)
        table, measure = view.table, view.measure
        ranks = {run: row.ranks[measure] for run, row in table.rows.items() if row.ranks}
        return Response(TrustSerializer({**table.analyses, **table.analyses["measures"][measure], "ranks": ranks}).data)


class Plot(Published):
    @extend_schema(
        operation_id="get_plot",
        parameters=[
            OpenApiParameter("kind", location="path", enum=list(KINDS)),
            OpenApiParameter("ending", location="path", enum=list(MEDIA_TYPES)),
            *(RUNS, OpenApiParameter("topic"), *COMMON, *FILTERS),
        ],
        responses={(200, media_type): OpenApiTypes.BINARY for media_type in MEDIA_TYPES.values()},
    )
    def get(self, request: Request, track: str, number: int, kind: str, ending: str) -> HttpResponseBase:
        """`median` takes one run, `curve` a run and a topic, and `wins` two runs."""
        return plot_answer(request, self.read(request, track, number)[1], kind, ending)


class File(Published):
    @extend_schema(
        operation_id="download_published_file",
        parameters=[OpenApiParameter("name", location="path", enum=[*FILES, ARCHIVE]), RUNS, *COMMON, *FILTERS],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, track: str, number: int, name: str) -> HttpResponseBase:
        """`scores.txt` and `run.txt` take one run. `pairs.csv` is the square of Tukey's p-values."""
        who, read = self.read(request, track, number)
        return file_answer(request, who.track, read, name)


_ONE = "tracks/<slug:track>/publications/<int:number>/"
urlpatterns = [
    path(f"{_ONE}topics/", ScoresByTopic.as_view(), name="scores_by_topic"),
    path(f"{_ONE}ranking/", Ranking.as_view(), name="published_ranking"),
    path(f"{_ONE}comparison/", Comparison.as_view(), name="published_comparison"),
    path(f"{_ONE}trust/", Trust.as_view(), name="published_trust"),
    path(f"{_ONE}plots/<slug:kind>.<slug:ending>", Plot.as_view(), name="published_plot"),
    path(f"{_ONE}files/<str:name>", File.as_view(), name="published_file"),
]
