"""Who judges, and who of them has a stake in the results."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from tracks.models import Assessor, Assignment, Entry, Judgment, Membership, Run, Team, Track


def competing_teams(track: Track) -> dict[int, Team]:
    """For each assessor who belongs to a team that takes part in the track, by id, that team."""
    entered = Entry.objects.filter(track=track, team=OuterRef("team")).exclude(state=Entry.State.DECLINED)
    ran = track.runs.filter(team=OuterRef("team"), state=Run.State.ACCEPTED)
    assessors = dict(track.assessors.exclude(user=None).values_list("user", "pk"))
    members = Membership.objects.filter(
        Q(Exists(entered)) | Q(Exists(ran)), campaign=track.campaign_id, user__in=assessors
    )
    return {assessors[member.user_id]: member.team for member in members.select_related("team")}


def competing_assessors(track: Track) -> list[tuple[Assessor, Team]]:
    """Those of them who have topics or have judged. A publication notes this."""
    teams = competing_teams(track)
    assigned = Assignment.objects.filter(assessor=OuterRef("pk"), ended_at=None)
    judged = Judgment.objects.filter(assessor=OuterRef("pk"))
    involved = track.assessors.filter(Q(Exists(assigned)) | Q(Exists(judged)), pk__in=teams).order_by("pk")
    return [(assessor, teams[assessor.pk]) for assessor in involved]


def interest_warnings(track: Track, assignments: Iterable[Assignment] | None = None) -> list[str]:
    """A sentence for each of them, or only for those who have one of these assignments."""
    concerned = None if assignments is None else {assignment.assessor_id for assignment in assignments}
    message = _("%(assessor)s is a member of %(team)s, which takes part in this track. The publication will note it.")
    return [
        message % {"assessor": assessor, "team": team}
        for assessor, team in competing_assessors(track)
        if concerned is None or assessor.pk in concerned
    ]
