"""One submitted run, for its team and the organisers: its verdict, its receipt, and what can be done to it."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django_htmx.http import retarget

from campaign.web.pages import next_page, refusals_as_messages, refusals_on, show
from campaign.web.run_forms import RunDetailsForm, type_label
from campaign.web.uploads import verdict, verdict_context
from tracks.access.runs import is_official, may_send_runs, visible_run
from tracks.access.standing import Standing
from tracks.actions.run_changes import change_run, move_run, restore_run, withdraw_run
from tracks.models import Run
from tracks.queries.arrivals import share_checked

NO_NEWS = 204
BUTTONS: dict[str, Callable[[Standing, Run], Run]] = {
    "withdraw": withdraw_run,
    "restore": restore_run,
    "up": partial(move_run, places=-1),
    "down": partial(move_run, places=1),
}


def _how_far(run: Run) -> HttpResponse:
    """Only the bar is replaced, or a screen reader would read the whole receipt out again."""
    if share := share_checked(run):
        return retarget(HttpResponse(render_to_string("runs/checking.html", {"share": share})), "#checking")
    return HttpResponse(status=NO_NEWS)


@login_required
def submitted_run(request: HttpRequest, run_id: int) -> HttpResponse:
    who, run = visible_run(request.user, run_id)
    if request.method == "POST" and (button := BUTTONS.get(request.POST.get("do", ""))):
        with refusals_as_messages(request):
            button(who, run)
        return redirect(next_page(request, otherwise=request.path))
    context = verdict_context(who, run)
    if shown := request.GET.get("shown"):
        return _how_far(run) if context["awaited"] and shown == run.state else verdict(request, who, run)

    form = RunDetailsForm(request, who, run, organising=who.organises)
    if form.is_valid():
        with refusals_on(form):
            change_run(who, run, **form.details())
            messages.success(request, _("The run's details are saved."))
            return redirect("submitted_run", run.pk)
    questions = {question["key"]: question["text"] for question in who.track.questions}
    return show(
        request,
        who,
        "runs/receipt.html",
        **context,
        form=form,
        type=type_label(run.type),
        answers=[(questions.get(key, key), answer) for key, answer in run.answers.items()],
        may_change=who.organises or (may_send_runs(who) and not is_official(who.track, run)),
        all_runs=reverse("manage_runs" if who.organises else "team_runs", args=[who.track.slug]),
    )


urlpatterns = [path("runs/<int:run_id>/", submitted_run, name="submitted_run")]
