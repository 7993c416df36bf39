"""The heavy analyses of a publication. They see runs and teams only as aliases, and so does what they store.

To the figures of `evaluation.overview` they add `models`, `agreement`, `competing_assessors`, `reusability` and, for
each measure, `other_measures` and `other_qrels`.
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from evaluation.agreement import agreement
from evaluation.overview import Overview, correlation, overview
from evaluation.reusability import leave_one_team_out
from evaluation.score_matrix import ScoreMatrix
from tracks import files
from tracks.models import Publication, QrelsVersion, Run, Track
from tracks.queries import published_files
from tracks.queries.aliases import Aliases
from tracks.queries.assessors import competing_assessors
from tracks.queries.pools import pool_strata, with_teams
from tracks.queries.qrels import load_qrels
from tracks.queries.runs import load_run
from tracks.queries.scores import ScoreSettings, scores_under

PAIRS_AT_ONCE = 20_000
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Analysis:
    version: QrelsVersion
    settings: ScoreSettings
    overview: Overview
    by_topic: dict[str, str]
    """Each run's stored scores by topic."""


def analyse(
    track: Track,
    version: QrelsVersion,
    settings: ScoreSettings,
    measures: Sequence[str],
    runs: Sequence[Run],
    aliases: Aliases,
    on_progress: Progress,
) -> Analysis:
    stored = {score.run_id: score for score in scores_under(version, settings).defer("warnings")}
    scores = {aliases.runs[run.pk]: stored[run.pk] for run in runs}
    stored_files = {alias: score.by_topic for alias, score in scores.items()}
    with _by_measure(stored_files, measures, lambda share: on_progress(0.1 * share)) as by_topic:
        found = overview(
            {alias: score.means for alias, score in scores.items()},
            by_topic,
            measures,
            apart={aliases.runs[run.pk] for run in runs if run.late},
            relevant_from=settings.relevant_from,
            on_progress=lambda share: on_progress(0.1 + 0.4 * share),
        )
    in_time = [run for run in runs if not run.late]
    found.figures.update(
        models=version.model_names,
        agreement=_agreement(track, version),
        competing_assessors=_competing_assessors(track, version),
        reusability=_reusability(
            track, version, settings, measures[0], in_time, aliases, lambda share: on_progress(0.5 + 0.5 * share)
        ),
    )
    return Analysis(version, settings, found, stored_files)


@contextmanager
def _by_measure(
    stored: Mapping[str, str], measures: Sequence[str], on_progress: Progress
) -> Iterator[Callable[[str], dict[str, pl.DataFrame]]]:
    """Scores are stored by run and analysed by measure. They change hands on disk, so each file is opened once."""
    first = files.read_frame(next(iter(stored.values())), ["topic"])
    columns = {measure: ScoreMatrix.columns(measure) for measure in measures}
    wanted = [name for names in columns.values() for name in names]
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, str(place)) for place, name in enumerate(wanted)}
        for done, sha256 in enumerate(stored.values(), 1):
            frame = files.read_frame(sha256, ["topic", *wanted])
            if not frame["topic"].equals(first["topic"]):
                raise ValueError("The runs were scored on different topics, and so cannot be compared.")
            for name, path in paths.items():
                with path.open("ab") as file:
                    file.write(frame[name].to_numpy().astype(float).tobytes())
            on_progress(done / len(stored))

        def by_topic(measure: str) -> dict[str, pl.DataFrame]:
            rows = {name: np.fromfile(paths[name]).reshape(len(stored), -1) for name in columns[measure]}
            return {
                run: pl.DataFrame([first["topic"], *(pl.Series(name, each[place]) for name, each in rows.items())])
                for place, run in enumerate(stored)
            }

        yield by_topic


def add_correlations(analyses: Sequence[Analysis]) -> None:
    for analysis in analyses:
        figures = analysis.overview.figures
        for measure, about in figures["measures"].items():
            about["other_measures"] = {
                other: correlation(figures, measure, figures, other)
                for other in figures["measures"]
                if other != measure
            }
            about["other_qrels"] = {
                other.version.qrels.name: correlation(figures, measure, other.overview.figures, measure)
                for other in analyses
                if other is not analysis
            }


def changes_since(previous: Publication, measures: Sequence[str], analyses: Sequence[Analysis]) -> dict[str, Any]:
    """What a correction changes, in aliases and counts."""
    tables = {table.name: table for table in previous.tables.select_related("version")}
    before, now = set(previous.runs.values_list("alias", flat=True)), set(analyses[0].by_topic)
    qrels = []
    for analysis in analyses:
        name = analysis.version.qrels.name
        change = {"name": name, "before": None, "after": analysis.version.number, "rescored": 0, "largest": 0.0}
        if old := tables.pop(name, None):
            then, runs = published_files.figures(old.figures)["runs"], analysis.overview.figures["runs"]
            shared = [measure for measure in measures if measure in previous.measures]
            moves = [
                max((abs(runs[run]["scores"][each] - then[run]["scores"][each]) for each in shared), default=0)
                for run in before & now
            ]
            change.update(
                before=old.version.number,
                rescored=sum(move > 1e-12 for move in moves),
                largest=max(moves, default=0.0),
                threshold_moved=old.settings["relevant_from"] != analysis.settings.relevant_from,
            )
        qrels.append(change)
    return {
        "since": previous.number,
        "runs_added": sorted(now - before),
        "runs_removed": len(before - now),
        "measures_added": [measure for measure in measures if measure not in previous.measures],
        "measures_removed": [measure for measure in previous.measures if measure not in measures],
        "qrels": qrels,
        "qrels_removed": list(tables),
    }


def _agreement(track: Track, version: QrelsVersion) -> dict[str, Any] | None:
    """Over all assessors together: a publication names none of them."""
    if not version.judgments:
        return None
    threshold = version.origin.get("threshold")
    threshold = track.relevant_from if threshold is None else threshold
    found = agreement(files.read_frame(version.judgments), threshold, track.grade_values)
    if not found.shared:
        return None
    return {**found.confusion.figures(threshold), "shared": found.shared, "alpha": found.alpha, "threshold": threshold}


def _competing_assessors(track: Track, version: QrelsVersion) -> int:
    """How many of those who judged belong to a team with runs in the track."""
    judged = {assessor["id"] for assessor in version.origin.get("assessors", []) if "id" in assessor}
    return sum(assessor.pk in judged for assessor, _team in competing_assessors(track))


def _reusability(
    track: Track,
    version: QrelsVersion,
    settings: ScoreSettings,
    measure: str,
    runs: Sequence[Run],
    aliases: Aliases,
    on_progress: Progress,
) -> dict[str, Any] | None:
    if not runs:
        return None
    parts = dropwhile(
        lambda part: not part["sources"].list.len().sum(), _pool_in_parts(track, aliases.teams, on_progress)
    )
    if (first := next(parts, None)) is None:
        return None
    copies = {aliases.runs[run.pk]: run.copy for run in runs}
    qrels = load_qrels(version.file)
    found = leave_one_team_out(
        {aliases.runs[run.pk]: aliases.teams[run.team_id] for run in runs},
        lambda run: load_run(copies[run], settings.removed_pairs, qrels.topics),
        chain([first], parts),
        qrels,
        measure,
        relevant_from=settings.relevant_from,
        judged_grades=settings.judged_grades,
        on_progress=lambda share: on_progress(0.3 + 0.7 * share),
    )
    teams = found.by_team.to_dicts()
    return {"measure": measure, "tau": found.tau, "rivals_rescored": found.rivals_rescored, "teams": teams}


def _pool_in_parts(track: Track, names: Mapping[int, str], on_progress: Progress) -> Iterator[pl.DataFrame]:
    """A team whose runs were all withdrawn has no alias, but what it pooled is still not another team's alone."""
    pool = pool_strata(track).select("topic", "document")
    for done in range(0, len(pool), PAIRS_AT_ONCE):
        part = with_teams(track, pool.slice(done, PAIRS_AT_ONCE))
        sources = pl.element().replace_strict(names, default=pl.element().cast(pl.String), return_dtype=pl.String)
        yield part.select("topic", "document", sources=pl.col("teams").list.eval(sources))
        on_progress(0.3 * done / len(pool))
