"""A publication as one audience reads it. Names meet aliases here and nowhere else.

Whatever is built from an `Edition` cannot give away a name or a run that its reader may not see: it never had them.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from evaluation.formats.topics import Topic
from evaluation.qrels import Qrels
from evaluation.runs import Run as RankedRun
from evaluation.score_matrix import ScoreMatrix
from evaluation.significance import PairedTest, compare_two
from tracks import files
from tracks.access.results import Reading
from tracks.models import Publication, PublishedQrels, PublishedRun
from tracks.queries.qrels import load_qrels
from tracks.queries.runs import load_run
from tracks.queries.scores import ScoreSettings, prepared_scorer
from tracks.queries.tables import Heading, Row, ShownRun, Table
from tracks.refusals import Hidden


@dataclass(frozen=True, eq=False)
class PublishedTable(Table):
    edition: "Edition"
    settings: ScoreSettings
    grades: Mapping[int, str]
    size: int
    analyses: Mapping[str, Any]
    """The stored figures besides the rows. Empty for a team that sees only its own scores."""
    _stored: PublishedQrels
    _by_topic: Mapping[str, str]

    def row(self, run: str) -> Row:
        if run not in self.rows:
            raise Hidden
        return self.rows[run]

    def by_topic(self, run: str) -> pl.DataFrame:
        return files.read_frame(self._by_topic[self.row(run).run.id])

    def spread(self, measure: str) -> pl.DataFrame:
        """`topic` and the columns of `evaluation.overview.SPREAD`."""
        return files.read_frame(self._stored.spread).filter(measure=measure).drop("measure")

    def against_the_field(self, run: str, measure: str) -> pl.DataFrame:
        """`topic`, the run's `score`, the `best`, `median` and `worst` of all, and its `difference` from the median."""
        best, worst = ("highest", "lowest") if self.headings[measure].higher_is_better else ("lowest", "highest")
        own = self.by_topic(run)[measure]
        return self.spread(measure).select(
            "topic", score=own, best=best, median="median", worst=worst, difference=pl.lit(own) - pl.col("median")
        )

    def p_values(self, measure: str) -> tuple[list[str], np.ndarray]:
        """The tested runs, and the square of Tukey's p-values among them."""
        if self.edition.only_team:
            raise Hidden
        runs = self.analyses["tested"]
        return runs, files.read_frame(self._stored.pairs, [measure])[measure].to_numpy().reshape(len(runs), len(runs))

    def tukey_p(self, run_a: str, run_b: str, measure: str) -> float | None:
        """None where one of them was not tested with the rest, or the reader sees only one team."""
        if not (self.row(run_a).ranks and self.row(run_b).ranks):
            return None
        runs, square = self.p_values(measure)
        return float(square[runs.index(run_a), runs.index(run_b)])

    def matrix(self, runs: list[str], measure: str) -> ScoreMatrix:
        frames = {self.row(run).run.label: self.by_topic(run) for run in runs}
        return ScoreMatrix.of(frames, measure, relevant_from=self.relevant_from)

    def paired_test(self, run_a: str, run_b: str, measure: str) -> PairedTest:
        return compare_two(self.matrix([run_a, run_b], measure), *(self.rows[run].run.label for run in (run_a, run_b)))

    def curve(self, run: str, topic: str) -> pl.DataFrame:
        """The sawtooth, which tells where the relevant documents stand but not which they are."""
        if not self.edition.publication.ranked:
            raise Hidden
        return prepared_scorer(self._stored.version.file, self.settings).curve(self._topic_of(run, topic), topic)

    def ranking(self, run: str, topic: str) -> pl.DataFrame:
        """`rank`, `document`, `score` and, where the qrels are released, `grade`: null for one that was not judged."""
        if not self.edition.shows_run_files:
            raise Hidden
        ranking = self._topic_of(run, topic).ranking(topic).select("rank", "document", "score")
        if not self.edition.publication.release_qrels:
            return ranking
        judged = (pl.col("grade") >= 0) | pl.col("grade").is_in(self.settings.judged_grades)
        grades = self.released_qrels().only([topic]).frame.filter(judged).group_by("document").agg(pl.max("grade"))
        return ranking.join(grades, on="document", how="left", maintain_order="left")

    def released_qrels(self) -> Qrels:
        if not self.edition.publication.release_qrels:
            raise Hidden
        return load_qrels(self._stored.version.file)

    def _topic_of(self, run: str, topic: str) -> RankedRun:
        if topic not in self.by_topic(run)["topic"]:
            raise Hidden
        return self.edition._load(run, [topic])


class Edition:
    def __init__(self, publication: Publication, only_team: str = "") -> None:
        self.publication, self.only_team = publication, only_team
        stored = publication.runs.select_related("team").order_by("alias")
        published = list(stored.filter(team__alias=only_team) if only_team else stored)
        self._copies = {run.alias: run.copy for run in published}
        self.runs = _labelled([_shown(run, publication.anonymous and not only_team) for run in published])
        self.teams = {run.team_id: run.team for run in self.runs.values()}
        self.tables = {each.name: self._table(each) for each in publication.tables.select_related("version")}

    @property
    def shows_run_files(self) -> bool:
        return self.publication.release_runs or bool(self.only_team)

    def table(self, qrels: str = "") -> PublishedTable:
        """The table under those qrels, or else the first."""
        if qrels and qrels not in self.tables:
            raise Hidden
        return self.tables[qrels or next(iter(self.tables))]

    def released_run(self, run: str) -> RankedRun:
        """As it was scored, and with the name that the reader knows for its tag."""
        if not self.shows_run_files or run not in self.runs:
            raise Hidden
        return replace(self._load(run), tag=self.runs[run].name)

    def released_topics(self) -> list[Topic]:
        if not self.publication.release_topics:
            raise Hidden
        return list(self.topics.values())

    @cached_property
    def topics(self) -> dict[str, Topic]:
        """None, unless they are released."""
        stored = read_json(self.publication.topics) if self.publication.release_topics else []
        return {topic["id"]: Topic(**topic) for topic in stored}

    def _load(self, run: str, topics: list[str] | None = None) -> RankedRun:
        return load_run(self._copies[run], self.publication.removed_pairs, topics)

    def _table(self, stored: PublishedQrels) -> PublishedTable:
        figures, settings = read_json(stored.figures), ScoreSettings.from_json(stored.settings)
        rows = {
            alias: Row(self.runs[alias], **(own | {"ranks": {}, "top": ()} if self.only_team else own))
            for alias, own in figures.pop("runs").items()
            if alias in self.runs
        }
        return PublishedTable(
            qrels=stored.name,
            version=stored.version.number,
            topic_count=stored.version.topic_count,
            relevant_from=settings.relevant_from,
            models=figures["models"],
            headings={
                name: Heading(name, about["label"], about["higher_is_better"], about["is_count"])
                for name, about in figures["measures"].items()
            },
            share_judged=self.publication.share_judged,
            rows=rows,
            edition=self,
            settings=settings,
            grades={grade["value"]: grade["label"] for grade in stored.version.grades},
            size=stored.version.size,
            analyses={} if self.only_team else figures,
            _stored=stored,
            _by_topic=dict(stored.scores.values_list("run__alias", "by_topic")),
        )


def edition_for(reading: Reading) -> Edition:
    return _edition(reading.publication, reading.publication.stamp, reading.only_team)


def read_json(sha256: str) -> Any:
    with files.open_kept(sha256) as file:
        return json.load(file)


@lru_cache(maxsize=16)
def _edition(publication: Publication, stamp: str, only_team: str) -> Edition:
    return Edition(publication, only_team)


def _shown(run: PublishedRun, anonymous: bool) -> ShownRun:
    named = run.team.revealed or not anonymous
    return ShownRun(
        id=run.alias,
        name=run.name if named else run.alias,
        team=run.team.name if named else run.team.alias,
        team_id=run.team.alias,
        description=run.description if named else "",
        task=run.task,
        task_title=run.task_title,
        type=run.type,
        late=run.late,
        baseline=run.baseline,
        pooled=run.pooled,
    )


def _labelled(runs: list[ShownRun]) -> dict[str, ShownRun]:
    """Two teams may give their runs one name."""
    names = Counter(run.name for run in runs)
    labels = {run.id: run.name if names[run.name] == 1 else f"{run.name} ({run.team})" for run in runs}
    if len(set(labels.values())) < len(runs):
        labels = {run.id: f"{run.name} ({run.id})" for run in runs}
    return {run.id: replace(run, label=labels[run.id]) for run in runs}
