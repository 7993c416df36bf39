"""Publishing, and the switches beside a publication."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import Several, StartedSerializer, page_of, page_schema, received, started
from campaign.results import citing
from campaign.results.links import SiteLinks
from tracks.access.results import Reading, own_team, readable_publications, reading
from tracks.access.standing import Standing, as_organiser, in_track
from tracks.actions.publications import LONGEST_NOTE, change_publication, make_archive, publish, reveal_team
from tracks.models import Publication
from tracks.queries.editions import edition_for


class ReleaseSerializer(serializers.Serializer):
    audience = serializers.ChoiceField(Publication.Audience.values, required=False)
    anonymous = serializers.BooleanField(required=False, help_text="By default, as in the last publication.")
    release_topics = serializers.BooleanField(required=False)
    release_qrels = serializers.BooleanField(required=False)
    release_runs = serializers.BooleanField(required=False)


class NewPublicationSerializer(ReleaseSerializer):
    qrels = Several(
        child=serializers.CharField(max_length=50),
        required=False,
        help_text="A name or a list of names, where the track has several qrels. The first gives the main table.",
    )
    note = serializers.CharField(max_length=LONGEST_NOTE, required=False, allow_blank=True)


class PublicationSwitchesSerializer(ReleaseSerializer):
    taken_down = serializers.BooleanField(required=False)


class PublicationSerializer(PublicationSwitchesSerializer):
    number = serializers.IntegerField()
    released_at = serializers.DateTimeField(allow_null=True)
    measures = serializers.ListField(child=serializers.CharField())
    note = serializers.CharField(allow_blank=True)
    has_archive = serializers.BooleanField()


class PublishedQrelsSerializer(serializers.Serializer):
    name = serializers.CharField(source="qrels")
    version = serializers.IntegerField()
    topic_count = serializers.IntegerField()
    relevant_from = serializers.IntegerField()
    models = serializers.ListField(child=serializers.CharField(), help_text="Those whose labels are in the qrels.")


class WholePublicationSerializer(PublicationSerializer):
    url = serializers.URLField(help_text="Its permanent address.")
    citation = serializers.CharField()
    bibtex = serializers.CharField()
    changes = serializers.ListField(child=serializers.CharField(), help_text="From the publication before it.")
    qrels = PublishedQrelsSerializer(many=True)
    aliases = serializers.DictField(
        child=serializers.CharField(), help_text="What they stand for: your team's or, for an organiser, all."
    )


class RevealSerializer(serializers.Serializer):
    team = serializers.CharField(required=False, help_text="For an organiser: the alias of a team with no members.")


def _whole(who: Standing, read: Reading) -> Response:
    publication, edition = read.publication, edition_for(read)
    address, own = SiteLinks.of(who.track, read).permanent, own_team(who, publication)
    teams = publication.teams.all() if who.organises else publication.teams.filter(pk=own.pk if own else 0)
    runs = publication.runs.all() if who.organises else publication.runs.filter(team__in=teams)
    whole = {
        **PublicationSerializer(publication).data,
        "url": address,
        "citation": citing.citation(publication, address),
        "bibtex": citing.bibtex(publication, address),
        "changes": citing.changes(edition),
        "qrels": edition.tables.values(),
        "aliases": dict(sorted([*teams.values_list("alias", "name"), *runs.values_list("alias", "name")])),
    }
    return Response(WholePublicationSerializer(whole).data)


class Publications(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_publications", responses=page_schema(PublicationSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Those that you may read, the newest first."""
        return page_of(request, readable_publications(in_track(request.user, track)), PublicationSerializer)

    @extend_schema(operation_id="publish", request=NewPublicationSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Take a snapshot of the results. With no audience it is a draft, which the next snapshot replaces."""
        who = as_organiser(request.user, track)
        # Partial, or a form that leaves out `anonymous` would be read as switching it off.
        return started(publish(who, **received(request, NewPublicationSerializer, partial=True)))


class OnePublication(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="get_publication", responses=WholePublicationSerializer)
    def get(self, request: Request, track: str, number: int) -> Response:
        """Its switches, citation and qrels, and what it changed."""
        who = in_track(request.user, track)
        return _whole(who, reading(who, number))

    @extend_schema(
        operation_id="change_publication", request=PublicationSwitchesSerializer, responses=WholePublicationSerializer
    )
    def patch(self, request: Request, track: str, number: int) -> Response:
        """Change who sees it and what is released with it, or take it down."""
        who = as_organiser(request.user, track)
        switches = received(request, PublicationSwitchesSerializer, partial=True, shown=[WholePublicationSerializer])
        return _whole(who, Reading(change_publication(who, number, **switches)))


class Reveal(APIView):
    @extend_schema(operation_id="reveal_team", request=RevealSerializer, responses={204: None})
    def post(self, request: Request, track: str, number: int) -> Response:
        """Name your team and its runs in the track's anonymous publications. This cannot be undone."""
        reveal_team(in_track(request.user, track), number, received(request, RevealSerializer).get("team", ""))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Archive(APIView):
    @extend_schema(operation_id="make_archive", request=None, responses={202: StartedSerializer})
    def post(self, request: Request, track: str, number: int) -> Response:
        """Make the archive, which readers then download as `files/archive.zip`."""
        return started(make_archive(in_track(request.user, track), number))


_ONE = "tracks/<slug:track>/publications/<int:number>/"
urlpatterns = [
    path("tracks/<slug:track>/publications/", Publications.as_view(), name="publications"),
    path(_ONE, OnePublication.as_view(), name="publication"),
    path(f"{_ONE}reveal/", Reveal.as_view(), name="reveal_team"),
    path(f"{_ONE}archive/", Archive.as_view(), name="make_archive"),
]
