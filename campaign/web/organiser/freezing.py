from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _

from campaign.templatetags.quality import rule_label
from campaign.web.forms import ShortNameField
from campaign.web.organiser.assessor_fields import assessors_field, threshold_field
from campaign.web.pages import follow, organiser_page, refusals_on, sent, show
from evaluation.merging import BINARY_RULES, RULES
from tracks.access.quality import visible_version
from tracks.access.standing import Standing
from tracks.actions.freezing import FreezeStopped, describe_doubt, freeze
from tracks.actions.qrels import DEFAULT_NAME
from tracks.models import Assessor, Track
from tracks.queries.freezing import DOUBTS

DECISIONS = {
    "unfinished": (_("Unfinished topics"), _("Keep them: what nobody judged counts as unjudged")),
    "empty": (_("Topics with no relevant document"), _("Keep them: every run scores 0 there")),
    "reworded": (_("Reworded topics"), _("Keep them, with the judgments of the earlier wording")),
}
TOPICS_NAMED = 200
TOPIC_IDS = _("Topic ids, with spaces between. They overrule the choices for groups of topics.")


class FreezeForm(forms.Form):
    def __init__(self, track: Track, data: dict | None, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        assessors = list(track.assessors.order_by("name"))
        self.people = [assessor.name for assessor in assessors if assessor.kind != Assessor.Kind.MODEL]
        self.fields = {
            "name": ShortNameField(
                label=_("Name"),
                max_length=50,
                initial=DEFAULT_NAME,
                help_text=_("A name in use gets a new version. A new name makes further qrels beside the others."),
            ),
            "rule": forms.ChoiceField(
                label=_("Merge rule"),
                choices=[(rule, rule_label(rule)) for rule in ("", *RULES)],
                required=False,
                initial=track.merge_rule,
            ),
            "threshold": threshold_field(
                track, _("Lowest relevant grade"), required=False, help_text=_("For AND and OR, which give 1 or 0.")
            ),
            "assessors": assessors_field(assessors, _("Whose judgments"), initial=self.people),
            "adjudications": forms.BooleanField(label=_("Adjudicators' grades stand"), required=False, initial=True),
            "drop": forms.CharField(label=_("Topics to drop"), required=False, help_text=TOPIC_IDS),
            "keep": forms.CharField(label=_("Topics to keep"), required=False, help_text=TOPIC_IDS),
        }
        for doubt, (label, keep) in DECISIONS.items():
            choices = [("drop", _("Drop them from these qrels")), ("keep", keep)]
            self.fields[doubt] = forms.ChoiceField(
                label=label, choices=choices, widget=forms.RadioSelect, required=False
            )

    def answers(self) -> dict[str, Any]:
        given = self.cleaned_data
        return given | {
            "threshold": given["threshold"] if given["rule"] in BINARY_RULES else None,
            "assessors": None if set(given["assessors"]) == set(self.people) else given["assessors"],
            "drop": given["drop"].split(),
            "keep": given["keep"].split(),
        }


@organiser_page
def freeze_page(request: HttpRequest, who: Standing, name: str = "", number: int | None = None) -> HttpResponse:
    """Given a version, the form starts from its choices."""
    initial = {}
    if name:
        origin = visible_version(who, name, number).origin
        initial = {key: origin[key] for key in ("rule", "threshold", "adjudications") if origin.get(key) is not None}
        initial["name"] = name
        if origin.get("picked"):
            used = {each["id"] for each in origin["assessors"]}
            initial["assessors"] = [assessor.name for assessor in who.track.assessors.all() if assessor.pk in used]
    form = FreezeForm(who.track, sent(request), initial)
    topics: dict[str, list[str]] = {}
    disputed = 0
    if form.is_valid():
        with refusals_on(form):
            try:
                return follow(freeze(who, **form.answers()), reverse("manage_qrels", args=[who.track.slug]))
            except FreezeStopped as stop:
                topics, disputed = stop.topics, stop.disputed
    return show(
        request,
        who,
        "quality/freeze.html",
        form=form,
        disputed=disputed,
        reworded=" ".join(topics.get("reworded", [])),
        stopped=bool(topics or disputed),
        doubts=[(describe_doubt(doubt, names, TOPICS_NAMED), form[doubt]) for doubt, names in topics.items()],
        decisions=[form[doubt] for doubt in DOUBTS if doubt not in topics],
        decided=any(form[field].value() for field in (*DOUBTS, "drop", "keep")),
    )


urlpatterns = [
    path("tracks/<slug:track>/manage/qrels/freeze/", freeze_page, name="freeze"),
    path("tracks/<slug:track>/manage/qrels/freeze/<slug:name>/<int:number>/", freeze_page, name="freeze_again"),
]
