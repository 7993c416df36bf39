"""One's own account, and the operator's view of everyone's."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from campaign.api.authentication import caller, limit_rate
from campaign.links import link_address
from tracks.access.people import visible_account, visible_accounts
from tracks.actions import accounts, erasure, passwords

DONE = status.HTTP_204_NO_CONTENT


class PersonSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    email = serializers.EmailField()


class AccountSerializer(PersonSerializer):
    language = serializers.CharField(allow_blank=True)
    verified = serializers.BooleanField()
    may_organise = serializers.BooleanField(help_text="May create campaigns.")
    is_operator = serializers.BooleanField()


class ProfileSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    language = serializers.CharField(max_length=10, required=False, allow_blank=True, help_text="`en` or `ru`.")


class GuardedSerializer(serializers.Serializer):
    current_password = serializers.CharField(required=False, trim_whitespace=False, help_text="If the account has one.")


class NewPasswordSerializer(GuardedSerializer):
    password = serializers.CharField(trim_whitespace=False)


class NewAddressSerializer(GuardedSerializer):
    email = serializers.EmailField(max_length=254)


class NewLinkSerializer(serializers.Serializer):
    link = serializers.URLField(help_text="It works once, and is not shown again.")


def new_link(secret: str) -> Response:
    return Response({"link": link_address(secret)}, status.HTTP_201_CREATED)


class OwnAccount(APIView):
    @extend_schema(operation_id="get_own_account", responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is."""
        return Response(AccountSerializer(request.user).data)

    @extend_schema(operation_id="update_own_account", request=ProfileSerializer, responses=AccountSerializer)
    def patch(self, request: Request) -> Response:
        """Change your name, or the language of your pages and mail."""
        accounts.update_account(caller(request), **received(request, ProfileSerializer, shown=[AccountSerializer]))
        return self.get(request)


class OwnPassword(APIView):
    @extend_schema(operation_id="change_password", request=NewPasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password. Your sessions end, and your tokens stay."""
        limit_rate(request, "change_password")
        passwords.change_password(caller(request), **received(request, NewPasswordSerializer))
        return Response(status=DONE)


class OwnAddress(APIView):
    @extend_schema(operation_id="change_email", request=NewAddressSerializer, responses=AccountSerializer)
    def post(self, request: Request) -> Response:
        """Change your address. The new one is unverified."""
        limit_rate(request, "change_password")
        accounts.change_email(caller(request), **received(request, NewAddressSerializer))
        return Response(AccountSerializer(request.user).data)


class Verification(APIView):
    @extend_schema(operation_id="resend_verification", request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mail a link that confirms your address."""
        limit_rate(request, "confirm_email", caller(request).email)
        accounts.resend_verification(caller(request))
        return Response(status=DONE)


class Erasure(APIView):
    @extend_schema(operation_id="erase_own_account", request=GuardedSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erase your account for good. Runs and judgments stay, and no longer name you."""
        limit_rate(request, "change_password")
        erasure.erase_own_account(caller(request), **received(request, GuardedSerializer))
        return Response(status=DONE)


class Accounts(APIView):
    @extend_schema(
        operation_id="list_accounts", parameters=[OpenApiParameter("search")], responses=page_schema(AccountSerializer)
    )
    def get(self, request: Request) -> Response:
        """For the operator: the site's accounts."""
        found = visible_accounts(request.user, request.query_params.get("search", ""))
        return page_of(request, found, AccountSerializer)


class OneAccount(APIView):
    @extend_schema(operation_id="erase_account", responses={204: None})
    def delete(self, request: Request, account_id: int) -> Response:
        """For the operator: erase an account for good."""
        erasure.erase_account(caller(request), visible_account(request.user, account_id))
        return Response(status=DONE)


class ResetLink(APIView):
    @extend_schema(operation_id="issue_reset_link", request=None, responses={201: NewLinkSerializer})
    def post(self, request: Request, account_id: int) -> Response:
        """For the operator: a link that sets a new password for the account."""
        return new_link(passwords.issue_reset_link(caller(request), visible_account(request.user, account_id)))


class CampaignRight(APIView):
    @extend_schema(operation_id="stop_creating_campaigns", responses={204: None})
    def delete(self, request: Request, account_id: int) -> Response:
        """For the operator: stop an account creating campaigns. It keeps those that it has."""
        accounts.stop_creating_campaigns(caller(request), visible_account(request.user, account_id))
        return Response(status=DONE)


urlpatterns = [
    path("account/", OwnAccount.as_view(), name="account"),
    path("account/password/", OwnPassword.as_view(), name="password"),
    path("account/email/", OwnAddress.as_view(), name="email"),
    path("account/verification/", Verification.as_view(), name="verification"),
    path("account/erasure/", Erasure.as_view(), name="erasure"),
    path("site/accounts/", Accounts.as_view(), name="accounts"),
    path("site/accounts/<int:account_id>/", OneAccount.as_view(), name="site_account"),
    path("site/accounts/<int:account_id>/reset-link/", ResetLink.as_view(), name="reset_link"),
    path("site/accounts/<int:account_id>/may-organise/", CampaignRight.as_view(), name="may_organise"),
]
