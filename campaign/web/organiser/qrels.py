"""The track's qrels: their versions, what each holds, and how two differ."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.frame_rows import FrameRows
from campaign.qrels_files import qrels_download
from campaign.web.pages import ROWS_ON_A_PAGE, follow, organiser_page, paged, refusals_as_messages, show
from tracks.access.quality import visible_version
from tracks.access.standing import Standing
from tracks.actions.qrels import make_primary, retire_qrels, use_version
from tracks.actions.scores import rescore
from tracks.models import Run, Track
from tracks.models.jobs import OPEN_STATES
from tracks.queries.qrels import all_versions, current_versions
from tracks.queries.qrels_versions import (
    best_first,
    changed_grades,
    compare_versions,
    count_unscored,
    counts_by_topic,
    ranking_rows,
)

TOPICS_COMPARED = 30


class CompareForm(forms.Form):
    def __init__(self, track: Track, data: dict | None = None) -> None:
        super().__init__(data)
        versions = all_versions(track)
        for (side, label), version in zip((("after", _("Compare")), ("before", _("with"))), versions[:2], strict=False):
            self.fields[side] = forms.ModelChoiceField(versions, label=label, initial=version, empty_label=None)


@organiser_page
def qrels_page(request: HttpRequest, who: Standing) -> HttpResponse:
    track = who.track
    runs = track.runs.filter(state=Run.State.ACCEPTED).count()
    scored = {version.pk: runs - count_unscored(track, version) for version in current_versions(track)}
    page = paged(request, all_versions(track))
    working = track.jobs.filter(state__in=OPEN_STATES, kind__in=["freeze_qrels", "score_missing", "score_runs"])
    return show(
        request,
        who,
        "quality/qrels.html",
        page=page,
        versions=[(version, scored.get(version.pk)) for version in page],
        missing=runs * len(scored) - sum(scored.values()),
        runs=runs,
        job=working.order_by("pk").first(),
        compare=CompareForm(track),
    )


@require_POST
@organiser_page
def rescore_runs(request: HttpRequest, who: Standing) -> HttpResponse:
    return follow(rescore(who), reverse("manage_qrels", args=[who.track.slug]))


@organiser_page
def version_page(request: HttpRequest, who: Standing, name: str, number: int) -> HttpResponse:
    version = visible_version(who, name, number)
    if request.method == "POST":
        with refusals_as_messages(request):
            match request.POST.get("action"):
                case "primary":
                    make_primary(who, version.qrels)
                case "use":
                    use_version(who, version)
                case "retire":
                    retire_qrels(who, version.qrels)
        return redirect(request.path)
    counts = counts_by_topic(who.track, version)
    page = paged(request, FrameRows(counts))
    names = dict(who.track.assessors.values_list("pk", "name"))
    return show(
        request,
        who,
        "quality/version.html",
        version=version,
        previous=version.qrels.versions.filter(number=number - 1).first(),
        assessors=[{**each, "name": names[each["id"]]} for each in version.origin.get("assessors", [])],
        threshold=who.track.relevant_from if version.relevant_from is None else version.relevant_from,
        page=page,
        rows=[
            {**row, "grades": [row[str(grade["value"])] for grade in version.grades]}
            for row in [*page, counts.sum().row(0, named=True) | {"topic": ""}]
        ],
    )


@organiser_page
def version_download(request: HttpRequest, who: Standing, name: str, number: int) -> HttpResponseBase:
    return qrels_download(who.track, visible_version(who, name, number))


def ranking_page(request: HttpRequest, track: Track, by_run: list[dict]) -> dict[str, Any]:
    """The context of quality/ranking.html. It has a page number of its own, beside any other table's."""
    page = Paginator(best_first(by_run), ROWS_ON_A_PAGE).get_page(request.GET.get("runs"))
    return {"runs": ranking_rows(track, list(page)), "runs_page": page}


@organiser_page
def compare_page(request: HttpRequest, who: Standing) -> HttpResponse:
    form = CompareForm(who.track, request.GET or None)
    if len(form.fields) < 2:
        return redirect("manage_qrels", who.track.slug)
    if not form.is_valid():
        return show(request, who, "quality/compare.html", compare=form)
    found = compare_versions(who.track, **form.cleaned_data)
    by_topic = found.changes.by_topic
    changed = by_topic.with_columns(changes=by_topic["added"] + by_topic["removed"] + by_topic["regraded"])
    changed = changed.filter(changed["changes"] > 0).sort("changes", descending=True, maintain_order=True)
    return show(
        request,
        who,
        "quality/compare.html",
        compare=form,
        found=found,
        topics=changed.head(TOPICS_COMPARED).to_dicts(),
        **ranking_page(request, who.track, found.ranking.by_run.to_dicts() if found.ranking else []),
        page=paged(request, FrameRows(changed_grades(**form.cleaned_data)), 50),
        **form.cleaned_data,
    )


VERSION = "tracks/<slug:track>/manage/qrels/versions/<slug:name>/<int:number>/"
urlpatterns = [
    path("tracks/<slug:track>/manage/qrels/", qrels_page, name="manage_qrels"),
    path("tracks/<slug:track>/manage/qrels/rescore/", rescore_runs, name="rescore"),
    path("tracks/<slug:track>/manage/qrels/compare/", compare_page, name="compare_qrels"),
    path(VERSION, version_page, name="qrels_version"),
    path(f"{VERSION}download/", version_download, name="qrels_version_download"),
]
