"""What a publication would hold if it were made now, and what stands in its way."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tracks.models import Job, Publication, QrelsVersion, Run, Track
from tracks.models.jobs import OPEN_STATES
from tracks.queries.scores import ScoreSettings, unscored_runs


def obstacles(track: Track, versions: Sequence[QrelsVersion]) -> list[str]:
    """Why the track cannot be published under these qrels, each reason with what to do."""
    found = []
    if not versions:
        found.append(_("The track has no qrels. Freeze its judgments or import qrels first."))
    if checking := track.runs.filter(state=Run.State.CHECKING).count():
        template = ngettext(
            "%(count)s run is still being checked. Wait for its verdict.",
            "%(count)s runs are still being checked. Wait for their verdicts.",
            checking,
        )
        found.append(template % {"count": checking})
    elif not track.runs.filter(state=Run.State.ACCEPTED).exists():
        found.append(_("The track has no accepted run, so there is nothing to publish."))
    for version in versions:
        if missing := unscored_runs(track, version, ScoreSettings.of(track, version)).count():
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
    jobs = Job.objects.filter(track=publication.track_id, kind="archive", state__in=OPEN_STATES)
    return jobs.filter(arguments__publication_id=publication.pk).order_by("pk").last()
