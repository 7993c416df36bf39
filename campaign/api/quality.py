"""How the judging is going: progress and the spread of grades, agreement, and the reports on models."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import Pages, StartedSerializer, asked, page_schema, received, started
from campaign.api.qrels_comparisons import ConfusionSerializer, RankingSerializer
from tracks.access.quality import visible_model
from tracks.access.standing import as_organiser, in_track
from tracks.actions.model_reports import report_on_model
from tracks.models import Assessor, ModelReport
from tracks.queries.agreement import Panel
from tracks.queries.model_reports import latest_report
from tracks.queries.qrels_versions import ranking_rows
from tracks.queries.quality import TopicWork, work_by_assessor, working_assessors
from tracks.refusals import Hidden


def _figure(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


class SomeAssessorsSerializer(serializers.Serializer):
    assessors = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By name. By default, everyone but the models."
    )


class PanelSerializer(SomeAssessorsSerializer):
    threshold = serializers.IntegerField(required=False, help_text="The lowest relevant grade. The track's by default.")


class NamedAssessorSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Assessor.Kind.values)


class SpreadSerializer(serializers.Serializer):
    judgments = serializers.IntegerField()
    waiting = serializers.IntegerField()
    grades = serializers.DictField(child=serializers.IntegerField(), help_text="How often each was given.")
    cannot_judge = serializers.IntegerField()
    relevant_share = _figure("Of the grades given.")
    median_seconds = _figure("For one document, of times rounded to whole seconds.")


class AssessorWorkSerializer(SpreadSerializer, NamedAssessorSerializer):
    pass


class TopicWorkSerializer(SpreadSerializer):
    topic = serializers.CharField()
    pooled = serializers.IntegerField()
    unjudged = serializers.IntegerField(help_text="Pairs that no person has judged, here or elsewhere.")
    disagreements = serializers.IntegerField(help_text="Not yet adjudicated.")


class AgreementSerializer(serializers.Serializer):
    shared = serializers.IntegerField(help_text="Documents with two grades or more.")
    same_grade = _figure("The share of any two grades of a document that are equal.")
    overlap = _figure("Relevant to both, over relevant to either.")
    alpha = _figure("Krippendorff's, ordinal.")


class OverallAgreementSerializer(AgreementSerializer):
    assessors = NamedAssessorSerializer(many=True)
    threshold = serializers.IntegerField()
    confusion = ConfusionSerializer()


class TopicAgreementSerializer(AgreementSerializer):
    topic = serializers.CharField()


class KappasSerializer(AgreementSerializer):
    kappa = _figure("Cohen's, on the grades.")
    kappa_linear = _figure("With linear weights.")
    kappa_quadratic = _figure("With quadratic weights.")
    kappa_binary = _figure("On relevant against not relevant.")


class PairAgreementSerializer(KappasSerializer):
    assessor_a = NamedAssessorSerializer(help_text="Whose grades are the rows of `confusion`.")
    assessor_b = NamedAssessorSerializer()
    confusion = ConfusionSerializer()


class ReportRequestSerializer(serializers.Serializer):
    qrels = serializers.SlugField(
        max_length=50, required=False, help_text="By default the people's judgments or, with none, the primary qrels."
    )


class ModelReportSerializer(serializers.Serializer):
    model = NamedAssessorSerializer()
    qrels = serializers.CharField(allow_null=True, help_text="Null where the people's judgments were merged for it.")
    created_at = serializers.DateTimeField()
    topics = serializers.IntegerField(help_text="Those with a document that both sides graded.")
    graded_by_people = serializers.IntegerField()
    graded_by_model = serializers.IntegerField()
    threshold = serializers.IntegerField()
    agreement = KappasSerializer()
    confusion = ConfusionSerializer(help_text="The rows are the people's grades.")
    rankings = RankingSerializer(many=True, help_text="The `other` scores and ranks are under the model's labels.")

    def to_representation(self, instance: ModelReport) -> dict[str, Any]:
        track, found = instance.assessor.track, instance.findings
        rankings = [{**ranking, "runs": ranking_rows(track, ranking["runs"])} for ranking in found["rankings"]]
        about = {"model": instance.assessor, "qrels": instance.qrels, "created_at": instance.created_at}
        return super().to_representation({**found, **about, "rankings": rankings})


def _panel(request: Request, track: str) -> Panel:
    who = as_organiser(request.user, track)
    query = asked(request, PanelSerializer)
    return Panel(who.track, query.get("assessors"), query.get("threshold"))


def _page(
    request: Request, keys: Any, rows_of: Callable[[list], list], shape: type[serializers.Serializer]
) -> Response:
    """Only one page's rows are worked out."""
    pages = Pages()
    return pages.get_paginated_response(shape(rows_of(pages.paginate_queryset(keys, request) or []), many=True).data)


class WorkByAssessor(APIView):
    @extend_schema(operation_id="list_progress_by_assessor", responses=page_schema(AssessorWorkSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Each assessor's progress, pace and spread of grades."""
        found = as_organiser(request.user, track).track
        return _page(request, working_assessors(found), partial(work_by_assessor, found), AssessorWorkSerializer)


class WorkByTopic(APIView):
    @extend_schema(
        operation_id="list_progress_by_topic",
        parameters=[SomeAssessorsSerializer],
        responses=page_schema(TopicWorkSerializer),
    )
    def get(self, request: Request, track: str) -> Response:
        """Each topic's progress, pace and spread of grades."""
        who = as_organiser(request.user, track)
        work = TopicWork(who.track, asked(request, SomeAssessorsSerializer).get("assessors"))
        return _page(request, work.topics(), work.rows, TopicWorkSerializer)


class OverallAgreement(APIView):
    @extend_schema(operation_id="get_agreement", parameters=[PanelSerializer], responses=OverallAgreementSerializer)
    def get(self, request: Request, track: str) -> Response:
        """Agreement among all these assessors."""
        return Response(OverallAgreementSerializer(_panel(request, track).overall()).data)


class AgreementByPair(APIView):
    @extend_schema(
        operation_id="list_agreement_by_pair",
        parameters=[PanelSerializer],
        responses=page_schema(PairAgreementSerializer),
    )
    def get(self, request: Request, track: str) -> Response:
        """Agreement between each two assessors who graded the same documents."""
        panel = _panel(request, track)
        return _page(request, list(panel.pairs), panel.by_pair, PairAgreementSerializer)


class AgreementByTopic(APIView):
    @extend_schema(
        operation_id="list_agreement_by_topic",
        parameters=[PanelSerializer],
        responses=page_schema(TopicAgreementSerializer),
    )
    def get(self, request: Request, track: str) -> Response:
        """Agreement on each topic that has a document graded twice."""
        panel = _panel(request, track)
        return _page(request, panel.topics(), panel.by_topic, TopicAgreementSerializer)


class ReportOnModel(APIView):
    @extend_schema(operation_id="get_model_report", responses=ModelReportSerializer)
    def get(self, request: Request, track: str, assessor_id: int) -> Response:
        """The latest report on a model: its agreement with people, and what it does to the ranking of runs."""
        if report := latest_report(visible_model(in_track(request.user, track), assessor_id)):
            return Response(ModelReportSerializer(report).data)
        raise Hidden

    @extend_schema(operation_id="report_on_model", request=ReportRequestSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, track: str, assessor_id: int) -> Response:
        """Make a new report."""
        who = in_track(request.user, track)
        model = visible_model(who, assessor_id)
        return started(report_on_model(who, model, **received(request, ReportRequestSerializer)))


urlpatterns = [
    path("tracks/<slug:track>/progress/assessors/", WorkByAssessor.as_view(), name="progress_by_assessor"),
    path("tracks/<slug:track>/progress/topics/", WorkByTopic.as_view(), name="progress_by_topic"),
    path("tracks/<slug:track>/agreement/", OverallAgreement.as_view(), name="agreement"),
    path("tracks/<slug:track>/agreement/pairs/", AgreementByPair.as_view(), name="agreement_by_pair"),
    path("tracks/<slug:track>/agreement/topics/", AgreementByTopic.as_view(), name="agreement_by_topic"),
    path("tracks/<slug:track>/assessors/<int:assessor_id>/report/", ReportOnModel.as_view(), name="model_report"),
]
