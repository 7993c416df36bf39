from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from campaign.api.answers import StartedSerializer, asked, page_of, page_schema, received, started
from campaign.api.imports import NewImportSerializer
from tracks.access.documents import usable_collections
from tracks.access.standing import as_organiser
from tracks.actions.collections import change_collection, use_collection
from tracks.actions.documents import import_documents
from tracks.queries.documents import current_documents, documents_after
from tracks.queries.missing_texts import pooled_without_text
from tracks.refusals import Hidden

DOCUMENTS_ON_A_PAGE = 100


class StoredDocumentSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    title = serializers.CharField()
    text = serializers.CharField()
    url = serializers.CharField()
    html = serializers.BooleanField(help_text="The text is a web page as it was crawled. It is not sanitised.")


class StoredDocumentsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    results = StoredDocumentSerializer(many=True)


class DocumentQuerySerializer(serializers.Serializer):
    id = serializers.CharField(required=False, help_text="Only this document.")
    after = serializers.CharField(default="", allow_blank=True, help_text="Start after this id.")


class MissingDocumentSerializer(serializers.Serializer):
    id = serializers.CharField(source="*")


class CollectionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200, required=False)
    version = serializers.IntegerField(read_only=True)
    size = serializers.IntegerField(read_only=True, help_text="How many ids it has.")
    texts = serializers.IntegerField(read_only=True, help_text="How many of them have their text here.")
    complete = serializers.BooleanField(required=False, help_text="Runs with other ids are rejected.")
    url_pattern = serializers.CharField(
        max_length=500, required=False, allow_blank=True, help_text="Such as https://example.org/page/{id}."
    )


class CollectionChoiceSerializer(serializers.Serializer):
    collection = serializers.IntegerField(min_value=1, allow_null=True, help_text="Null starts afresh.")


class Documents(APIView):
    @extend_schema(
        operation_id="list_documents", parameters=[DocumentQuerySerializer], responses=StoredDocumentsSerializer
    )
    def get(self, request: Request, track: str) -> Response:
        """For organisers: the documents whose text is here, by id."""
        collection = as_organiser(request.user, track).track.collection
        query = asked(request, DocumentQuerySerializer)
        if collection is None or "id" in query:
            found = list(current_documents(collection, [query.get("id", "")]).values())
            return Response(StoredDocumentsSerializer({"count": len(found), "next": None, "results": found}).data)
        found = documents_after(collection, query["after"], DOCUMENTS_ON_A_PAGE + 1)
        page, following = found[:DOCUMENTS_ON_A_PAGE], None
        if len(found) > len(page):
            following = replace_query_param(request.build_absolute_uri(), "after", page[-1].name)
        return Response(StoredDocumentsSerializer({"count": collection.texts, "next": following, "results": page}).data)

    @extend_schema(
        operation_id="import_documents",
        request={"multipart/form-data": NewImportSerializer},
        responses={202: StartedSerializer},
    )
    def post(self, request: Request, track: str) -> Response:
        """Add documents, or a list of their ids, to the track's collection."""
        return started(import_documents(as_organiser(request.user, track), **received(request, NewImportSerializer)))


class MissingDocuments(APIView):
    @extend_schema(operation_id="list_missing_documents", responses=page_schema(MissingDocumentSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The pooled documents that have no text."""
        return page_of(request, pooled_without_text(as_organiser(request.user, track).track), MissingDocumentSerializer)


class TrackCollection(APIView):
    @extend_schema(operation_id="get_collection", responses=CollectionSerializer)
    def get(self, request: Request, track: str) -> Response:
        """The track's collection, if it has one."""
        if collection := as_organiser(request.user, track).track.collection:
            return Response(CollectionSerializer(collection).data)
        raise Hidden

    @extend_schema(operation_id="change_collection", request=CollectionSerializer, responses=CollectionSerializer)
    def patch(self, request: Request, track: str) -> Response:
        """Name the collection, declare it complete or give its URL pattern, for every track that shares it."""
        who = as_organiser(request.user, track)
        collection = change_collection(who, **received(request, CollectionSerializer, partial=True))
        return Response(CollectionSerializer(collection).data)

    @extend_schema(operation_id="use_collection", request=CollectionChoiceSerializer, responses={204: None})
    def put(self, request: Request, track: str) -> Response:
        """Use another of the campaign's collections."""
        use_collection(as_organiser(request.user, track), received(request, CollectionChoiceSerializer)["collection"])
        return Response(status=204)


class Collections(APIView):
    @extend_schema(operation_id="list_collections", responses=page_schema(CollectionSerializer))
    def get(self, request: Request, track: str) -> Response:
        """The collections that you could give this track."""
        return page_of(request, usable_collections(as_organiser(request.user, track)), CollectionSerializer)


urlpatterns = [
    path("tracks/<slug:track>/documents/", Documents.as_view(), name="documents"),
    path("tracks/<slug:track>/documents/missing/", MissingDocuments.as_view(), name="missing_documents"),
    path("tracks/<slug:track>/collection/", TrackCollection.as_view(), name="collection"),
    path("tracks/<slug:track>/collections/", Collections.as_view(), name="collections"),
]
