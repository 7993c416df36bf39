"""What a team learns of a run as it arrives: how far its check is and, on a leaderboard, its scores."""

from collections.abc import Iterable

from tracks.access.runs import sees_score_on_arrival
from tracks.access.standing import Standing
from tracks.models import Job, Run
from tracks.queries.qrels import current_versions
from tracks.queries.scores import ScoreSettings, scores_under


def share_checked(run: Run) -> float | None:
    checks = Job.objects.filter(state=Job.State.RUNNING, kind="check_run", arguments__run_id=run.pk)
    return checks.values_list("progress", flat=True).first() if run.state == Run.State.CHECKING else None


def scores_on_arrival(who: Standing, runs: Iterable[Run]) -> dict[int, dict[str, float] | None]:
    """By run id, for the runs whose score this user may see; None while one is awaited.

    Only the means of the track's measures: a score's warnings and its values by topic tell which topics are judged.
    """
    found: dict[int, dict[str, float] | None] = {run.pk: None for run in runs if sees_score_on_arrival(who, run)}
    version = current_versions(who.track).first() if found else None
    if version is None:
        return {}
    scores = scores_under(version, ScoreSettings.of(who.track, version)).filter(run__in=list(found))
    for run_id, means in scores.values_list("run_id", "means"):
        found[run_id] = {name: means[name] for name in who.track.measures}
    return found
