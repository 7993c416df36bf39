from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from campaign.web.organiser.qrels import ranking_page
from campaign.web.pages import follow, organiser_page, refusals_on, sent, show
from tracks.access.quality import visible_model
from tracks.access.standing import Standing
from tracks.actions.model_reports import report_on_model
from tracks.queries.model_reports import latest_report, models_with_reports
from tracks.queries.qrels import current_versions


@organiser_page
def models_page(request: HttpRequest, who: Standing) -> HttpResponse:
    return show(request, who, "quality/models.html", models=models_with_reports(who.track))


@organiser_page
def model_page(request: HttpRequest, who: Standing, assessor_id: int) -> HttpResponse:
    model = visible_model(who, assessor_id)
    form = forms.Form(sent(request))
    versions = [(each.qrels.name, str(each)) for each in current_versions(who.track) if not each.model_names]
    form.fields["qrels"] = forms.ChoiceField(
        label=_("Compare with"),
        choices=[("", _("The people's judgments or, with none, the primary qrels")), *versions],
        required=False,
    )
    if form.is_valid():
        with refusals_on(form):
            return follow(report_on_model(who, model, **form.cleaned_data), request.path)
    report, last = latest_report(model), model.judgments.order_by("pk").last()
    rankings = report.findings["rankings"] if report else []
    shown = next((each for each in rankings if each["measure"] == request.GET.get("measure")), None)
    shown = shown or next(iter(rankings), None)
    return show(
        request,
        who,
        "quality/model.html",
        model=model,
        form=form,
        report=report,
        outdated=report and last and last.created_at > report.created_at,
        shown=shown,
        **ranking_page(request, who.track, shown["runs"] if shown else []),
    )


urlpatterns = [
    path("tracks/<slug:track>/manage/judgments/models/", models_page, name="model_assessors"),
    path("tracks/<slug:track>/manage/judgments/models/<int:assessor_id>/", model_page, name="model_report"),
]
