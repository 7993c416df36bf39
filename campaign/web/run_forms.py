"""The run form, which teams and organisers share. The track decides which fields it has."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from tracks.access.standing import Standing
from tracks.models import Run

# A track stores its types of run as typed. The two that it starts with are known to the translators.
USUAL_TYPES = (gettext_noop("automatic"), gettext_noop("manual"))
ANSWER = "answers."


def type_label(name: str) -> str:
    return gettext(name) if name in USUAL_TYPES else name


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        return [super(FilesField, self).clean(file, initial) for file in data or [None]]


class RunDetailsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    type = forms.ChoiceField(label=_("Type"), required=False)
    description = forms.CharField(
        label=_("Description"),
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("How the run was made. It is published with the results."),
    )
    baseline = forms.BooleanField(label=_("This is an organisers' baseline"), required=False)
    late = forms.BooleanField(label=_("Show it apart as late"), required=False)

    def __init__(self, request: HttpRequest, who: Standing, run: Run | None, *, organising: bool) -> None:
        initial = {name: getattr(run, name) for name in RunDetailsForm.base_fields} if run else {}
        sent = request.method == "POST"
        super().__init__(request.POST if sent else None, request.FILES if sent else None, initial=initial)
        types = dict.fromkeys([*who.track.run_types, *([run.type] if run and run.type else [])])
        self.offer("type", [(name, type_label(name)) for name in types])
        for question in who.track.questions:
            options = {"label": question["text"], "required": question["required"] and not organising}
            options["initial"] = run.answers.get(question["key"]) if run else None
            self.fields[ANSWER + question["key"]] = (
                forms.ChoiceField(choices=[(choice, choice) for choice in ["", *question["choices"]]], **options)
                if question["choices"]
                else forms.CharField(**options)
            )
        if not organising:
            del self.fields["baseline"], self.fields["late"]

    def offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
        if len(choices) < 2:
            del self.fields[name]

    def details(self) -> dict[str, Any]:
        typed = self.cleaned_data.items()
        answers = {name.removeprefix(ANSWER): text for name, text in typed if name.startswith(ANSWER)}
        return {**{name: value for name, value in typed if not name.startswith(ANSWER)}, "answers": answers}


class UploadForm(RunDetailsForm):
    file = FilesField(
        label=_("Run file"),
        allow_empty_file=True,
        help_text=_("Choose a file or drop it here: plain or compressed. Several files make one run."),
    )
    team = forms.CharField(
        label=_("Team"),
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "teams"}),
        help_text=_("It is made if it is new. Leave it empty for a baseline of your own."),
    )
    task = forms.ChoiceField(label=_("Task"), required=False)
    priority = forms.IntegerField(
        label=_("Judging priority"),
        min_value=1,
        required=False,
        help_text=_("1 is judged first. Leave it empty to put this run after the team's others."),
    )
    encoding = forms.CharField(
        label=_("Encoding"), max_length=40, required=False, help_text=_("If it is not UTF-8: windows-1251, say.")
    )
    field_order = ["file", "name", "team", "task"]
    tucked_away = ("priority", "encoding")

    def __init__(self, request: HttpRequest, who: Standing, replaces: Run | None, *, organising: bool) -> None:
        super().__init__(request, who, replaces, organising=organising)
        self.offer("task", [] if replaces else [(task.slug, task.title) for task in who.track.tasks.all()])
        self.fields.pop("late", None)
        if replaces or not organising:
            del self.fields["team"]
        if replaces:
            del self.fields["priority"]
