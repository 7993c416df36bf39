from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from tracks.access.standing import visible_campaigns
from tracks.actions.campaigns import create_campaign
from tracks.models import User


class CampaignSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200)
    description = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")
    agreement = serializers.CharField(required=False, allow_blank=True, help_text="What teams sign, in Markdown.")


class Campaigns(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(operation_id="list_campaigns", responses=page_schema(CampaignSerializer))
    def get(self, request: Request) -> Response:
        """The campaigns that you may see."""
        return page_of(request, visible_campaigns(request.user).order_by("pk"), CampaignSerializer)

    @extend_schema(operation_id="create_campaign", request=CampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a campaign, with yourself as its organiser."""
        assert isinstance(request.user, User)
        campaign = create_campaign(request.user, **received(request, CampaignSerializer))
        return Response(CampaignSerializer(campaign).data, status.HTTP_201_CREATED)


urlpatterns = [path("campaigns/", Campaigns.as_view(), name="campaigns")]
