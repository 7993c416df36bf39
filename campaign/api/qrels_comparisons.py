from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import AsGiven, asked, page_of, page_schema
from campaign.api.qrels import VersionNumberSerializer
from campaign.frame_rows import FrameRows
from tracks.access.quality import visible_version
from tracks.access.standing import Standing, in_track
from tracks.models import QrelsVersion
from tracks.queries.qrels_versions import changed_grades, compare_versions, ranking_rows
from tracks.refusals import Refused


class TwoVersionsSerializer(VersionNumberSerializer):
    before = serializers.SlugField(required=False, help_text="The qrels to compare with. By default, the same.")
    before_version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="By default the previous version or, of other qrels, the one in force.",
    )


class ConfusionSerializer(serializers.Serializer):
    grades = serializers.ListField(child=serializers.IntegerField())
    counts = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class RankedRunSerializer(AsGiven):
    id = serializers.IntegerField()
    run = serializers.CharField()
    team = serializers.CharField()
    score = serializers.FloatField()
    rank = serializers.IntegerField()
    other_score = serializers.FloatField()
    other_rank = serializers.IntegerField()


class RankingSerializer(serializers.Serializer):
    measure = serializers.CharField()
    tau = serializers.FloatField(allow_null=True, help_text="Kendall's tau-b.")
    tau_ap = serializers.FloatField(allow_null=True)
    largest_move = serializers.IntegerField()
    runs = RankedRunSerializer(many=True)


class ComparisonSerializer(serializers.Serializer):
    totals = serializers.DictField(child=serializers.IntegerField())
    topics_added = serializers.ListField(child=serializers.CharField())
    topics_removed = serializers.ListField(child=serializers.CharField())
    same_scale = serializers.BooleanField(help_text="If not, a changed grade may mean the same.")
    confusion = ConfusionSerializer(help_text="The rows are the grades before.")
    ranking = RankingSerializer(allow_null=True, help_text="Of the runs scored on both. `other` is after.")


class ChangedGradeSerializer(serializers.Serializer):
    topic = serializers.CharField()
    document = serializers.CharField()
    subtopic = serializers.CharField(required=False)
    before = serializers.IntegerField(allow_null=True)
    after = serializers.IntegerField(allow_null=True)


def _two_versions(request: Request, who: Standing, name: str) -> tuple[QrelsVersion, QrelsVersion]:
    who.require_organiser()
    query = asked(request, TwoVersionsSerializer)
    after = visible_version(who, name, query.get("version"))
    other = query.get("before", name)
    number = query.get("before_version", after.number - 1 if other == name else None)
    if number == 0:
        raise Refused(_("This is the first version. Name other qrels to compare it with."), "before")
    return visible_version(who, other, number), after


class QrelsComparison(APIView):
    @extend_schema(operation_id="compare_qrels", parameters=[TwoVersionsSerializer], responses=ComparisonSerializer)
    def get(self, request: Request, track: str, name: str) -> Response:
        """How this version differs from another, and what that does to the ranking of runs."""
        who = in_track(request.user, track)
        found = compare_versions(who.track, *_two_versions(request, who, name))
        ranking = found.ranking and {
            "measure": found.measure,
            **{figure: getattr(found.ranking, figure) for figure in ("tau", "tau_ap", "largest_move")},
            "runs": ranking_rows(who.track, found.ranking.by_run.to_dicts()),
        }
        changes = {**vars(found.changes), "totals": found.changes.totals}
        return Response(ComparisonSerializer({**changes, "same_scale": found.same_scale, "ranking": ranking}).data)


class ChangedGrades(APIView):
    @extend_schema(
        operation_id="list_qrels_changes",
        parameters=[TwoVersionsSerializer],
        responses=page_schema(ChangedGradeSerializer),
    )
    def get(self, request: Request, track: str, name: str) -> Response:
        """Each pair whose grade differs. Null is not judged."""
        found = changed_grades(*_two_versions(request, in_track(request.user, track), name))
        return page_of(request, FrameRows(found), ChangedGradeSerializer)


urlpatterns = [
    path("tracks/<slug:track>/qrels/<slug:name>/comparison/", QrelsComparison.as_view(), name="qrels_comparison"),
    path("tracks/<slug:track>/qrels/<slug:name>/changes/", ChangedGrades.as_view(), name="qrels_changes"),
]
