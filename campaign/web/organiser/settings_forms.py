"""The sections of a track's settings page. Each turns what was typed into arguments of `change_track`."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from campaign.web.forms import ShortNameField
from campaign.web.times import MomentField, ZonedForm
from evaluation.merging import RULES
from tracks.access.standing import Standing, organised_tracks
from tracks.kinds import KINDS

MOST_ROWS = 2001


class LinesField(forms.CharField):
    """A list, typed one to a line."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Row(forms.Form):
    """A row of a table of inputs. Its column's heading is not tied to an input, so each input names itself."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label


class GradeRow(Row):
    value = forms.IntegerField(label=_("Grade"), widget=forms.NumberInput({"class": "short"}))
    label = forms.CharField(label=_("Label"), max_length=100)


class TaskRow(Row):
    title = forms.CharField(label=_("Title"), max_length=200)
    slug = ShortNameField(label=_("Short name"), max_length=50)
    allowance = forms.IntegerField(
        label=_("Runs for each team"), min_value=0, widget=forms.NumberInput({"class": "short"})
    )


class QuestionRow(Row):
    text = forms.CharField(label=_("Question"), max_length=500, widget=forms.Textarea({"rows": 2}))
    key = ShortNameField(label=_("Short name"), max_length=50)
    choices = LinesField(label=_("Choices, one to a line"), required=False, widget=forms.Textarea({"rows": 2}))
    required = forms.BooleanField(label=_("Required"), required=False)


class Section(forms.Form):
    tables: dict[str, type[Row]] = {}

    def __init__(self, who: Standing, data: QueryDict | None) -> None:
        self.who = who
        present = {name: self.present(name) for name in [*self.base_fields, *self.tables] if name != "zone"}
        super().__init__(data, initial=present)
        self.rows = {
            name: forms.formset_factory(row, extra=1, can_delete=True, max_num=MOST_ROWS)(
                data, initial=present[name], prefix=name
            )
            for name, row in self.tables.items()
        }

    def present(self, name: str) -> Any:
        return getattr(self.who.track, name)

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(rows.is_valid() for rows in self.rows.values())])

    def settings(self) -> dict[str, Any]:
        chosen = dict(self.cleaned_data)
        for name, rows in self.rows.items():
            kept = [dict(row.cleaned_data) for row in rows if row.cleaned_data]
            chosen[name] = [row for row in kept if not row.pop("DELETE")]
        return chosen


class General(Section, ZonedForm):
    heading = _("Description and dates")

    title = forms.CharField(label=_("Title"), max_length=200)
    description = forms.CharField(
        label=_("Description"), required=False, widget=forms.Textarea({"rows": 6}), help_text=_("In Markdown.")
    )
    listed = forms.BooleanField(label=_("Show the track's description and dates to everyone"), required=False)
    registration_open = forms.BooleanField(label=_("Teams may register without approval"), required=False)
    topics_released_at = MomentField(
        label=_("Topics released"),
        required=False,
        help_text=_("With no release date, the topics stay private and the track stays closed."),
    )
    opens_at = MomentField(
        label=_("Opens for runs"), required=False, help_text=_("Leave it empty to open with the topics.")
    )
    deadline = MomentField(
        label=_("Deadline"), required=False, help_text=_("You can extend it for one team on the Teams page.")
    )


class Scoring(Section):
    heading = _("Scale and measures")
    tables = {"grades": GradeRow}

    relevant_from = forms.IntegerField(
        label=_("Lowest relevant grade"),
        widget=forms.NumberInput({"class": "short"}),
        help_text=_("For counts, graphs and every binary measure that has no rel= of its own."),
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=[(name, kind.label) for name, kind in KINDS.items()])
    measures = forms.CharField(
        label=_("Measures"),
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Such as AP, nDCG@10, P(rel=2)@10. The first orders the results. A change rescores the runs."),
    )

    def present(self, name: str) -> Any:
        return ", ".join(self.who.track.measures) if name == "measures" else super().present(name)

    def clean_measures(self) -> list[str]:
        return [self.cleaned_data["measures"]]


class Submitting(Section):
    heading = _("Tasks and runs")
    tables = {"tasks": TaskRow, "questions": QuestionRow}

    max_depth = forms.IntegerField(
        label=_("Most documents for a topic"), min_value=1, widget=forms.NumberInput({"class": "short"})
    )
    missing_topics_fail = forms.BooleanField(
        label=_("Reject a run that leaves out a topic"),
        required=False,
        help_text=_("Otherwise it gets a warning, and scores as if it had found nothing there."),
    )
    run_types = LinesField(
        label=_("Types of run"), required=False, help_text=_("One to a line. The first is the default.")
    )

    def present(self, name: str) -> Any:
        if name == "tasks":
            return list(self.who.track.tasks.values("title", "slug", "allowance"))
        return super().present(name)


def merge_rules() -> list[tuple[str, str]]:
    return [("", gettext("Decide when freezing")), *((name, gettext(label)) for name, label in RULES.items())]


class Judging(Section):
    heading = _("Judging")

    guidelines = forms.CharField(
        label=_("Guidelines for assessors"),
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text=_("In Markdown."),
    )
    pool_depth = forms.IntegerField(
        label=_("Pool depth"),
        min_value=1,
        widget=forms.NumberInput({"class": "short"}),
        help_text=_("You can still choose another when you build the pool."),
    )
    assessors_per_pair = forms.IntegerField(
        label=_("Assessors for each document"), min_value=1, widget=forms.NumberInput({"class": "short"})
    )
    merge_rule = forms.ChoiceField(label=_("When assessors disagree"), required=False, choices=merge_rules)
    anonymous = forms.BooleanField(label=_("Publish teams under aliases"), required=False)


class Mode(Section):
    heading = _("Leaderboard and rounds")

    leaderboard = forms.BooleanField(
        label=_("Score each run on arrival, as a leaderboard"),
        required=False,
        help_text=_(
            "Teams see their scores at once, and the qrels stay hidden. If the results are already out, this reopens "
            "the track, and new runs are shown apart as late."
        ),
    )
    allowance_days = forms.IntegerField(
        label=_("Days that a leaderboard's allowance lasts"),
        min_value=1,
        widget=forms.NumberInput({"class": "short"}),
        help_text=_("A team may send each task's number of runs in any stretch of this length."),
    )
    follows = forms.MultipleChoiceField(
        label=_("Earlier rounds"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("The documents judged for a topic there are removed from runs before pooling and scoring."),
    )

    def __init__(self, who: Standing, data: QueryDict | None) -> None:
        super().__init__(who, data)
        others = {*organised_tracks(who.visitor), *who.track.follows.all()} - {who.track}
        follows = self.fields["follows"]
        assert isinstance(follows, forms.ChoiceField)
        follows.choices = sorted((track.slug, f"{track.title} ({track.slug})") for track in others)
        if not others:
            follows.help_text = gettext("You organise no other track that this one could follow.")

    def present(self, name: str) -> Any:
        return [track.slug for track in self.who.track.follows.all()] if name == "follows" else super().present(name)


SECTIONS: dict[str, type[General | Scoring | Submitting | Judging | Mode]] = {
    "general": General,
    "scoring": Scoring,
    "runs": Submitting,
    "judging": Judging,
    "mode": Mode,
}
