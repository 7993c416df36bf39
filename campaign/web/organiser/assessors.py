from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy
from django.views.decorators.http import require_POST

from campaign.web.account.fields import InvitationForm
from campaign.web.organiser.pool_forms import IdsField
from campaign.web.organiser.quality import TOPICS_SHOWN
from campaign.web.organiser.ticks import Ticks
from campaign.web.pages import organiser_page, paged, refusals_as_messages, refusals_on, sent, show
from tracks.access.judging import readable_assessors, visible_assessor, visible_assignment
from tracks.access.standing import Standing
from tracks.actions import assignments
from tracks.actions.assessors import add_assessor, change_assessor, own_assessor
from tracks.actions.invitations import invite_assessor
from tracks.actions.judging_again import judge_again
from tracks.models import Assessor, Assignment, Judgment, Track
from tracks.queries.assessors import competing_teams, interest_warnings
from tracks.queries.pools import pooled_topics
from tracks.queries.progress import count_short_of_assessors, progress_by_assessor, progress_of_pool, with_progress

MOST_TICKS = 500


def order_field() -> forms.Field:
    return forms.ChoiceField(label=_("Order of documents"), choices=Assignment.Order.choices)


class NameForm(forms.Form):
    name = forms.CharField(
        label=pgettext_lazy("of a person", "Name"), max_length=100, help_text=_("As reports will show it.")
    )


class NewAssessorForm(NameForm, InvitationForm):
    field_order = ["name"]


class AmongForm(forms.Form):
    assessors = forms.ModelMultipleChoiceField(Assessor.objects.none(), label=_("Among"), widget=Ticks)

    def __init__(self, track: Track, data: Any, but: Assessor | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        people = track.assessors.filter(on_duty=True, kind=Assessor.Kind.PERSON).exclude(pk=but.pk if but else 0)
        self.fields["assessors"].queryset = self.initial["assessors"] = people.order_by("pk")  # type: ignore[attr-defined]


class BalanceForm(AmongForm):
    per_pair = forms.IntegerField(label=_("Assessors for each topic"), min_value=1, max_value=100)
    order = order_field()


class SampleForm(AmongForm):
    topic_count = forms.IntegerField(label=_("Topics"), initial=3, min_value=1, max_value=1000)
    documents = forms.IntegerField(label=_("Documents from each"), initial=20, min_value=1, max_value=10_000)
    seed = forms.IntegerField(label=_("Seed"), initial=0, min_value=0, max_value=2**31 - 1)


class MoveForm(AmongForm):
    afresh = forms.BooleanField(label=_("Have each topic judged again from its start"), required=False)


class TopicsForm(forms.Form):
    topics = forms.MultipleChoiceField(label=_("Topics"), widget=Ticks)
    order = order_field()

    def __init__(self, track: Track, data: Any) -> None:
        super().__init__(data)
        self.pooled = list(pooled_topics(track).values_list("name", "title")[: MOST_TICKS + 1])
        if len(self.pooled) > MOST_TICKS:
            self.fields["topics"] = IdsField(label=_("Topics"), help_text=_("Their ids, with spaces between."))
        else:
            self.fields["topics"].choices = [(name, f"{name} · {title[:80]}") for name, title in self.pooled]  # type: ignore[attr-defined]


@organiser_page
def assessors(request: HttpRequest, who: Standing) -> HttpResponse:
    track, secret, about = who.track, "", ""
    adding = NewAssessorForm(sent(request, "add"))
    balance = BalanceForm(track, sent(request, "balance"), initial={"per_pair": track.assessors_per_pair})
    sample = SampleForm(track, sent(request, "sample"), prefix="sample")
    if sent(request, "myself"):
        own_assessor(who)
        return redirect(request.path)
    if adding.is_valid():
        with refusals_on(adding):
            added = add_assessor(who, adding.cleaned_data["name"])
            secret = invite_assessor(who, added, email=adding.cleaned_data["email"])
            about, adding = added.name, NewAssessorForm()
    if balance.is_valid():
        with refusals_on(balance):
            return _assigned(request, assignments.balance_topics(who, **balance.cleaned_data))
    if sample.is_valid():
        with refusals_on(sample):
            return _assigned(request, assignments.share_sample(who, **sample.cleaned_data))
    progress, teams = progress_by_assessor(track), competing_teams(track)
    held = Q(assignments__ended_at=None, assignments__sample_only=False, assignments__topic__dropped=False)
    people = list(track.assessors.annotate(topic_count=Count("assignments", filter=held)).order_by("-on_duty", "pk"))
    page = paged(request, progress_of_pool(track).filter(dropped=False), TOPICS_SHOWN)
    holders: dict[int, list[Assessor]] = defaultdict(list)
    by_id = {person.pk: person for person in people}
    on_page = Assignment.objects.filter(topic__in=[row["id"] for row in page], ended_at=None, sample_only=False)
    for topic, assessor in on_page.order_by("seat").values_list("topic", "assessor"):
        holders[topic] += [by_id[assessor]] if assessor in by_id else []
    return show(
        request,
        who,
        "organiser/assessors.html",
        people=[(person, progress[person.pk], teams.get(person.pk)) for person in people],
        able=any(person.on_duty and person.kind == Assessor.Kind.PERSON for person in people),
        page=page,
        topics=[(row, holders[row["id"]]) for row in page],
        short=count_short_of_assessors(track),
        warnings=interest_warnings(track),
        adding=adding,
        balance=balance,
        sample=sample,
        secret=secret,
        about=about,
    )


@organiser_page
def one_assessor(request: HttpRequest, who: Standing, assessor_id: int) -> HttpResponse:
    assessor, secret = visible_assessor(who, assessor_id), ""
    naming = NameForm(sent(request, "rename"), initial={"name": assessor.name})
    giving = TopicsForm(who.track, sent(request, "assign"))
    moving = MoveForm(who.track, sent(request, "move"), but=assessor)
    with refusals_as_messages(request):
        if sent(request, "invite"):
            secret = invite_assessor(who, assessor)
        if sent(request, "retire") or sent(request, "recall"):
            change_assessor(who, assessor, on_duty=bool(sent(request, "recall")))
            return redirect(request.path)
    if naming.is_valid():
        with refusals_on(naming):
            change_assessor(who, visible_assessor(who, assessor_id), **naming.cleaned_data)
            return redirect(request.path)
    if giving.is_valid():
        with refusals_on(giving):
            return _assigned(request, assignments.assign_topics(who, assessor, **giving.cleaned_data))
    if moving.is_valid():
        with refusals_on(moving):
            return _assigned(request, assignments.reassign_topics(who, assessor, **moving.cleaned_data))
    theirs = with_progress(assessor.assignments.filter(ended_at=None)).select_related("topic").order_by("topic_id")
    return show(
        request,
        who,
        "organiser/assessor.html",
        assessor=assessor,
        team=competing_teams(who.track).get(assessor.pk),
        page=paged(request, theirs),
        naming=naming,
        giving=giving,
        moving=moving,
        secret=secret,
    )


@require_POST
@organiser_page
def unassign(request: HttpRequest, who: Standing, assignment_id: int) -> HttpResponse:
    assignment = visible_assignment(who, assignment_id)
    assignments.unassign_topic(who, assignment)
    return redirect("manage_assessor", who.track.slug, assignment.assessor_id)


@require_POST
@organiser_page
def again(request: HttpRequest, who: Standing) -> HttpResponse:
    with refusals_as_messages(request):
        waiting = judge_again(who, request.POST.get("again", "").replace("\0", " ").split())
        message = ngettext(
            "%(count)s judgment now waits on the assessors' lists.",
            "%(count)s judgments now wait on the assessors' lists.",
            waiting,
        )
        messages.success(request, message % {"count": waiting})
    return redirect("manage_assessors", who.track.slug)


@organiser_page
def notes(request: HttpRequest, who: Standing) -> HttpResponse:
    noted = Judgment.objects.filter(assessor__in=readable_assessors(who), note__gt="", successor=None)
    noted = noted.select_related("assessor", "topic")
    return show(request, who, "organiser/assessor_notes.html", page=paged(request, noted.order_by("-pk")))


def _assigned(request: HttpRequest, made: Sequence[Assignment]) -> HttpResponse:
    message = ngettext("%(count)s assignment was made.", "%(count)s assignments were made.", len(made))
    messages.success(request, message % {"count": len(made)})
    return redirect(request.path)


urlpatterns = [
    path("tracks/<slug:track>/manage/assessors/", assessors, name="manage_assessors"),
    path("tracks/<slug:track>/manage/assessors/<int:assessor_id>/", one_assessor, name="manage_assessor"),
    path("tracks/<slug:track>/manage/assessors/again/", again, name="judge_again"),
    path("tracks/<slug:track>/manage/assessors/notes/", notes, name="assessor_notes"),
    path("tracks/<slug:track>/manage/assessors/assignments/<int:assignment_id>/end/", unassign, name="unassign"),
]
