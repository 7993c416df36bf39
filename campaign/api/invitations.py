"""Making, cancelling and using single-use links. A link travels in a body, never in an address that would be logged."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.accounts import NewLinkSerializer, new_link
from campaign.api.answers import page_of, page_schema, received
from campaign.api.authentication import caller, limit_rate
from campaign.api.tokens import NewAccountSerializer, NewTokenSerializer, OpenView, new_token
from tracks.access.people import OpenedLink, open_link, visible_invitations, visible_team
from tracks.access.standing import in_campaign
from tracks.actions import invitations
from tracks.actions.accounts import verify_email
from tracks.actions.passwords import reset_password
from tracks.models import Invitation


class InviteSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254, required=False, help_text="The link is mailed too, if the site can.")


class InviteOrganiserSerializer(InviteSerializer):
    track = serializers.SlugField(required=False, help_text="Leave it out for the whole campaign.")


class RoleSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField(Invitation.Purpose.values)
    campaign = serializers.SlugField(source="campaign.slug", allow_null=True)
    track = serializers.SlugField(source="track.slug", allow_null=True)
    team = serializers.IntegerField(source="team_id", allow_null=True)
    assessor = serializers.IntegerField(source="assessor_id", allow_null=True)


class InvitationSerializer(RoleSerializer):
    id = serializers.IntegerField()
    email = serializers.CharField(allow_blank=True)
    expires_at = serializers.DateTimeField()


class LinkSerializer(serializers.Serializer):
    link = serializers.CharField(max_length=2000, help_text="The whole link, or the secret at its end.")


class NewcomerSerializer(LinkSerializer, NewAccountSerializer):
    pass


class ResetSerializer(LinkSerializer):
    password = serializers.CharField(trim_whitespace=False)


def _opened(link: str) -> OpenedLink:
    return open_link(link.rstrip("/").rpartition("/")[2])


class Invitations(APIView):
    @extend_schema(operation_id="list_invitations", responses=page_schema(InvitationSerializer))
    def get(self, request: Request) -> Response:
        """The unused invitations that you may cancel."""
        return page_of(request, visible_invitations(request.user), InvitationSerializer)


class OneInvitation(APIView):
    @extend_schema(operation_id="cancel_invitation", responses={204: None})
    def delete(self, request: Request, invitation_id: int) -> Response:
        """Cancel an unused invitation."""
        invitations.cancel_invitation(caller(request), invitation_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class SiteInvitations(APIView):
    @extend_schema(
        operation_id="invite_to_create_campaigns", request=InviteSerializer, responses={201: NewLinkSerializer}
    )
    def post(self, request: Request) -> Response:
        """For the operator: invite somebody to create campaigns."""
        return new_link(invitations.invite_to_create_campaigns(caller(request), **received(request, InviteSerializer)))


class OrganiserInvitations(APIView):
    @extend_schema(
        operation_id="invite_organiser", request=InviteOrganiserSerializer, responses={201: NewLinkSerializer}
    )
    def post(self, request: Request, campaign: str) -> Response:
        """Invite somebody to organise the campaign, or one of its tracks."""
        who = in_campaign(request.user, campaign)
        return new_link(invitations.invite_organiser(who, **received(request, InviteOrganiserSerializer)))


class TeamInvitations(APIView):
    @extend_schema(operation_id="invite_to_team", request=InviteSerializer, responses={201: NewLinkSerializer})
    def post(self, request: Request, team_id: int) -> Response:
        """Invite one person to the team."""
        who, team = visible_team(request.user, team_id)
        return new_link(invitations.invite_to_team(who, team, **received(request, InviteSerializer)))


class Accept(APIView):
    @extend_schema(operation_id="accept_link", request=LinkSerializer, responses=RoleSerializer)
    def post(self, request: Request) -> Response:
        """Accept an invitation, or confirm your address. A link that is spent or has expired is a 404."""
        link = _opened(received(request, LinkSerializer)["link"])
        verifies = link.invitation.purpose == Invitation.Purpose.VERIFY
        (verify_email if verifies else invitations.accept_invitation)(link, caller(request))
        return Response(RoleSerializer(link.invitation).data)


class AcceptAsNewcomer(OpenView):
    @extend_schema(operation_id="sign_up_by_link", request=NewcomerSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make an account, accept an invitation with it, and get its first token."""
        body = received(request, NewcomerSerializer)
        link = _opened(body.pop("link"))
        limit_rate(request, "signup")
        return new_token(invitations.accept_as_newcomer(link, **body))


class Reset(OpenView):
    @extend_schema(operation_id="reset_password", request=ResetSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Set a new password with a reset link. The account's sessions and tokens all end."""
        body = received(request, ResetSerializer)
        reset_password(_opened(body["link"]), body["password"])
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("invitations/", Invitations.as_view(), name="invitations"),
    path("invitations/<int:invitation_id>/", OneInvitation.as_view(), name="invitation"),
    path("site/invitations/", SiteInvitations.as_view(), name="site_invitations"),
    path("campaigns/<slug:campaign>/invitations/", OrganiserInvitations.as_view(), name="organiser_invitations"),
    path("teams/<int:team_id>/invitations/", TeamInvitations.as_view(), name="team_invitations"),
    path("links/accept/", Accept.as_view(), name="accept_link"),
    path("links/sign-up/", AcceptAsNewcomer.as_view(), name="sign_up_by_link"),
    path("links/reset/", Reset.as_view(), name="reset_password"),
]
