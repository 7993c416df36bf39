"""What the team's and the organiser's pages of runs share: taking an upload, and listing the runs."""

from typing import Any

from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaign.arrival import arrived_at
from campaign.web.pages import paged, refusals_on, show
from campaign.web.run_forms import UploadForm, type_label
from tracks.access.runs import is_official, may_send_runs, visible_runs
from tracks.access.standing import Standing
from tracks.actions.runs import submit_run
from tracks.models import Run
from tracks.models.runs import STANDING_STATES
from tracks.queries.arrivals import scores_on_arrival
from tracks.refusals import Hidden


def runs_page(
    request: HttpRequest, who: Standing, template: str, runs: QuerySet[Run], *, organising: bool, **context: Any
) -> HttpResponse:
    """With scripts, an upload is answered by its verdict alone, and a refusal leaves the chosen file in the form."""
    replaces = _to_replace(request, who)
    form, in_place = UploadForm(request, who, replaces, organising=organising), "HX-Request" in request.headers
    if form.is_valid():
        details = form.details()
        if organising and not replaces and not details["team"]:
            details["baseline"] = True
        elif organising and replaces:
            details["team"] = replaces.team.name
        with refusals_on(form):
            details["received_at"] = arrived_at(request)
            run = submit_run(who, details.pop("file"), replaces=replaces.pk if replaces else None, **details)
            return verdict(request, who, run) if in_place else redirect("submitted_run", run.pk)
    if in_place and form.is_bound:
        return show(request, who, "runs/refusal.html", form=form)

    gone = Case(When(state__in=STANDING_STATES, then=0), default=1)
    page = paged(request, runs.order_by(gone, "team__name", "task", "priority", "pk"))
    scores, may_change = scores_on_arrival(who, page), organising or may_send_runs(who)
    rows = [
        {
            "run": run,
            "type": type_label(run.type),
            "score": (scores.get(run.pk) or {}).get(who.track.measures[0]),
            "may_change": may_change and (organising or not is_official(who.track, run)),
        }
        for run in page
    ]
    return show(
        request,
        who,
        template,
        form=form,
        replaces=replaces,
        page=page,
        rows=rows,
        scored=bool(scores),
        several_tasks=who.track.tasks.count() > 1,
        organising=organising,
        **context,
    )


def verdict(request: HttpRequest, who: Standing, run: Run) -> HttpResponse:
    context = verdict_context(who, run)
    response = show(request, who, "runs/verdict.html", **context)
    response["HX-Trigger"] = "run-changed"
    return response


def verdict_context(who: Standing, run: Run) -> dict[str, Any]:
    scores = scores_on_arrival(who, [run])
    awaited = run.state == Run.State.CHECKING or (run.pk in scores and not scores[run.pk])
    return {"run": run, "scores": scores.get(run.pk), "awaited": awaited}


def _to_replace(request: HttpRequest, who: Standing) -> Run | None:
    if not (asked := request.GET.get("replaces")):
        return None
    if asked.isdecimal() and len(asked) < 18 and (run := visible_runs(who).filter(pk=int(asked)).first()):
        return run
    raise Hidden
