"""Where a track stands, for its organisers: what it holds, what needs attention, and the next step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tracks.access import phases
from tracks.access.people import without_baselines
from tracks.models import Entry, Job, Publication, QrelsVersion, Run, Track
from tracks.models.jobs import OPEN_STATES
from tracks.prepared import prepared
from tracks.queries.pools import runs_left_out
from tracks.queries.progress import count_judgments, count_pooled, pool_progress
from tracks.queries.qrels import current_versions
from tracks.queries.runs import runs_by_state
from tracks.queries.scores import ScoreSettings, unscored_runs
from tracks.queries.topics import census


@dataclass(frozen=True)
class Note:
    code: str
    text: str
    area: str
    """The part of the track where it is dealt with: topics, teams, runs, pool and so on."""
    button: str = ""


@prepared
def _publications(track: int) -> QuerySet[Publication, int]:
    return Publication.objects.filter(track=track).values_list("pk", flat=True)


@prepared
def _an_open_job(track: int) -> QuerySet[Job, int]:
    return Job.objects.filter(track=track, state__in=OPEN_STATES).values_list("pk", flat=True)[:1]


class Status:
    def __init__(self, track: Track) -> None:
        self.track, self.now = track, timezone.now()

    @cached_property
    def stage(self) -> phases.Stage:
        return phases.stage(self.track)

    @cached_property
    def counts(self) -> dict[str, int]:
        track = self.track
        runs = dict(runs_by_state(track.pk))
        entries = dict(without_baselines(track.entries.all(), track).values_list("state").annotate(Count("pk")))
        return {
            "topics": census(track).topics,
            "documents": track.collection.size if track.collection else 0,
            "teams": entries.get(Entry.State.APPROVED, 0),
            "teams_waiting": entries.get(Entry.State.PENDING, 0),
            "runs": runs.get(Run.State.ACCEPTED, 0),
            "runs_checking": runs.get(Run.State.CHECKING, 0),
            "runs_failed": runs.get(Run.State.FAILED, 0),
            "pooled": count_pooled(track),
            "judgments": count_judgments(track),
            "publications": len(_publications(track.pk)),
        }

    @cached_property
    def qrels(self) -> list[QrelsVersion]:
        return list(current_versions(self.track))

    @cached_property
    def next_step(self) -> Note:
        track, counts = self.track, self.counts
        if not counts["topics"]:
            return Note("import_topics", _("The track has no topics yet."), "topics", _("Import topics"))
        if track.leaderboard and not self.qrels:
            text = _("A leaderboard scores runs on arrival, so it needs its qrels first. They stay hidden.")
            return Note("import_qrels", text, "qrels", _("Import qrels"))
        if self.stage == phases.Stage.LEADERBOARD:
            return Note("watch", _("Runs are scored as they arrive."), "runs", _("See the runs"))
        if self.stage == phases.Stage.PUBLISHED:
            text = _("The results are out. You can widen their audience or publish a correction.")
            return Note("done", text, "results", _("See the publications"))
        if self.stage in (phases.Stage.PREPARING, phases.Stage.TOPICS_OUT) and not (counts["runs"] and self.qrels):
            return self._opening()
        if self.stage == phases.Stage.OPEN:
            return self._while_open()
        return self._after_the_deadline()

    def _opening(self) -> Note:
        if self.stage == phases.Stage.TOPICS_OUT:
            return Note("open", _("The topics are out, and the track opens on its date."), "settings", _("Open now"))
        if self.track.topics_released_at:
            text = _("The topics stay private until their date.")
        else:
            text = _("With no release date, the topics stay private and the track stays closed.")
        return Note("open", text, "settings", _("Release topics and open now"))

    def _while_open(self) -> Note:
        entered = self.track.entries.filter(state=Entry.State.APPROVED, team__memberships__isnull=False)
        if not entered.exists() and not self.track.runs.filter(baseline=False).exists():
            if self.counts["teams_waiting"]:
                return Note("invite_teams", _("Teams are waiting for your approval."), "teams", _("See the teams"))
            if self.counts["teams"]:
                text = _("No team has a member yet. Pass on their links.")
                return Note("invite_teams", text, "teams", _("See the teams"))
            text = _("The track is open, but no team has entered it.")
            return Note("invite_teams", text, "teams", _("Invite teams"))
        if not self.track.deadline and self.counts["runs"]:
            return Note(
                "close",
                _("With no deadline, the track takes runs until you close it."),
                "settings",
                _("Close for runs now"),
            )
        return Note("wait_for_runs", _("Teams are sending their runs."), "runs", _("See the runs"))

    def _after_the_deadline(self) -> Note:
        counts = self.counts
        if not counts["runs"]:
            text = _("The track has no accepted run. Move the deadline, or add runs yourself.")
            return Note("add_runs", text, "runs", _("Add runs"))
        if self.qrels:
            text = _("The track has qrels. Look through the results, then choose who sees them.")
            return Note("publish", text, "results", _("Preview and publish"))
        if not counts["pooled"] and not counts["judgments"]:
            if self._extensions:
                text = _("The deadline has passed. Wait for the extensions to end before you pool the runs.")
                return Note("wait_for_runs", text, "teams", _("See the teams"))
            text = _("The runs are in. Pool them for judging, or import qrels if you have them.")
            return Note("build_pool", text, "pool", _("Build the pool"))
        if counts["judgments"] and not self._left_to_judge():
            text = _("The pool is judged. Freeze the judgments to score the runs.")
            return Note("freeze", text, "qrels", _("Freeze the judgments"))
        if not self.track.assessors.filter(
            on_duty=True, assignments__isnull=False, assignments__ended_at=None
        ).exists():
            return Note(
                "assign", _("The pool is ready, and no topic has an assessor."), "assessors", _("Assign topics")
            )
        return Note("judge", _("Assessors are judging the pool."), "assessors", _("See their progress"))

    @cached_property
    def _extensions(self) -> int:
        return phases.running_extensions(self.track)

    def _left_to_judge(self) -> bool:
        pool = pool_progress(self.track)
        return bool(pool.unjudged or pool.waiting or pool.to_come)

    @cached_property
    def attention(self) -> list[Note]:
        return [*self._waiting(), *self._dates(), *self._gaps()]

    def _waiting(self) -> Iterator[Note]:
        if count := self.counts["teams_waiting"]:
            text = ngettext(
                "%(count)s team is waiting for approval.", "%(count)s teams are waiting for approval.", count
            )
            yield Note("teams_waiting", text % {"count": count}, "teams")
        if count := self.counts["runs_failed"]:
            text = ngettext(
                "The server could not check %(count)s run.", "The server could not check %(count)s runs.", count
            )
            yield Note("runs_failed", text % {"count": count}, "jobs")
        if _an_open_job(self.track.pk):
            return
        missing = (unscored_runs(self.track, each, ScoreSettings.of(self.track, each)).count() for each in self.qrels)
        if count := sum(missing):
            text = ngettext("%(count)s score is missing.", "%(count)s scores are missing.", count)
            yield Note("scores_missing", text % {"count": count}, "jobs")

    def _dates(self) -> Iterator[Note]:
        track = self.track
        if track.reopened_at or self.stage == phases.Stage.PUBLISHED:
            return
        if count := self._extensions:
            text = ngettext(
                "%(count)s team has an extension, and can still send runs.",
                "%(count)s teams have extensions, and can still send runs.",
                count,
            )
            yield Note("extensions", text % {"count": count}, "teams")
        if track.opens_at and not track.topics_released_at:
            text = _("The track will not open on its date, because the topics have no release date.")
            yield Note("no_release", text, "settings")
        if track.deadline and track.topics_released_at and track.deadline < track.topics_released_at:
            yield Note("dates", _("The deadline comes before the release of the topics."), "settings")
        if not track.deadline and not track.leaderboard and self.stage != phases.Stage.PREPARING:
            yield Note("no_deadline", _("The track has no deadline."), "settings")

    def _gaps(self) -> Iterator[Note]:
        track = self.track
        if self.stage == phases.Stage.JUDGING:
            if (
                not self.counts["documents"]
                and not self.qrels
                and not (track.collection and track.collection.url_pattern)
            ):
                yield Note("no_documents", _("Assessors have no document text to read."), "documents")
            if count := runs_left_out(track).filter(late=False).count():
                text = ngettext(
                    "%(count)s run came after the pool was last extended.",
                    "%(count)s runs came after the pool was last extended.",
                    count,
                )
                yield Note("unpooled_runs", text % {"count": count}, "pool")
        for earlier in track.follows.exclude(qrels_sets__current__isnull=False):
            text = _("The earlier round “%(title)s” has no qrels yet. What it judges is removed when they are frozen.")
            yield Note("earlier_round", text % {"title": earlier.title}, "settings")
