"""What a version of the qrels holds, and how it differs from another."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from evaluation.measures import parse_measure
from evaluation.qrels import Qrels
from evaluation.qrels_changes import Differences, differences, set_side_by_side
from evaluation.score_matrix import ScoreMatrix
from evaluation.trust import RankingChange, ranking_change
from tracks import files
from tracks.models import QrelsVersion, Run, Track
from tracks.queries.qrels import load_qrels
from tracks.queries.scores import ScoreSettings, scores_under, unscored_runs
from tracks.queries.stored_rows import StoredRows


@dataclass(frozen=True)
class Comparison:
    changes: Differences
    same_scale: bool
    measure: str
    ranking: RankingChange | None
    """Of the runs that both have scored on the track's first measure. Its `run` column holds ids."""


def count_unscored(track: Track, version: QrelsVersion) -> int:
    return unscored_runs(track, version, ScoreSettings.of(track, version)).count()


def count_grades(qrels: Qrels) -> pl.DataFrame:
    """How many `documents` of each `topic` have each `grade`."""
    return qrels.frame.group_by(pl.col("topic").cast(pl.String), "grade", maintain_order=True).len("documents")


def grade_counts(version: QrelsVersion) -> pl.DataFrame:
    return files.read_frame(version.counts) if version.counts else count_grades(load_qrels(version.file))


def counts_by_topic(track: Track, version: QrelsVersion) -> pl.DataFrame:
    """`topic`, `judged`, `relevant`, `unjudged`, and a column for each grade, named by its value."""
    settings, grade = ScoreSettings.of(track, version), pl.col("grade")
    judged = (grade >= 0) | grade.is_in(list(settings.judged_grades))
    which = {str(each["value"]): grade == each["value"] for each in version.grades}
    which |= {"judged": judged, "relevant": judged & (grade >= settings.relevant_from), "unjudged": ~judged}
    counts = grade_counts(version).select("topic", **{name: pl.col("documents") * of for name, of in which.items()})
    return counts.group_by("topic", maintain_order=True).sum()


def judged_grades(*versions: QrelsVersion) -> frozenset[int]:
    return frozenset(grade["value"] for version in versions for grade in version.grades)


def changed_grades(before: QrelsVersion, after: QrelsVersion) -> pl.DataFrame | StoredRows:
    """Slices of it are frames of `QrelsChanges.changes`."""
    return StoredRows(after.changes) if after.replaced_id == before.pk else _worked_out(before, after)[1]


def _worked_out(before: QrelsVersion, after: QrelsVersion) -> tuple[pl.DataFrame, pl.DataFrame]:
    return _side_by_side(before.file, after.file, judged_grades(before, after))


@lru_cache(maxsize=2)
def _side_by_side(before: str, after: str, judged: frozenset[int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Kept for the next page. A stored file never changes, so the cache cannot go stale."""
    return set_side_by_side(load_qrels(before), load_qrels(after), judged)


def compare_versions(track: Track, before: QrelsVersion, after: QrelsVersion) -> Comparison:
    first, second = (ScoreSettings.of(track, version) for version in (before, after))
    moves = files.read_frame(after.moves) if after.replaced_id == before.pk else _worked_out(before, after)[0]
    changes = differences(moves, (first.relevant_from, second.relevant_from))
    measure = track.measures[0]
    old, new = _means(before, first, measure), _means(after, second, measure)
    ranking = ranking_change(ranked_means(old, measure), ranked_means(new, measure)) if old.keys() & new else None
    scales = [[grade["value"] for grade in version.grades] for version in (before, after)]
    label = parse_measure(measure).label(first.relevant_from if first.relevant_from == second.relevant_from else 1)
    return Comparison(changes, scales[0] == scales[1], label, ranking)


def ranked_means(means: dict[int, float], measure: str) -> ScoreMatrix:
    """Runs' overall scores, by id, in the shape that `ranking_change` takes."""
    higher = parse_measure(measure).higher_is_better
    return ScoreMatrix(
        [str(run) for run in means], ["all"], [[mean] for mean in means.values()], higher_is_better=higher
    )


def best_first(by_run: list[dict]) -> list[dict]:
    """The rows of a `RankingChange` between runs' ids."""
    return sorted(by_run, key=lambda row: (row["rank"], int(row["run"])))


def ranking_rows(track: Track, by_run: list[dict]) -> list[dict]:
    """Those rows, best first, with each run's name and team."""
    named = track.runs.filter(pk__in=[int(row["run"]) for row in by_run])
    runs = {str(pk): names for pk, *names in named.values_list("pk", "name", "team__name")}
    return [
        {**row, "id": int(row["run"]), "run": runs[row["run"]][0], "team": runs[row["run"]][1]}
        | {"move": row["rank"] - row["other_rank"]}
        for row in best_first(by_run)
    ]


def _means(version: QrelsVersion, settings: ScoreSettings, measure: str) -> dict[int, float]:
    scores = scores_under(version, settings).filter(run__state=Run.State.ACCEPTED).order_by("run")
    return {run: means[measure] for run, means in scores.values_list("run", "means")}
