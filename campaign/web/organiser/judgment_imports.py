from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from campaign.web.pages import organiser_page, paged, refusals_as_messages, refusals_on, show
from tracks.access.imports import visible_import, visible_imports
from tracks.access.standing import Standing
from tracks.actions.imports import confirm_import, discard_import, read_again
from tracks.actions.judgment_imports import import_judgments
from tracks.models import Import
from tracks.refusals import Hidden


class JudgmentFileForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        allow_empty_file=True,
        help_text=_("In any format of qrels, such as lines of “topic 0 document grade”. -1 is “cannot be judged”."),
    )
    assessor = forms.CharField(
        label=_("Assessor's name"),
        max_length=100,
        required=False,
        help_text=_("A new name makes a new assessor. Leave it blank if the file has an assessor column."),
    )
    model = forms.TypedChoiceField(
        label=_("Who gave these grades?"),
        choices=[("people", _("People")), ("model", _("A model"))],
        coerce=lambda answer: answer == "model",
        widget=forms.RadioSelect,
    )
    encoding = forms.CharField(
        label=_("Encoding"), max_length=40, required=False, help_text=_("Only if the file is not UTF-8.")
    )


@organiser_page
def import_page(request: HttpRequest, who: Standing) -> HttpResponse:
    form = JudgmentFileForm(request.POST, request.FILES) if request.method == "POST" else JudgmentFileForm()
    if form.is_valid():
        with refusals_on(form):
            job = import_judgments(who, preview=True, **form.cleaned_data)
            return redirect("judgment_import", who.track.slug, job.result["import"])
    page = paged(request, visible_imports(who).filter(kind=Import.Kind.JUDGMENTS), 20)
    return show(request, who, "quality/import.html", form=form, page=page)


@organiser_page
def preview_page(request: HttpRequest, who: Standing, import_id: int) -> HttpResponse:
    record = visible_import(who, import_id)
    if record.kind != Import.Kind.JUDGMENTS:
        raise Hidden
    if request.method != "POST":
        return show(request, who, "quality/import_preview.html", record=record, job=record.job)
    with refusals_as_messages(request):
        match request.POST.get("action"):
            case "confirm":
                confirm_import(who, record)
            case "skip_bad" | "keep_ids" as option:
                read_again(who, record, **{option: True})
            case "respell":
                read_again(who, record, **record.summary.get("suggested", {}))
            case "discard":
                discard_import(who, record)
                return redirect("import_judgments", who.track.slug)
    return redirect(request.path)


urlpatterns = [
    path("tracks/<slug:track>/manage/judgments/import/", import_page, name="import_judgments"),
    path("tracks/<slug:track>/manage/judgments/import/<int:import_id>/", preview_page, name="judgment_import"),
]
