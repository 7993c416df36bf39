from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from campaign.web.pages import next_page, organiser_page, paged, refusals_as_messages, show
from tracks.access.jobs import track_jobs, visible_job
from tracks.access.standing import Standing
from tracks.actions.retries import retry_job
from tracks.jobs.queue import label
from tracks.models import Job, Run
from tracks.models.jobs import OPEN_STATES


@login_required
def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = visible_job(request.user, job_id)
    context = {"job": job, "label": label(job.kind)}
    if request.headers.get("HX-Request"):
        return render(request, "jobs/progress.html", context) if job.is_open else HttpResponseClientRefresh()
    if not (then := next_page(request, otherwise="")):
        then = reverse("track", args=[job.track.slug]) if job.track else reverse("home")
    elif job.state == Job.State.DONE and not job.problems:
        return redirect(then)
    who = job.track and Standing(request.user, job.track.campaign, job.track)
    return render(request, "jobs/job.html", {**context, "then": then, "who": who, "track": job.track})


@login_required
@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        retry_job(request.user, job_id)
        messages.success(request, _("The job is back in the queue."))
    return redirect(next_page(request))


@organiser_page
def jobs_page(request: HttpRequest, who: Standing) -> HttpResponse:
    jobs = track_jobs(who).filter(parent=None)
    views = {"open": Q(state__in=OPEN_STATES), "failed": Q(state=Job.State.FAILED)}
    counts = jobs.aggregate(**{name: Count("id", filter=chosen) for name, chosen in views.items()})
    shown = request.GET.get("show", "")
    page = labelled_page(request, jobs.filter(views.get(shown, Q())).select_related("user").defer("result"))
    runs = Run.objects.filter(track=who.track).select_related("team").only("name", "team__name")
    named = runs.in_bulk([job.arguments["run_id"] for job in page if "run_id" in job.arguments])
    for job in page:
        job.run = named.get(job.arguments.get("run_id"))
    return show(request, who, "jobs/track_jobs.html", page=page, counts=counts, shown=shown if shown in views else "")


def labelled_page(request: HttpRequest, jobs: QuerySet[Job]) -> Page:
    page = paged(request, jobs.order_by("-pk"))
    for job in page:
        job.label = label(job.kind)
    return page


urlpatterns = [
    path("jobs/<int:job_id>/", job_page, name="job"),
    path("jobs/<int:job_id>/retry/", retry, name="retry_job"),
    path("tracks/<slug:track>/manage/jobs/", jobs_page, name="manage_jobs"),
]
