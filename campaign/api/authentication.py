from allauth.core import ratelimit
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, Throttled
from rest_framework.request import Request

from tracks import keys
from tracks.models import Token, User
from tracks.queries.tokens import live_token


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = live_token.first(keys.digest(key))
        if token is None:
            raise AuthenticationFailed(_("This token is wrong or was revoked. Make a new one on your account page."))
        return token.user, token


def caller(request: Request) -> User:
    """The user of a route that takes no anonymous requests."""
    assert isinstance(request.user, User)
    return request.user


def limit_rate(request: Request, action: str, key: str | None = None) -> None:
    """Count an attempt against one of allauth's limits, which the pages share."""
    if not ratelimit.consume(request._request, action=action, key=key):
        raise Throttled(detail=_("Too many attempts. Wait a few minutes, then try again."))
