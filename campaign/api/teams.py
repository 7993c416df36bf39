"""Teams, and their entries in tracks."""

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.accounts import PersonSerializer
from campaign.api.answers import page_of, page_schema, received
from tracks.access.people import visible_entries, visible_entry, visible_team, visible_teams
from tracks.access.standing import in_campaign, in_track
from tracks.actions import entries, teams
from tracks.models import Entry, Team
from tracks.refusals import Hidden


class TeamSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    affiliation = serializers.CharField(max_length=200, required=False, allow_blank=True)
    members = serializers.SerializerMethodField()
    signed_at = serializers.DateTimeField(read_only=True, allow_null=True)

    @extend_schema_field(PersonSerializer(many=True))
    def get_members(self, team: Team) -> object:
        return PersonSerializer([membership.user for membership in team.memberships.all()], many=True).data


class TeamDetailSerializer(TeamSerializer):
    signed_by = serializers.IntegerField(source="signed_by_id", read_only=True, allow_null=True)
    signed_agreement = serializers.CharField(read_only=True, help_text="The text as the team last signed it.")


class SignatureSerializer(serializers.Serializer):
    version = serializers.CharField(required=False, help_text="The campaign's `agreement_version` that you read.")


class RegistrationSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100, required=False, help_text="For a new team, if you are in none yet.")
    affiliation = serializers.CharField(max_length=200, required=False, allow_blank=True)


class EntrySerializer(serializers.Serializer):
    team = TeamSerializer()
    state = serializers.ChoiceField(Entry.State.values)
    extended_deadline = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class EntryChangeSerializer(serializers.Serializer):
    state = serializers.ChoiceField([Entry.State.APPROVED.value, Entry.State.DECLINED.value], required=False)
    extended_deadline = serializers.DateTimeField(required=False, allow_null=True, help_text="Null takes it back.")


class Teams(APIView):
    @extend_schema(operation_id="list_teams", responses=page_schema(TeamSerializer))
    def get(self, request: Request, campaign: str) -> Response:
        """Your own team, and the teams of the tracks that you organise."""
        return page_of(request, visible_teams(in_campaign(request.user, campaign)), TeamSerializer)

    @extend_schema(operation_id="create_team", request=TeamSerializer, responses={201: TeamSerializer})
    def post(self, request: Request, campaign: str) -> Response:
        """Create a team, with yourself as its first member."""
        team = teams.create_team(in_campaign(request.user, campaign), **received(request, TeamSerializer))
        return Response(TeamSerializer(team).data, status.HTTP_201_CREATED)


class OneTeam(APIView):
    @extend_schema(operation_id="get_team", responses=TeamDetailSerializer)
    def get(self, request: Request, team_id: int) -> Response:
        """A team, its members and what it signed."""
        return Response(TeamDetailSerializer(visible_team(request.user, team_id)[1]).data)

    @extend_schema(operation_id="update_team", request=TeamSerializer, responses=TeamDetailSerializer)
    def patch(self, request: Request, team_id: int) -> Response:
        """Change a team's name or affiliation."""
        teams.update_team(
            *visible_team(request.user, team_id),
            **received(request, TeamSerializer, partial=True, shown=[TeamDetailSerializer]),
        )
        return self.get(request, team_id)


class Signature(APIView):
    @extend_schema(operation_id="sign_agreement", request=SignatureSerializer, responses=TeamDetailSerializer)
    def post(self, request: Request, team_id: int) -> Response:
        """Sign the campaign's agreement for your team."""
        team = teams.sign_agreement(*visible_team(request.user, team_id), **received(request, SignatureSerializer))
        return Response(TeamDetailSerializer(team).data)


class Member(APIView):
    @extend_schema(operation_id="remove_member", responses={204: None})
    def delete(self, request: Request, team_id: int, account_id: int) -> Response:
        """Leave the team, or remove a member. The team's unused invitations are cancelled."""
        teams.remove_member(*visible_team(request.user, team_id), account_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Registration(APIView):
    @extend_schema(operation_id="get_registration", responses=EntrySerializer)
    def get(self, request: Request, track: str) -> Response:
        """Where your team stands in the track."""
        if entry := in_track(request.user, track).entry:
            return Response(EntrySerializer(entry).data)
        raise Hidden

    @extend_schema(operation_id="register", request=RegistrationSerializer, responses={201: EntrySerializer})
    def post(self, request: Request, track: str) -> Response:
        """Register your team for the track. A repeat changes nothing."""
        entry = entries.register(in_track(request.user, track), **received(request, RegistrationSerializer))
        return Response(EntrySerializer(entry).data, status.HTTP_201_CREATED)


class Entries(APIView):
    @extend_schema(operation_id="list_entries", responses=page_schema(EntrySerializer))
    def get(self, request: Request, track: str) -> Response:
        """For an organiser: the teams that have registered."""
        return page_of(request, visible_entries(in_track(request.user, track)).order_by("pk"), EntrySerializer)

    @extend_schema(operation_id="admit_team", request=TeamSerializer, responses={201: EntrySerializer})
    def post(self, request: Request, track: str) -> Response:
        """For an organiser: admit a team by its name. A new name makes a team with no members, to invite people to."""
        entry = entries.admit_team(in_track(request.user, track), **received(request, TeamSerializer))
        return Response(EntrySerializer(entry).data, status.HTTP_201_CREATED)


class OneEntry(APIView):
    @extend_schema(operation_id="update_entry", request=EntryChangeSerializer, responses=EntrySerializer)
    def patch(self, request: Request, track: str, team_id: int) -> Response:
        """For an organiser: approve or decline a team, or extend its deadline."""
        who = in_track(request.user, track)
        entry, body = visible_entry(who, team_id), received(request, EntryChangeSerializer, shown=[EntrySerializer])
        with transaction.atomic():
            if "state" in body:
                entry = entries.decide_entry(who, entry, body["state"])
            if "extended_deadline" in body:
                entry = entries.extend_deadline(who, entry, body["extended_deadline"])
        return Response(EntrySerializer(entry).data)


urlpatterns = [
    path("campaigns/<slug:campaign>/teams/", Teams.as_view(), name="teams"),
    path("teams/<int:team_id>/", OneTeam.as_view(), name="team"),
    path("teams/<int:team_id>/signature/", Signature.as_view(), name="signature"),
    path("teams/<int:team_id>/members/<int:account_id>/", Member.as_view(), name="member"),
    path("tracks/<slug:track>/registration/", Registration.as_view(), name="registration"),
    path("tracks/<slug:track>/teams/", Entries.as_view(), name="entries"),
    path("tracks/<slug:track>/teams/<int:team_id>/", OneEntry.as_view(), name="entry"),
]
