from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import asked, page_of, page_schema, received
from campaign.api.judgments import NextItemSerializer, PairSerializer, wording_of
from campaign.reading import for_reading
from tracks.access.quality import disputed_topic, require_adjudicator
from tracks.access.standing import Standing, as_organiser, in_track
from tracks.actions.adjudications import adjudicate, appoint_adjudicators
from tracks.queries.disputes import Among, Disputes, dispute_over
from tracks.queries.documents import current_document
from tracks.refusals import Hidden


class WhichDisputesSerializer(serializers.Serializer):
    among = serializers.ChoiceField(
        Among.values,
        default=Among.OPEN.value,
        help_text="`relevance` is the open ones that one assessor calls relevant and another does not.",
    )
    topic = serializers.CharField(required=False)


class DisagreementSerializer(PairSerializer):
    grades = serializers.ListField(child=serializers.IntegerField(), help_text="In rising order.")
    assessors = serializers.SerializerMethodField(help_text="Who gave each grade. Null, except for an organiser.")
    adjudicated = serializers.IntegerField(allow_null=True, help_text="The grade that stands.")

    def get_assessors(self, row: dict[str, Any]) -> list[str] | None:
        names = self.context["names"]
        return None if names is None else [names[assessor] for assessor in row["assessors"]]


class AdjudicationSerializer(PairSerializer):
    grade = serializers.IntegerField(allow_null=True, help_text="Null takes an adjudication back.")
    replaces = serializers.IntegerField(
        required=False,
        allow_null=True,
        write_only=True,
        help_text="The adjudicated grade that you saw, or null. If another stands now, you get 409. "
        "Without it you can replace only your own.",
    )


class AdjudicatorsSerializer(serializers.Serializer):
    assessors = serializers.ListField(child=serializers.CharField(), help_text="By name. Organisers need no naming.")


class Disagreements(APIView):
    @extend_schema(
        operation_id="list_disagreements",
        parameters=[WhichDisputesSerializer],
        responses=page_schema(DisagreementSerializer),
    )
    def get(self, request: Request, track: str) -> Response:
        """For organisers and adjudicators: the documents to which people gave different grades."""
        who = in_track(request.user, track)
        require_adjudicator(who)
        query = asked(request, WhichDisputesSerializer)
        found = Disputes(who, query["among"], disputed_topic(who, query["topic"]).name if "topic" in query else None)
        names = dict(who.track.assessors.values_list("pk", "name")) if who.organises else None
        return page_of(request, found, DisagreementSerializer, names=names)


class DisputedText(APIView):
    @extend_schema(operation_id="get_disputed_text", parameters=[PairSerializer], responses=NextItemSerializer)
    def get(self, request: Request, track: str) -> Response:
        """The topic and the document of a disagreement."""
        who = in_track(request.user, track)
        require_adjudicator(who)
        pair = asked(request, PairSerializer)
        topic, name, collection = disputed_topic(who, pair["topic"]), pair["document"], who.track.collection
        if dispute_over(who, topic, name) is None:
            raise Hidden
        text = for_reading(collection, name, current_document(collection, name), whole=True)
        return Response({**wording_of(topic), **text})


class Adjudications(APIView):
    @extend_schema(operation_id="adjudicate", request=AdjudicationSerializer, responses={201: AdjudicationSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Give a disputed document the grade that stands."""
        who = in_track(request.user, track)
        require_adjudicator(who)
        made = adjudicate(
            who, **received(request, AdjudicationSerializer, shown=[DisagreementSerializer, NextItemSerializer])
        )
        return Response(AdjudicationSerializer(made).data, status.HTTP_201_CREATED)


class Adjudicators(APIView):
    @extend_schema(operation_id="get_adjudicators", responses=AdjudicatorsSerializer)
    def get(self, request: Request, track: str) -> Response:
        """The assessors who may adjudicate."""
        who = as_organiser(request.user, track)
        return _adjudicators(who)

    @extend_schema(operation_id="set_adjudicators", request=AdjudicatorsSerializer, responses=AdjudicatorsSerializer)
    def put(self, request: Request, track: str) -> Response:
        """Appoint these assessors, and no others."""
        who = as_organiser(request.user, track)
        appoint_adjudicators(who, received(request, AdjudicatorsSerializer)["assessors"])
        return _adjudicators(who)


def _adjudicators(who: Standing) -> Response:
    appointed = who.track.assessors.filter(adjudicator__isnull=False).order_by("name")
    return Response({"assessors": list(appointed.values_list("name", flat=True))})


urlpatterns = [
    path("tracks/<slug:track>/disagreements/", Disagreements.as_view(), name="disagreements"),
    path("tracks/<slug:track>/disagreements/text/", DisputedText.as_view(), name="disputed_text"),
    path("tracks/<slug:track>/adjudications/", Adjudications.as_view(), name="adjudications"),
    path("tracks/<slug:track>/adjudicators/", Adjudicators.as_view(), name="adjudicators"),
]
