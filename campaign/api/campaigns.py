from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.accounts import PersonSerializer
from campaign.api.answers import page_of, page_schema, received
from campaign.api.authentication import caller
from campaign.long_lists import ByIds
from tracks.access.people import visible_organiser, visible_organisers
from tracks.access.standing import in_campaign, visible_campaign_ids
from tracks.actions.campaigns import create_campaign, update_campaign
from tracks.actions.organisers import remove_organiser
from tracks.actions.teams import agreement_version
from tracks.models import Campaign


class CampaignSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200)
    description = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")
    agreement = serializers.CharField(required=False, allow_blank=True, help_text="What teams sign, in Markdown.")
    agreement_version = serializers.SerializerMethodField(help_text="Changes with the agreement's text.")

    def get_agreement_version(self, campaign: Campaign) -> str:
        return agreement_version(campaign)


class CampaignChangeSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=200, required=False)
    description = serializers.CharField(required=False, allow_blank=True)
    agreement = serializers.CharField(required=False, allow_blank=True)
    sign_again = serializers.BooleanField(required=False, help_text="Void every team's signature.")


class OrganiserSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    account = PersonSerializer(source="user")
    track = serializers.SlugField(source="track.slug", allow_null=True, help_text="Null for the whole campaign.")


class Campaigns(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_campaigns", responses=page_schema(CampaignSerializer))
    def get(self, request: Request) -> Response:
        """The campaigns that you may see."""
        return page_of(request, ByIds(Campaign.objects.all(), visible_campaign_ids(request.user)), CampaignSerializer)

    @extend_schema(operation_id="create_campaign", request=CampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a campaign, with yourself as its organiser."""
        campaign = create_campaign(caller(request), **received(request, CampaignSerializer))
        return Response(CampaignSerializer(campaign).data, status.HTTP_201_CREATED)


class OneCampaign(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="get_campaign", responses=CampaignSerializer)
    def get(self, request: Request, campaign: str) -> Response:
        """A campaign and its agreement."""
        return Response(CampaignSerializer(in_campaign(request.user, campaign).campaign).data)

    @extend_schema(operation_id="update_campaign", request=CampaignChangeSerializer, responses=CampaignSerializer)
    def patch(self, request: Request, campaign: str) -> Response:
        """Change a campaign that you organise. Signatures stand unless you send `sign_again`."""
        who = in_campaign(request.user, campaign)
        return Response(
            CampaignSerializer(
                update_campaign(who, **received(request, CampaignChangeSerializer, shown=[CampaignSerializer]))
            ).data
        )


class Organisers(APIView):
    @extend_schema(operation_id="list_organisers", responses=page_schema(OrganiserSerializer))
    def get(self, request: Request, campaign: str) -> Response:
        """Who organises the campaign and each of its tracks."""
        return page_of(request, visible_organisers(in_campaign(request.user, campaign)), OrganiserSerializer)


class OneOrganiser(APIView):
    @extend_schema(operation_id="remove_organiser", responses={204: None})
    def delete(self, request: Request, campaign: str, organiser_id: int) -> Response:
        """Take the role away. A campaign keeps at least one organiser."""
        who = in_campaign(request.user, campaign)
        remove_organiser(who, visible_organiser(who, organiser_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("campaigns/", Campaigns.as_view(), name="campaigns"),
    path("campaigns/<slug:campaign>/", OneCampaign.as_view(), name="campaign"),
    path("campaigns/<slug:campaign>/organisers/", Organisers.as_view(), name="organisers"),
    path("campaigns/<slug:campaign>/organisers/<int:organiser_id>/", OneOrganiser.as_view(), name="organiser"),
]
