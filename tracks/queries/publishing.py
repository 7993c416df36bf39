"""What a publication would hold if it were made now, and what stands in its way."""

from collections.abc import Sequence

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tracks.models import Job, Publication, QrelsVersion, Run, Score, Track
from tracks.models.jobs import OPEN_STATES
from tracks.prepared import prepared
from tracks.queries.runs import runs_by_state
from tracks.queries.scores import ScoreSettings


def obstacles(track: Track, versions: Sequence[QrelsVersion]) -> list[str]:
    """Why the track cannot be published under these qrels, each reason with what to do."""
    found = []
    if not versions:
        found.append(_("The track has no qrels. Freeze its judgments or import qrels first."))
    runs = dict(runs_by_state(track.pk))
    if checking := runs.get(Run.State.CHECKING):
        template = ngettext(
            "%(count)s run is still being checked. Wait for its verdict.",
            "%(count)s runs are still being checked. Wait for their verdicts.",
            checking,
        )
        found.append(template % {"count": checking})
    elif Run.State.ACCEPTED not in runs:
        found.append(_("The track has no accepted run, so there is nothing to publish."))
    for version in versions:
        scored = sum(_scored(version.pk, ScoreSettings.of(track, version).digest))
        if (missing := runs.get(Run.State.ACCEPTED, 0) - scored) > 0:
            template = ngettext(
                "%(count)s run has no score on the qrels “%(qrels)s”. Wait for scoring to end, or score it again.",
                "%(count)s runs have no score on the qrels “%(qrels)s”. Wait for scoring to end, or score them again.",
                missing,
            )
            found.append(template % {"count": missing, "qrels": version.qrels.name})
    return found


def archiving(publication: Publication) -> Job | None:
    """The job that is making its archive."""
    if publication.has_archive:
        return None
    return next(
        (job for job in _open_jobs(publication.track_id) if job.arguments == {"publication_id": publication.pk}), None
    )


@prepared
def _open_jobs(track: int) -> QuerySet[Job]:
    return Job.objects.filter(track=track, kind="archive", state__in=OPEN_STATES).order_by("-pk")


@prepared
def _scored(version: int, settings: str) -> QuerySet[Score, int]:
    scores = Score.objects.filter(qrels=version, settings=settings, run__state=Run.State.ACCEPTED)
    return scores.values("qrels").annotate(runs=Count("pk")).values_list("runs", flat=True)
