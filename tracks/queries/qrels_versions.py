"""What a version of the qrels holds, and how it differs from another."""

from dataclasses import dataclass

import polars as pl

from evaluation.measures import parse_measure
from evaluation.qrels_changes import QrelsChanges, compare_qrels
from evaluation.score_matrix import ScoreMatrix
from evaluation.trust import RankingChange, ranking_change
from tracks.models import QrelsVersion, Run, Track
from tracks.queries.qrels import load_qrels
from tracks.queries.scores import ScoreSettings, scores_under, unscored_runs


@dataclass(frozen=True)
class Comparison:
    changes: QrelsChanges
    same_scale: bool
    measure: str
    ranking: RankingChange | None
    """Of the runs that both have scored on the track's first measure. Its `run` column holds ids."""


def count_unscored(track: Track, version: QrelsVersion) -> int:
    return unscored_runs(track, version, ScoreSettings.of(track, version)).count()


def counts_by_topic(track: Track, version: QrelsVersion) -> pl.DataFrame:
    """`topic`, `judged`, `relevant`, `unjudged`, and a column for each grade, named by its value."""
    settings, grade = ScoreSettings.of(track, version), pl.col("grade")
    judged = (grade >= 0) | grade.is_in(list(settings.judged_grades))
    return (
        load_qrels(version.file)
        .frame.group_by(pl.col("topic").cast(pl.String), maintain_order=True)
        .agg(
            *((grade == each["value"]).sum().alias(str(each["value"])) for each in version.grades),
            judged=judged.sum(),
            relevant=(judged & (grade >= settings.relevant_from)).sum(),
            unjudged=(~judged).sum(),
        )
    )


def compare_versions(track: Track, before: QrelsVersion, after: QrelsVersion) -> Comparison:
    first, second = (ScoreSettings.of(track, version) for version in (before, after))
    changes = compare_qrels(
        load_qrels(before.file),
        load_qrels(after.file),
        (first.relevant_from, second.relevant_from),
        judged_grades={*first.judged_grades, *second.judged_grades},
    )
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


def ranking_rows(track: Track, by_run: list[dict]) -> list[dict]:
    """The rows of a `RankingChange` between runs' ids, best first, with each run's name and team."""
    runs = {str(pk): names for pk, *names in track.runs.values_list("pk", "name", "team__name")}
    return [
        {**row, "id": int(row["run"]), "run": runs[row["run"]][0], "team": runs[row["run"]][1]}
        | {"move": row["rank"] - row["other_rank"]}
        for row in sorted(by_run, key=lambda row: (row["rank"], int(row["run"])))
    ]


def _means(version: QrelsVersion, settings: ScoreSettings, measure: str) -> dict[int, float]:
    scores = scores_under(version, settings).filter(run__state=Run.State.ACCEPTED).order_by("run")
    return {run: means[measure] for run, means in scores.values_list("run", "means")}
