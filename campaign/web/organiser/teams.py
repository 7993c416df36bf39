"""The teams of a track: approving them, adding one, and giving one more time."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.web.pages import next_page, organiser_page, paged, refusals_as_messages, refusals_on, sent, show
from campaign.web.participant.teams import TeamForm
from campaign.web.times import MomentField, ZonedForm
from tracks.access.people import may_invite_to, visible_entries, visible_entry, without_baselines
from tracks.access.standing import Standing
from tracks.actions import entries
from tracks.actions.invitations import invite_to_team
from tracks.models import Entry


class ExtensionForm(ZonedForm):
    extended_deadline = MomentField(
        label=_("Deadline for this team"), required=False, help_text=_("Leave it empty to take the extension back.")
    )


@organiser_page
def teams(request: HttpRequest, who: Standing) -> HttpResponse:
    form, secret, team = TeamForm(sent(request)), "", None
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            team = entries.admit_team(who, **form.cleaned_data).team
            if team.memberships.exists() or not may_invite_to(who, team):
                messages.success(request, _("%(team)s is admitted.") % {"team": team})
                return redirect("manage_teams", who.track.slug)
            secret, form = invite_to_team(who, team), TeamForm()
    waiting_first = Case(When(state=Entry.State.PENDING, then=0), default=1)
    return show(
        request,
        who,
        "organiser/teams.html",
        page=paged(request, without_baselines(visible_entries(who), who.track).order_by(waiting_first, "team__name")),
        at_once=entries.admits_at_once(who.track),
        form=form,
        secret=secret,
        about=team,
    )


@organiser_page
@require_POST
def decide(request: HttpRequest, who: Standing, team_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        entry = entries.decide_entry(who, visible_entry(who, team_id), request.POST.get("state", ""))
        said = _("%(team)s is admitted.") if entry.state == Entry.State.APPROVED else _("%(team)s is declined.")
        messages.success(request, said % {"team": entry.team})
    return redirect(next_page(request))


@organiser_page
def extension(request: HttpRequest, who: Standing, team_id: int) -> HttpResponse:
    entry = visible_entry(who, team_id)
    form = ExtensionForm(sent(request), initial={"extended_deadline": entry.extended_deadline})
    if form.is_valid():
        with refusals_on(form):
            entries.extend_deadline(who, entry, form.cleaned_data["extended_deadline"])
            messages.success(request, _("The deadline for %(team)s is saved.") % {"team": entry.team})
            return redirect("manage_teams", who.track.slug)
    return show(request, who, "organiser/extension.html", entry=entry, form=form)


urlpatterns = [
    path("tracks/<slug:track>/manage/teams/", teams, name="manage_teams"),
    path("tracks/<slug:track>/manage/teams/<int:team_id>/decision/", decide, name="decide_entry"),
    path("tracks/<slug:track>/manage/teams/<int:team_id>/extension/", extension, name="extend_deadline"),
]
