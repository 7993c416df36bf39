"""The judging screen. It is drawn once; from then on its script talks to the API."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import ensure_csrf_cookie

from campaign.web.pages import show, track_page
from tracks.access.judging import judging_as
from tracks.access.standing import Standing
from tracks.models import Track

GRADE_KEYS = "0123456789qwertyuiop"
"""The screen's other keys are all on the lower two rows."""


def keyed_grades(track: Track) -> list[dict[str, Any]]:
    """A grade from 0 to 9 is its own key. The others take the keys that are left, letters first."""
    spare = iter([key for key in GRADE_KEYS[10:] + GRADE_KEYS[:10] if key not in map(str, track.grade_values)])
    return [
        {
            **grade,
            "key": str(grade["value"]) if 0 <= grade["value"] <= 9 else next(spare, ""),
            "relevant": grade["value"] >= track.relevant_from,
        }
        for grade in track.grades
    ]


@login_required
@ensure_csrf_cookie
@track_page
def judge(request: HttpRequest, who: Standing) -> HttpResponse:
    judging_as(who)
    return show(request, who, "assessor/judging.html", grades=keyed_grades(who.track))


urlpatterns = [path("tracks/<slug:track>/judge/", judge, name="judge")]
