import polars as pl
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from campaign.web.organiser.pool_forms import HandPickedForm, PoolForm, strata_text
from campaign.web.organiser.quality import TOPICS_SHOWN
from campaign.web.pages import follow, organiser_page, paged, refusals_as_messages, refusals_on, show
from tracks.access.phases import awaits_runs
from tracks.access.standing import Standing
from tracks.actions import pool_previews
from tracks.actions.adaptive import stop_adaptive_judging
from tracks.actions.pools import add_documents, build_pool
from tracks.models import Job, PoolExtension
from tracks.queries.missing_texts import count_pairs_without_text
from tracks.queries.pools import pool_strata, runs_left_out, with_team_names
from tracks.queries.progress import pool_progress, progress_of_pool
from tracks.refusals import Hidden

TABLED_DEPTHS = (1, 5, 10, 20, 30, 50, 100, 200, 500)


@organiser_page
def pool(request: HttpRequest, who: Standing) -> HttpResponse:
    track, wanted = who.track, request.POST.get("do")
    form = PoolForm(track, request.POST if wanted in ("preview", "build") else None)
    by_hand = HandPickedForm(request.POST if wanted == "add" else None)
    if form.is_valid():
        with refusals_on(form):
            if wanted == "build":
                return follow(build_pool(who, **form.plan()), request.path)
            job = pool_previews.preview_pool(who, **form.plan())
            return follow(job, reverse("pool_preview", args=[track.slug, job.pk]))
    if by_hand.is_valid():
        with refusals_on(by_hand):
            added = add_documents(who, **by_hand.cleaned_data).added
            message = ngettext("%(count)s document was added.", "%(count)s documents were added.", added)
            messages.success(request, message % {"count": added})
            return redirect(request.path)
    steps = list(track.pool_extensions.annotate(run_count=Count("runs")).order_by("-pk")[:100])
    depths = [step.settings["depth"] for step in steps if "depth" in step.settings]
    return show(
        request,
        who,
        "organiser/pool.html",
        form=form,
        by_hand=by_hand,
        steps=[(step, _described(step)) for step in steps],
        page=paged(request, progress_of_pool(track), TOPICS_SHOWN),
        totals=pool_progress(track),
        without_text=count_pairs_without_text(track),
        left_out=list(runs_left_out(track).select_related("team")),
        last_depth=depths[0] if depths else track.pool_depth,
        still_open=awaits_runs(track),
        building=track.jobs.filter(kind="build_pool", state__in=[Job.State.QUEUED, Job.State.RUNNING]).first(),
    )


@organiser_page
def preview(request: HttpRequest, who: Standing, job_id: int) -> HttpResponse:
    job = _preview(who, job_id)
    if request.method == "POST":
        with refusals_as_messages(request):
            plan = job.arguments | {"topics": job.result["topics"], "runs": job.result["runs"]}
            return follow(build_pool(who, **plan), reverse("manage_pool", args=[who.track.slug]))
    per_team = max((row["runs_per_team"] for row in job.result["sizes"]), default=0)
    per_team = min(job.arguments["runs_per_team"] or per_team, per_team)
    rows = [
        {**row, "hours": row["size"] * job.result["seconds_per_document"] / 3600}
        for row in job.result["sizes"]
        if row["runs_per_team"] == per_team and row["depth"] in (*TABLED_DEPTHS, job.arguments["depth"])
    ]
    form = PoolForm(who.track, plan=job.arguments)
    return show(request, who, "organiser/pool_preview.html", job=job, found=job.result, rows=rows, form=form)


@organiser_page
def preview_plot(request: HttpRequest, who: Standing, job_id: int) -> HttpResponse:
    from evaluation import plots

    found = _preview(who, job_id).result
    if not found["sizes"]:
        raise Hidden
    figure = plots.pool_preview(
        pl.DataFrame(found["sizes"]), seconds_per_document=found["seconds_per_document"], translate=_
    )
    # The drawing styles its own lines, and needs nothing else.
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(plots.render(figure), "image/svg+xml", headers=policy)


@organiser_page
def step(request: HttpRequest, who: Standing, extension_id: int) -> HttpResponse:
    extension = get_object_or_404(who.track.pool_extensions, pk=extension_id)
    runs = paged(request, extension.runs.select_related("team").order_by("team__name", "priority", "pk"))
    return show(request, who, "organiser/pool_step.html", step=extension, described=_described(extension), page=runs)


@organiser_page
def topic_pool(request: HttpRequest, who: Standing) -> HttpResponse:
    topic = get_object_or_404(who.track.topics, name=request.GET.get("topic", "").replace("\0", " "))
    pairs = pool_strata(who.track, [topic.name]).filter("sampled")
    page = paged(request, range(len(pairs)))
    rows = with_team_names(who.track, pairs[list(page)]).to_dicts() if page else []
    return show(request, who, "organiser/pool_topic.html", topic=topic, page=page, rows=rows)


@require_POST
@organiser_page
def stop_adaptive(request: HttpRequest, who: Standing) -> HttpResponse:
    stop_adaptive_judging(who)
    messages.success(request, _("No more documents will be drawn."))
    return redirect("manage_pool", who.track.slug)


def _preview(who: Standing, job_id: int) -> Job:
    return get_object_or_404(who.track.jobs, pk=job_id, kind=pool_previews.KIND, state=Job.State.DONE)


def _described(extension: PoolExtension) -> list[str]:
    phrases = {
        "depth": _("depth %(value)s"),
        "budget": _("%(value)s for each topic"),
        "horizon": _("from the top %(value)s"),
        "strata": _("strata %(value)s"),
        "runs_per_team": _("runs for each team: %(value)s"),
        "sample": _("topics by lot: %(value)s"),
        "seed": _("seed %(value)s"),
        "topic": _("topic %(value)s"),
    }
    settings = {**extension.settings, "strata": strata_text(extension.settings.get("strata", []))}
    return [phrase % {"value": settings[name]} for name, phrase in phrases.items() if settings.get(name)]


urlpatterns = [
    path("tracks/<slug:track>/manage/pool/", pool, name="manage_pool"),
    path("tracks/<slug:track>/manage/pool/previews/<int:job_id>/", preview, name="pool_preview"),
    path("tracks/<slug:track>/manage/pool/previews/<int:job_id>/plot.svg", preview_plot, name="pool_preview_plot"),
    path("tracks/<slug:track>/manage/pool/steps/<int:extension_id>/", step, name="pool_step"),
    path("tracks/<slug:track>/manage/pool/topic/", topic_pool, name="topic_pool"),
    path("tracks/<slug:track>/manage/pool/stop-adaptive/", stop_adaptive, name="stop_adaptive"),
]
