"""The forms that every kind of import shares. Each kind keeps the fields that apply to it."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from campaign.upload_limit import too_large_message
from campaign.web.forms import ShortNameField
from evaluation.ids import LONGEST_AFFIX, MOST_DIGITS
from tracks.actions.imports import OPTIONS

FORMATS = {
    "topics": _("TREC SGML or XML, TSV, CSV, xlsx, JSON Lines or ROMIP XML, plain or compressed."),
    "documents": _("TREC SGML, JSON Lines, TSV, CSV, ROMIP XML or a list of ids: plain, compressed or in an archive."),
    "qrels": _("TREC, BEIR, NTCIR, CSV, xlsx or a ROMIP relevance table, plain or compressed."),
    "judgments": _("Any format of qrels, such as lines of “topic 0 document grade”. -1 is “cannot be judged”."),
}
REPLACING = {
    "topics": _("Remove the track's topics that this file does not have"),
    "documents": _("Replace the collection's documents, instead of adding to them"),
}
RULE_LABELS = {"rewrite_topics": _("Rewrite topic ids"), "rewrite_documents": _("Rewrite document ids")}


class OptionsForm(forms.Form):
    name = ShortNameField(
        label=_("Name"),
        max_length=50,
        required=False,
        widget=forms.TextInput({"placeholder": "main"}),
        help_text=_("A name in use gets a new version. A new name is scored beside the others."),
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        max_length=40,
        required=False,
        widget=forms.TextInput({"placeholder": "UTF-8"}),
        help_text=_("Only for a file in another encoding, such as windows-1251, koi8-r or windows-1252."),
    )
    pooled_only = forms.BooleanField(label=_("Keep every id, but text only for pooled documents"), required=False)
    subtopics = forms.BooleanField(label=_("Read the second column as subtopics"), required=False)
    skip_bad = forms.BooleanField(label=_("Skip bad records"), required=False)
    keep_ids = forms.BooleanField(label=_("Keep ids as they are, even if they nearly match others"), required=False)
    replace = forms.BooleanField(required=False)

    def __init__(self, kind: str, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.fields["replace"].label = REPLACING.get(kind)
        self.fields = {name: field for name, field in self.fields.items() if name in {"file", *OPTIONS[kind]}}


class UploadForm(OptionsForm):
    """Only what is known before the file has been read. The preview offers the rest."""

    file = forms.FileField(label=_("File"), allow_empty_file=True)

    def __init__(self, kind: str, *arguments: Any, **named: Any) -> None:
        super().__init__(kind, *arguments, **named)
        self.fields = {name: self.fields[name] for name in ("file", "name", "pooled_only") if name in self.fields}
        self.fields["file"].help_text = FORMATS[kind]
        limit = {"data-largest": str(settings.UPLOAD_BYTES), "data-too-large": too_large_message()}
        self.fields["file"].widget.attrs.update(limit)


class RuleForm(forms.Form):
    strip_prefix = forms.CharField(label=_("Remove prefix"), max_length=LONGEST_AFFIX, required=False)
    strip_suffix = forms.CharField(label=_("Remove suffix"), max_length=LONGEST_AFFIX, required=False)
    digits = forms.IntegerField(label=_("Pad to digits"), min_value=1, max_value=MOST_DIGITS, required=False)
    case = forms.ChoiceField(
        label=_("Case"), choices=[("", _("As it is")), ("lower", _("Lower")), ("upper", _("Upper"))], required=False
    )
    # Django moves fields out of the class, so this one does not hide the method of the same name.
    add_prefix = forms.CharField(label=_("Add prefix"), max_length=LONGEST_AFFIX, required=False)  # type: ignore[assignment]
    add_suffix = forms.CharField(label=_("Add suffix"), max_length=LONGEST_AFFIX, required=False)

    @property
    def title(self) -> str:
        return str(RULE_LABELS[self.prefix or ""])

    @property
    def rule(self) -> dict[str, Any]:
        return {step: value for step, value in self.cleaned_data.items() if value}
