"""Which scores hold for a track now, and the settings that they name."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, Self

from django.db.models import QuerySet

from evaluation.scoring import REVISION, Scorer, Scores
from tracks import files
from tracks.kinds import KINDS
from tracks.models import QrelsVersion, Run, Score, Track
from tracks.queries.qrels import load_qrels
from tracks.queries.runs import load_run


@dataclass(frozen=True)
class ScoreSettings:
    """Everything besides the run and the qrels that a score depends on."""

    measures: tuple[str, ...]
    relevant_from: int
    judged_grades: tuple[int, ...]
    """The scale's negative grades. Any other negative grade means pooled but not judged."""
    removed_pairs: str
    revision: int = REVISION

    @classmethod
    def of(cls, track: Track, version: QrelsVersion) -> Self:
        kind = KINDS[track.kind]
        return cls(
            measures=tuple(sorted({*track.measures, kind.share_judged, *kind.graph_measures})),
            relevant_from=track.relevant_from if version.relevant_from is None else version.relevant_from,
            judged_grades=tuple(grade["value"] for grade in version.grades if grade["value"] < 0),
            removed_pairs=track.removed_pairs,
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "measures": tuple(stored["measures"]), "judged_grades": tuple(stored["judged_grades"])})

    def under_this_scorer(self) -> Self:
        """A job may have been queued before an upgrade."""
        return replace(self, revision=REVISION)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()


def scores_under(version: QrelsVersion, settings: ScoreSettings) -> QuerySet[Score]:
    return Score.objects.filter(qrels=version, settings=settings.digest)


def unscored_runs(track: Track, version: QrelsVersion, settings: ScoreSettings) -> QuerySet[Run]:
    return track.runs.filter(state=Run.State.ACCEPTED).exclude(pk__in=scores_under(version, settings).values("run"))


@lru_cache(maxsize=2)
def prepared_scorer(qrels_file: str, settings: ScoreSettings) -> Scorer:
    """Kept between jobs. A stored file never changes, so the cache cannot go stale."""
    return Scorer(
        load_qrels(qrels_file),
        settings.measures,
        relevant_from=settings.relevant_from,
        judged_grades=settings.judged_grades,
    )


def score_run(scorer: Scorer, copy: str, settings: ScoreSettings) -> Scores:
    if settings.removed_pairs:
        return scorer.score(load_run(copy, settings.removed_pairs))
    with files.kept_path(copy) as path:
        return scorer.score_parquet(path)
