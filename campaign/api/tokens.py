"""Getting a token, by signing up or in, and managing one's tokens."""

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import Throttled
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from campaign.api.authentication import caller, limit_rate
from tracks.actions.accounts import sign_up
from tracks.actions.passwords import request_reset
from tracks.actions.tokens import create_token, revoke_token
from tracks.models import User
from tracks.refusals import Refused


class AddressSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254)


class CredentialsSerializer(AddressSerializer):
    password = serializers.CharField(trim_whitespace=False)


class NewAccountSerializer(CredentialsSerializer):
    name = serializers.CharField(max_length=200)


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100, help_text="What the token is for.")
    created_at = serializers.DateTimeField(read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="It is not shown again.")


def new_token(user: User, name: str = "API") -> Response:
    token, secret = create_token(user, name=name)
    return Response({**TokenSerializer(token).data, "token": secret}, status.HTTP_201_CREATED)


class OpenView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]


class SignUp(OpenView):
    @extend_schema(operation_id="sign_up", request=NewAccountSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make an account, which holds no role, and get its first token."""
        body = received(request, NewAccountSerializer)
        limit_rate(request, "signup")
        return new_token(sign_up(**body))


class SignIn(OpenView):
    @extend_schema(operation_id="sign_in", request=CredentialsSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Get a new token for an address and its password."""
        body = received(request, CredentialsSerializer)
        limit_rate(request, "login")
        try:
            user = get_adapter().authenticate(request._request, **body)
        except ValidationError as error:
            raise Throttled(detail=error.messages[0]) from error
        if user is None or not user.is_active:
            raise Refused(_("The address or the password is wrong."))
        return new_token(user)


class ResetRequest(OpenView):
    @extend_schema(operation_id="request_reset", request=AddressSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mail a link for a new password. The answer is the same whether or not the address has an account."""
        email = received(request, AddressSerializer)["email"]
        limit_rate(request, "reset_password", email.lower())
        request_reset(email)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Tokens(APIView):
    @extend_schema(operation_id="list_tokens", responses=page_schema(TokenSerializer))
    def get(self, request: Request) -> Response:
        """Your tokens, without their secrets."""
        return page_of(request, caller(request).tokens.order_by("pk"), TokenSerializer)

    @extend_schema(operation_id="create_token", request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make another token."""
        return new_token(caller(request), **received(request, TokenSerializer))


class OneToken(APIView):
    @extend_schema(operation_id="revoke_token", responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke one of your tokens."""
        revoke_token(caller(request), token_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("account/sign-up/", SignUp.as_view(), name="sign_up"),
    path("account/sign-in/", SignIn.as_view(), name="sign_in"),
    path("account/reset/", ResetRequest.as_view(), name="request_reset"),
    path("account/tokens/", Tokens.as_view(), name="tokens"),
    path("account/tokens/<int:token_id>/", OneToken.as_view(), name="token"),
]
