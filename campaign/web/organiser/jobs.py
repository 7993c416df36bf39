from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from tracks.access.jobs import visible_job
from tracks.access.standing import Standing
from tracks.jobs.queue import HANDLERS
from tracks.models import Job


@login_required
def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = visible_job(request.user, job_id)
    context = {"job": job, "label": HANDLERS[job.kind].label}
    if request.headers.get("HX-Request"):
        return render(request, "jobs/progress.html", context) if job.is_open else HttpResponseClientRefresh()
    then = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(then, allowed_hosts=None):
        then = reverse("track", args=[job.track.slug]) if job.track else reverse("home")
    elif job.state == Job.State.DONE and not job.problems:
        return redirect(then if then.startswith("/") else "home")
    who = job.track and Standing(request.user, job.track.campaign, job.track)
    return render(request, "jobs/job.html", {**context, "then": then, "who": who, "track": job.track})


urlpatterns = [path("jobs/<int:job_id>/", job_page, name="job")]
