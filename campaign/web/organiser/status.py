from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from campaign.web.pages import organiser_page, refusals_as_messages, show
from tracks.access import phases
from tracks.access.standing import Standing
from tracks.actions.tracks import close_now, open_now, reopen
from tracks.queries.status import Status

BUTTONS = {
    "open": (open_now, _("The topics are released, and the track is open for runs.")),
    "close": (close_now, _("The track is closed for runs.")),
    "reopen": (reopen, _("The track takes runs again, as a leaderboard.")),
}


@organiser_page
def status_page(request: HttpRequest, who: Standing) -> HttpResponse:
    if request.method == "POST" and (button := BUTTONS.get(request.POST.get("do", ""))):
        action, done = button
        with refusals_as_messages(request):
            action(who)
            messages.success(request, done)
        return redirect("manage", who.track.slug)
    status = Status(who.track)
    return show(
        request,
        who,
        "organiser/status.html",
        status=status,
        is_open=not phases.why_closed(who.track, None, status.now),
        may_reopen=status.stage == phases.Stage.PUBLISHED,
    )


urlpatterns = [path("tracks/<slug:track>/manage/", status_page, name="manage")]
