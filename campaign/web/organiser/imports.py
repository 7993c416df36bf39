"""The page of one import: what was read, and what to do about it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from campaign.web.organiser.import_forms import OptionsForm, RuleForm, UploadForm
from campaign.web.pages import organiser_page, refusals_as_messages, refusals_on, show
from tracks.access.imports import visible_import, visible_imports
from tracks.access.standing import Standing
from tracks.actions.imports import OPTIONS, RULES, confirm_import, discard_import, read_again, start_import

RECENT = 5
# Where each kind's form is, under which its imports' pages lie, so that the right tab is marked.
HOMES = {
    "topics": "manage_topics",
    "documents": "manage_documents",
    "qrels": "import_qrels",
    "judgments": "import_judgments",
}
WHOLE_FILE_FAULTS = {"encoding", "line-too-long", "unknown-format", "unknown-header", "damaged", "too-large"}


def upload_form(
    request: HttpRequest, who: Standing, kind: str, shape: type[UploadForm] = UploadForm
) -> tuple[dict[str, Any], HttpResponse | None]:
    """What imports/upload.html needs, and the way to the preview if a file has just come."""
    sent = request.method == "POST"
    form = shape(kind, request.POST, request.FILES) if sent else shape(kind)
    if form.is_valid():
        with refusals_on(form):
            job = start_import(who, kind, preview=True, **form.cleaned_data)
            return {}, redirect(f"{kind}_import", who.track.slug, job.result["import"])
    recent = visible_imports(who).filter(kind=kind, discarded=False)[:RECENT]
    return {"upload": form, "imports": recent, "import_page": f"{kind}_import"}, None


@organiser_page
def import_qrels(request: HttpRequest, who: Standing) -> HttpResponse:
    context, onward = upload_form(request, who, "qrels")
    return onward or show(request, who, "imports/qrels.html", has_topics=who.track.topics.exists(), **context)


@organiser_page
def import_page(request: HttpRequest, who: Standing, import_id: int) -> HttpResponse:
    record = visible_import(who, import_id)
    assert record.job is not None
    sent = request.POST if request.method == "POST" else None
    form = OptionsForm(record.kind, sent, initial=record.options)
    rules = [
        RuleForm(sent, prefix=which, initial=record.options.get(which))
        for which in RULES
        if which in OPTIONS[record.kind]
    ]
    if all(each.is_valid() for each in [form, *rules]):
        with refusals_on(form):
            read_again(who, record, **form.cleaned_data, **{str(each.prefix): each.rule for each in rules})
            return redirect(request.path)
    errors = [problem for problem in record.job.problems if problem["severity"] == "error"]
    codes = {problem["code"] for problem in errors}
    can_skip = any(problem["lines"] for problem in errors) and not codes & WHOLE_FILE_FAULTS
    return show(
        request,
        who,
        "imports/import.html",
        record=record,
        job=record.job,
        summary=record.summary,
        form=form,
        rules=rules,
        codes=codes,
        can_skip=can_skip and not record.options.get("skip_bad"),
        home=reverse(HOMES[record.kind], args=[who.track.slug]),
    )


@organiser_page
@require_POST
def decide(request: HttpRequest, who: Standing, import_id: int) -> HttpResponse:
    record, choice = visible_import(who, import_id), request.POST.get("do")
    with refusals_as_messages(request):
        if choice == "confirm":
            confirm_import(who, record)
        elif choice == "skip":
            read_again(who, record, skip_bad=True)
        elif choice == "rewrite":
            read_again(who, record, **record.summary.get("suggested", {}))
        elif choice == "discard":
            discard_import(who, record)
            messages.info(request, _("The file was discarded. Nothing has changed."))
            return redirect(HOMES[record.kind], who.track.slug)
    return redirect(f"{record.kind}_import", who.track.slug, record.pk)


urlpatterns = [
    path("tracks/<slug:track>/manage/qrels/import/", import_qrels, name="import_qrels"),
    path("tracks/<slug:track>/manage/imports/<int:import_id>/decide/", decide, name="decide_import"),
    *(
        path(f"tracks/<slug:track>/manage/{kind}/import/<int:import_id>/", import_page, name=f"{kind}_import")
        for kind in HOMES
    ),
]
