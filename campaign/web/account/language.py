"""The reader's language: the account's, then the browser's cookie, then what the browser asks for."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from campaign.web.middleware import Respond
from campaign.web.pages import next_page
from tracks.actions.accounts import update_account
from tracks.models import User

A_YEAR = 365 * 24 * 3600


def accounts_language(respond: Respond) -> Respond:
    """The API follows Accept-Language alone."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith("/api/v1/") and isinstance(request.user, User) and request.user.language:
            translation.activate(request.user.language)
        return respond(request)

    return middleware


@csrf_exempt
@require_POST
def set_language(request: HttpRequest) -> HttpResponse:
    """A visitor's switch only sets a cookie. It takes no CSRF token, which would keep public pages out of caches."""
    return csrf_protect(_switch)(request) if request.user.is_authenticated else _switch(request)


def _switch(request: HttpRequest) -> HttpResponse:
    response, language = redirect(next_page(request)), request.POST.get("language", "")
    if language in dict(settings.LANGUAGES):
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, max_age=A_YEAR, samesite="Lax")
        if isinstance(request.user, User):
            update_account(request.user, language=language)
    return response


urlpatterns = [path("language/", set_language, name="set_language")]
