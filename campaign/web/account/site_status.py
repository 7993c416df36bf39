from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from campaign.production.status import site_status
from campaign.web.organiser.jobs import labelled_page
from tracks.access.jobs import jobs_awaiting_retry, site_jobs
from tracks.models import Job


@login_required
def status_page(request: HttpRequest) -> HttpResponse:
    running = site_jobs(request.user).filter(state=Job.State.RUNNING, lease_until__isnull=False)
    page = labelled_page(request, (running | jobs_awaiting_retry(request.user)).select_related("track"))
    return render(request, "jobs/site_status.html", {"status": site_status(request.user), "page": page})


urlpatterns = [path("site/status/", status_page, name="site_status")]
