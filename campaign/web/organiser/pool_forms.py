from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from campaign.web.organiser.ticks import IdTicks
from tracks.kinds import KINDS
from tracks.models import PoolExtension, Run, Track
from tracks.queries.pool_plans import SHALLOW_DEPTH, PoolPlan

Method = PoolExtension.Method


class IdsField(forms.CharField):
    """Ids, apart by spaces or lines. A comma or semicolon after one is taken for punctuation."""

    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [name for word in super().clean(value).split() if (name := word.rstrip(",;"))]


class StrataField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return strata_text(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[tuple[int, float]]:
        pairs = [word.split(":") for word in super().clean(value).replace(",", " ").split()]
        try:
            return [(int(depth), float(rate)) for depth, rate in pairs]
        except ValueError as error:
            raise forms.ValidationError(_("Write each stratum as depth:rate, as in 10:1, 100:0.2.")) from error


def strata_text(strata: list[list[float]]) -> str:
    return ", ".join(f"{depth:g}:{rate:g}" for depth, rate in strata)


class PoolForm(forms.Form):
    method = forms.ChoiceField(
        label=_("Method"),
        widget=forms.RadioSelect,
        choices=[
            (Method.DEPTH, _("Depth: the top of every run")),
            (Method.BUDGET, _("Fixed budget: the documents that the runs together rank highest")),
            (Method.STRATIFIED, _("Stratified sample: a share of a deep pool, scored with xinfAP and infNDCG")),
            (Method.ADAPTIVE, _("Adaptive: each next document is chosen from the judgments so far")),
        ],
    )
    depth = forms.IntegerField(label=_("Depth"), required=False)
    first_depth = forms.IntegerField(
        label=_("Depth to judge first"), required=False, help_text=_("Without it, one early miss could shut a run out.")
    )
    budget = forms.IntegerField(label=_("Further documents for each topic"), required=False)
    horizon = forms.IntegerField(label=_("Depth to draw from"), required=False)
    strata = StrataField(
        label=_("Strata"),
        required=False,
        help_text=_("10:1, 100:0.2 judges all down to rank 10, and a fifth from there to 100."),
    )
    runs_per_team = forms.IntegerField(
        label=_("Runs for each team"), required=False, help_text=_("By priority. Empty means all.")
    )
    topics = IdsField(
        label=_("Only these topics"),
        required=False,
        help_text=_("Their ids. Empty means those already pooled or, the first time, all."),
    )
    sample = forms.IntegerField(
        label=_("Topics to draw by lot"), required=False, help_text=_("From those above, or from all the track's.")
    )
    seed = forms.IntegerField(
        label=_("Seed"), required=False, min_value=0, max_value=2**31 - 1, help_text=_("The same seed draws the same.")
    )
    runs = forms.TypedMultipleChoiceField(
        label=_("Only these runs"),
        coerce=int,
        widget=IdTicks,
        required=False,
        help_text=_("With none chosen, those that came in time."),
    )

    def __init__(self, track: Track, data: Any = None, plan: dict[str, Any] | None = None) -> None:
        initial = {"method": Method.DEPTH, "depth": track.pool_depth, "first_depth": SHALLOW_DEPTH, "seed": 0}
        initial |= {"horizon": PoolPlan.horizon, "strata": [[10, 1], [100, 0.2]]}
        initial |= {name: value for name, value in (plan or {}).items() if value}
        if initial["method"] == Method.ADAPTIVE:
            initial |= {"first_depth": initial["depth"], "depth": track.pool_depth}
        super().__init__(data, initial=initial)
        self.ranked = KINDS[track.kind].ranked
        runs = track.runs.filter(state=Run.State.ACCEPTED).order_by("team__name", "priority", "pk")
        choices = [(pk, f"{team} · {name}") for pk, team, name in runs.values_list("pk", "team__name", "name")]
        self.fields["runs"].choices = choices  # type: ignore[attr-defined]

    def plan(self) -> dict[str, Any]:
        """The choices, without those of the other methods."""
        plan = dict(self.cleaned_data)
        first_depth = plan.pop("first_depth")
        if plan["method"] != Method.DEPTH:
            plan["depth"] = first_depth if plan["method"] == Method.ADAPTIVE else None
        if plan["method"] != Method.STRATIFIED:
            plan["strata"] = None
        if plan["method"] not in (Method.BUDGET, Method.ADAPTIVE):
            plan["budget"] = None
        return {name: value for name, value in plan.items() if value is not None}


class HandPickedForm(forms.Form):
    topic = forms.CharField(label=_("Topic"), max_length=255)
    documents = IdsField(label=_("Document ids"))
