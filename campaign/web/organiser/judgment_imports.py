from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from campaign.web.organiser.import_forms import UploadForm
from campaign.web.organiser.imports import upload_form
from campaign.web.pages import organiser_page, show
from tracks.access.standing import Standing


class JudgmentsUploadForm(UploadForm):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fields["assessor"] = forms.CharField(
            label=_("Assessor's name"),
            max_length=100,
            required=False,
            help_text=_("A new name makes a new assessor. Leave it blank if the file has an assessor column."),
        )
        # No answer is ticked beforehand, because a model's labels that passed for people's would go into the qrels.
        self.fields["model"] = forms.TypedChoiceField(
            label=_("Who gave these grades?"),
            choices=[("people", _("People")), ("model", _("A model"))],
            coerce=lambda answer: answer == "model",
            widget=forms.RadioSelect,
        )


@organiser_page
def import_page(request: HttpRequest, who: Standing) -> HttpResponse:
    context, onward = upload_form(request, who, "judgments", JudgmentsUploadForm)
    return onward or show(request, who, "quality/import.html", **context)


urlpatterns = [path("tracks/<slug:track>/manage/judgments/import/", import_page, name="import_judgments")]
