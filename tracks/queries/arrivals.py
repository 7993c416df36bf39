"""The scores that a leaderboard gives a team for its own runs."""

from collections.abc import Iterable

from tracks.access.runs import sees_score_on_arrival
from tracks.access.standing import Standing
from tracks.models import Run
from tracks.queries.qrels import current_versions
from tracks.queries.scores import ScoreSettings, scores_under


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
