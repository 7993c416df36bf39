"""An assessor's side of the API. The judging screen uses these routes and no others."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param
from rest_framework.views import APIView

from campaign.api.answers import asked, page_of, page_schema, received, refuse_unknown_fields
from campaign.reading import for_reading
from tracks.access.judging import judging_as, readable_assessors, topic_to_judge, visible_items
from tracks.access.standing import Standing, in_track
from tracks.actions.judgments import Verdict, postpone, record_judgment
from tracks.models import Assessor, Judgment, Topic
from tracks.queries.documents import current_document, current_documents
from tracks.queries.judgments import JudgmentList, seconds_per_document
from tracks.queries.progress import documents_to_come
from tracks.queries.worklists import next_pair, own_topics, worklist
from tracks.refusals import Hidden

FOR_A_MODEL = "For an organiser: the name of the model to act as."


class PairSerializer(serializers.Serializer):
    topic = serializers.CharField(max_length=255)
    document = serializers.CharField(max_length=1000)


class VerdictSerializer(PairSerializer):
    grade = serializers.IntegerField(allow_null=True, help_text='Null is "cannot be judged".')
    key = serializers.CharField(
        max_length=64, required=False, help_text="Yours, unique. A repeat gets the first answer."
    )
    supersedes = serializers.CharField(
        max_length=64,
        required=False,
        allow_null=True,
        help_text="The key of your last judgment of the pair, or null for none. If that is out of date, you get 409.",
    )
    note = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    seconds = serializers.FloatField(min_value=0, max_value=1e9, required=False, help_text="The time that it took.")
    topic_revision = serializers.IntegerField(min_value=1, required=False, help_text="As it came with the document.")
    collection_version = serializers.IntegerField(min_value=0, required=False)
    assessor = serializers.CharField(max_length=100, required=False, help_text=FOR_A_MODEL)
    user = serializers.IntegerField(required=False, help_text="Answer 401 unless this is the signed-in user's id.")
    next = serializers.BooleanField(required=False, help_text="Add the next item to the answer, to save a request.")


class JudgmentSerializer(PairSerializer):
    id = serializers.IntegerField()
    assessor = serializers.CharField()
    kind = serializers.ChoiceField(Assessor.Kind.values, help_text="The assessor's.")
    grade = serializers.IntegerField(allow_null=True)
    note = serializers.CharField()
    key = serializers.CharField()
    topic_revision = serializers.IntegerField()
    collection_version = serializers.IntegerField()
    created_at = serializers.DateTimeField()

    def to_representation(self, instance: Judgment) -> dict[str, Any]:
        return _judgment(instance)


class DocumentTextSerializer(serializers.Serializer):
    document = serializers.CharField()
    found = serializers.BooleanField(help_text="The collection has this document.")
    title = serializers.CharField()
    text = serializers.CharField()
    html = serializers.BooleanField(help_text="The text is sanitised HTML.")
    truncated = serializers.BooleanField()
    url = serializers.CharField()
    collection_version = serializers.IntegerField()


class TopicTextSerializer(serializers.Serializer):
    topic = serializers.CharField()
    query = serializers.CharField(help_text="The topic's title.")
    description = serializers.CharField()
    narrative = serializers.CharField()
    extra = serializers.DictField()
    topic_revision = serializers.IntegerField()


class NextItemSerializer(TopicTextSerializer, DocumentTextSerializer):
    pass


class SavedJudgmentSerializer(JudgmentSerializer):
    next = NextItemSerializer(required=False, allow_null=True)


class OwnGradeSerializer(serializers.Serializer):
    grade = serializers.IntegerField(allow_null=True)
    key = serializers.CharField()
    note = serializers.CharField()


class ListedDocumentSerializer(serializers.Serializer):
    document = serializers.CharField()
    judgment = OwnGradeSerializer(allow_null=True)
    supersedes = serializers.CharField(allow_null=True, help_text="The key of your judgment on an earlier wording.")
    postponed = serializers.BooleanField()
    label = serializers.CharField()  # type: ignore[assignment]


class WorklistSerializer(TopicTextSerializer):
    documents = ListedDocumentSerializer(many=True)
    to_come = serializers.IntegerField(help_text="Documents that adaptive judging will add, one at a time.")
    seconds_per_document = serializers.FloatField()


class DocumentTextsSerializer(serializers.Serializer):
    topic_revision = serializers.IntegerField()
    documents = DocumentTextSerializer(many=True)


class OwnTopicSerializer(serializers.Serializer):
    topic = serializers.CharField()
    title = serializers.CharField()
    judged = serializers.IntegerField()
    left = serializers.IntegerField()
    assigned = serializers.BooleanField(help_text="False for a free topic, which an organiser takes by judging it.")


class WhoseSerializer(serializers.Serializer):
    topic = serializers.CharField(required=False, help_text="Only this topic.")
    assessor = serializers.CharField(required=False, help_text=FOR_A_MODEL)


class OfTopicSerializer(WhoseSerializer):
    topic = serializers.CharField()


class WantedTextsSerializer(OfTopicSerializer):
    document = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=20)
    whole = serializers.BooleanField(default=False, help_text="Up to 5 million characters instead of 100,000.")


class JudgmentFilterSerializer(serializers.Serializer):
    topic = serializers.CharField(required=False)
    assessor = serializers.CharField(required=False)
    superseded = serializers.BooleanField(default=False, help_text="Include those that were changed later.")
    after = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=2**62,
        help_text="The last id on the page before. `next` has it, so that a late page comes as fast as the first.",
    )


_VERDICT = VerdictSerializer()
"""Shared between requests, since making one copies every field. Validating keeps no state in it."""


def _judgment(judgment: Judgment) -> dict[str, Any]:
    own = ("id", "document", "grade", "note", "key", "topic_revision", "collection_version", "created_at")
    whose = {"topic": judgment.topic.name, "assessor": judgment.assessor.name, "kind": judgment.assessor.kind}
    return {**whose, **{field: getattr(judgment, field) for field in own}}


def wording_of(topic: Topic) -> dict[str, Any]:
    texts = {"query": topic.title, "description": topic.description, "narrative": topic.narrative, "extra": topic.extra}
    return {"topic": topic.name, **texts, "topic_revision": topic.revision}


def _texts(who: Standing, names: list[str], whole: bool = False) -> list[dict[str, Any]]:
    collection = who.track.collection
    found = current_documents(collection, names)
    return [for_reading(collection, name, found.get(name), whole) for name in names]


def _next_item(who: Standing, assessor: Assessor | None, topic: str = "") -> dict[str, Any] | None:
    if (pair := next_pair(who, assessor, topic)) is None:
        return None
    collection, name = who.track.collection, pair[1]
    return {**wording_of(pair[0]), **for_reading(collection, name, current_document(collection, name))}


class Next(APIView):
    @extend_schema(
        operation_id="get_next_item", parameters=[WhoseSerializer], responses={200: NextItemSerializer, 204: None}
    )
    def get(self, request: Request, track: str) -> Response:
        """The next pair to judge, with its texts, or 204. An organiser also gets topics that nobody has."""
        who = in_track(request.user, track)
        query = asked(request, WhoseSerializer) if request.query_params else {}
        item = _next_item(who, judging_as(who, query.get("assessor", "")), query.get("topic", ""))
        return Response(item, status.HTTP_200_OK if item else status.HTTP_204_NO_CONTENT)


class Judgments(APIView):
    @extend_schema(
        operation_id="list_judgments", parameters=[JudgmentFilterSerializer], responses=page_schema(JudgmentSerializer)
    )
    def get(self, request: Request, track: str) -> Response:
        """Your own judgments or, for an organiser, everyone's."""
        who = in_track(request.user, track)
        assessors, query = readable_assessors(who), asked(request, JudgmentFilterSerializer)
        if "assessor" in query:
            assessors = assessors.filter(name=query.pop("assessor"))
        rows = JudgmentList(who.track, assessors, from_end=request.query_params.get("page") == "last", **query)
        response = page_of(request, rows, JudgmentSerializer)
        page = response.data
        page["next"] = page["next"] and replace_query_param(page["next"], "after", rows.last)
        page["previous"] = page["previous"] and remove_query_param(page["previous"], "after")
        return response

    @extend_schema(operation_id="record_judgment", request=VerdictSerializer, responses={201: SavedJudgmentSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Grade a pair, or change your grade. Nothing is overwritten: the new judgment supersedes the old."""
        body = _VERDICT.run_validation(request.data)
        refuse_unknown_fields(request, _VERDICT, [NextItemSerializer, JudgmentSerializer])
        # A browser may hold one person's judgments while another signs in.
        if body.pop("user", request.user.pk) != request.user.pk:
            raise exceptions.NotAuthenticated
        who = in_track(request.user, track)
        model, wants_next = body.pop("assessor", ""), body.pop("next", False)
        judgment = record_judgment(who, Verdict(**body), model)
        ahead = {"next": _next_item(who, judgment.assessor)} if wants_next else {}
        return Response({**_judgment(judgment), **ahead}, status.HTTP_201_CREATED)


class Later(APIView):
    @extend_schema(operation_id="postpone_item", request=PairSerializer, responses={204: None})
    def post(self, request: Request, track: str) -> Response:
        """Leave a document until the end of its topic."""
        postpone(in_track(request.user, track), **received(request, PairSerializer, shown=[NextItemSerializer]))
        return Response(status=status.HTTP_204_NO_CONTENT)


class OwnTopics(APIView):
    @extend_schema(operation_id="list_topics_to_judge", responses=page_schema(OwnTopicSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The topics that you judge, and how much of each is left."""
        who = in_track(request.user, track)
        return page_of(request, own_topics(who, judging_as(who)), OwnTopicSerializer)


class Worklist(APIView):
    @extend_schema(operation_id="get_worklist", parameters=[OfTopicSerializer], responses=WorklistSerializer)
    def get(self, request: Request, track: str) -> Response:
        """One topic and its documents: those you have judged, with your grades, and then the rest in their order."""
        who, query = in_track(request.user, track), asked(request, OfTopicSerializer)
        assessor = judging_as(who, query.get("assessor", ""))
        topic, assignment = topic_to_judge(who, assessor, query["topic"])
        to_come = documents_to_come(who.track).get(topic.pk, 0) if assignment is None or assignment.seat else 0
        documents = [vars(entry) for entry in worklist(who.track.collection, assessor, topic, assignment)]
        pace = seconds_per_document(Judgment.objects.filter(assessor=assessor))
        return Response({**wording_of(topic), "documents": documents, "to_come": to_come, "seconds_per_document": pace})


class Texts(APIView):
    @extend_schema(
        operation_id="get_texts_to_judge", parameters=[WantedTextsSerializer], responses=DocumentTextsSerializer
    )
    def get(self, request: Request, track: str) -> Response:
        """The texts of some documents on a topic's list."""
        who, query = in_track(request.user, track), asked(request, WantedTextsSerializer)
        topic, assignment = topic_to_judge(who, judging_as(who, query.get("assessor", "")), query["topic"])
        names = list(dict.fromkeys(query["document"]))
        if visible_items(topic, assignment).filter(document__in=names).count() < len(names):
            raise Hidden
        return Response({"topic_revision": topic.revision, "documents": _texts(who, names, query["whole"])})


urlpatterns = [
    path("tracks/<slug:track>/next/", Next.as_view(), name="next"),
    path("tracks/<slug:track>/judgments/", Judgments.as_view(), name="judgments"),
    path("tracks/<slug:track>/worklist/", Worklist.as_view(), name="worklist"),
    path("tracks/<slug:track>/worklist/topics/", OwnTopics.as_view(), name="worklist_topics"),
    path("tracks/<slug:track>/worklist/texts/", Texts.as_view(), name="worklist_texts"),
    path("tracks/<slug:track>/worklist/later/", Later.as_view(), name="worklist_later"),
]
