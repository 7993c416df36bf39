"""A publication as one audience reads it. Names meet aliases here and nowhere else.

Whatever is built from an `Edition` cannot give away a name or a run that its reader may not see: it never had them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl
from django.db.models import QuerySet

from evaluation.formats.topics import Topic
from evaluation.overview import differing
from evaluation.qrels import Qrels
from evaluation.runs import Run as RankedRun
from evaluation.score_matrix import ScoreMatrix
from evaluation.scoring import Scorer
from evaluation.significance import PairedTest, compare_two
from tracks import files
from tracks.access.results import Reading
from tracks.models import Publication, PublishedQrels, PublishedRun, PublishedScore, PublishedTeam
from tracks.prepared import prepared
from tracks.queries import published_files
from tracks.queries.published_files import Spread
from tracks.queries.scores import ScoreSettings
from tracks.queries.tables import Heading, Row, ShownRun, Table
from tracks.queries.topic_blocks import topic_blocks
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

    def row(self, run: str) -> Row:
        if run not in self.rows:
            raise Hidden
        return self.rows[run]

    def by_topic(self, run: str) -> pl.DataFrame:
        """`topic` and everything that was scored."""
        return files.read_frame(self._file_of(run))

    def scores_by_topic(self, run: str) -> Mapping[str, np.ndarray]:
        """The table's measures, in the order of `spread.topics`."""
        return published_files.scores(self._file_of(run), self._columns)

    @property
    def spread(self) -> Spread:
        return published_files.spread(self._stored.spread, tuple(self.headings))

    def place_of(self, topic: str) -> int:
        if (place := self.spread.topics.index_of(topic)) is None:
            raise Hidden
        return place

    def against_the_field(self, run: str, measure: str) -> dict[str, np.ndarray]:
        """By topic: the run's `score`, the `best`, `median` and `worst`, and its `difference` from the median."""
        lowest, _, median, _, highest = self.spread.quartiles[measure]
        best, worst = (highest, lowest) if self.headings[measure].higher_is_better else (lowest, highest)
        score = self.scores_by_topic(run)[measure]
        return {"score": score, "best": best, "median": median, "worst": worst, "difference": score - median}

    def p_values(self, measure: str, rows: range | None = None) -> np.ndarray:
        """The square of Tukey's p-values, or some of its rows, in the order of `analyses["tested"]`."""
        if self.edition.only_team:
            raise Hidden
        runs = len(self.analyses["tested"])
        return published_files.p_values(self._stored.pairs, measure, runs, range(runs) if rows is None else rows)

    def p_values_among(self, runs: Sequence[str], measure: str) -> np.ndarray:
        places = np.array([self._tested[run] for run in runs], dtype=int)
        rows = range(places.min(), places.max() + 1) if runs else range(0)
        return np.asarray(self.p_values(measure, rows)[np.ix_(places - rows.start, places)])

    def differing_pairs(self, measure: str) -> int:
        stored: int | None = self.analyses["measures"][measure].get("differing")
        return differing(self.p_values(measure)) if stored is None else stored

    def tukey_p(self, run_a: str, run_b: str, measure: str) -> float | None:
        """None where one of them was not tested with the rest, or the reader sees only one team."""
        if not (self.row(run_a).ranks and self.row(run_b).ranks):
            return None
        place = self._tested[run_a]
        return float(self.p_values(measure, range(place, place + 1))[0, self._tested[run_b]])

    def paired_test(self, run_a: str, run_b: str, measure: str) -> PairedTest:
        stored = tuple((self.row(run).run.label, self._file_of(run)) for run in (run_a, run_b))
        return _paired_test(stored, self.spread, self._columns, measure, self.relevant_from)

    def curve(self, run: str, topic: str) -> pl.DataFrame:
        """The sawtooth, which tells where the relevant documents stand but not which they are."""
        if not self.edition.publication.ranked:
            raise Hidden
        ranking, qrels = self._topic_of(run, topic), published_files.topic_of_qrels(self._stored.version.file, topic)
        scorer = Scorer(qrels, ["AP"], relevant_from=self.relevant_from, judged_grades=self.settings.judged_grades)
        return scorer.curve(ranking, topic)

    def ranking(self, run: str, topic: str) -> pl.DataFrame:
        """`rank`, `document`, `score` and, where the qrels are released, `grade`: null for one that was not judged."""
        if not self.edition.shows_run_files:
            raise Hidden
        ranking = self._topic_of(run, topic).ranking(topic)[["rank", "document", "score"]]
        if not self.edition.publication.release_qrels:
            return ranking
        judged = (pl.col("grade") >= 0) | pl.col("grade").is_in(self.settings.judged_grades)
        grades = published_files.topic_of_qrels(self._stored.version.file, topic).grouped.rows.lazy().filter(judged)
        highest = grades.group_by("document").agg(pl.max("grade"))
        return ranking.lazy().join(highest, on="document", how="left", maintain_order="left").collect()

    def released_qrels(self) -> Iterator[Qrels]:
        """Some whole topics at a time. They are refused at once, but read only when the first are asked for."""
        if not self.edition.publication.release_qrels:
            raise Hidden
        return map(Qrels, topic_blocks(self._stored.version.file))

    def _file_of(self, run: str) -> str:
        return _scores_file.one(self._stored.pk, self.edition.publication.pk, self.row(run).run.id)

    @cached_property
    def _columns(self) -> tuple[str, ...]:
        return tuple(column for measure in self.headings for column in ScoreMatrix.columns(measure))

    @cached_property
    def _tested(self) -> dict[str, int]:
        return {run: place for place, run in enumerate(self.analyses["tested"])}

    def _topic_of(self, run: str, topic: str) -> RankedRun:
        self.place_of(topic)
        copy = _copy.one(self.edition.publication.pk, self.row(run).run.id)
        return published_files.topic_of_run(copy, self.edition.publication.removed_pairs, topic)


class Edition:
    def __init__(self, publication: Publication, only_team: str = "") -> None:
        self.publication, self.only_team = publication, only_team
        self.runs = _labelled(_shown(publication, only_team))
        self.teams = {run.team_id: run.team for run in self.runs.values()}
        self.tables = {each.name: self._table(each) for each in _tables(publication.pk)}

    @property
    def shows_run_files(self) -> bool:
        return self.publication.release_runs or bool(self.only_team)

    def table(self, qrels: str = "") -> PublishedTable:
        """The table under those qrels, or else the first."""
        if qrels and qrels not in self.tables:
            raise Hidden
        return self.tables[qrels or next(iter(self.tables))]

    def released_run(self, run: str) -> Iterator[RankedRun]:
        """As it was scored, with the name that the reader knows for its tag, and in blocks like `released_qrels`."""
        if not self.shows_run_files or run not in self.runs:
            raise Hidden
        return _run_in_blocks(_copy.one(self.publication.pk, run), self.publication.removed_pairs, self.runs[run].name)

    def released_topics(self) -> Iterator[Topic]:
        if not self.publication.release_topics:
            raise Hidden
        return (Topic(**topic) for topic in self.topics.values())

    @property
    def topics(self) -> Mapping[str, Mapping[str, Any]]:
        """The fields of each `Topic`, by its id. There are none unless they are released."""
        return published_files.topics(self.publication.topics) if self.publication.release_topics else {}

    def _table(self, stored: PublishedQrels) -> PublishedTable:
        figures, settings = published_files.figures(stored.figures), ScoreSettings.from_json(stored.settings)
        tested = not self.only_team
        rows = {
            alias: Row(
                self.runs[alias],
                own["scores"],
                own["ranks"] if tested else {},
                own["intervals"],
                own["top"] if tested else (),
            )
            for alias, own in figures["runs"].items()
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
        )


def edition_for(reading: Reading) -> Edition:
    return _edition(reading.publication, reading.publication.stamp, reading.only_team)


@lru_cache(maxsize=32)
def _edition(publication: Publication, stamp: str, only_team: str) -> Edition:
    return Edition(publication, only_team)


@prepared
def _tables(publication: int) -> QuerySet[PublishedQrels]:
    return PublishedQrels.objects.filter(publication=publication).select_related("version")


@prepared
def _teams(publication: int) -> QuerySet[PublishedTeam, tuple[int, str, str, bool]]:
    return PublishedTeam.objects.filter(publication=publication).values_list("pk", "alias", "name", "revealed")


@prepared
def _runs(publication: int) -> QuerySet[PublishedRun, tuple[Any, ...]]:
    facts = ("alias", "name", "team", "description", "task", "task_title", "type", "late", "baseline", "pooled")
    return PublishedRun.objects.filter(publication=publication).values_list(*facts)


@prepared
def _copy(publication: int, alias: str) -> QuerySet[PublishedRun, str]:
    return PublishedRun.objects.filter(publication=publication, alias=alias).values_list("copy", flat=True)


@prepared
def _scores_file(table: int, publication: int, alias: str) -> QuerySet[PublishedScore, str]:
    scores = PublishedScore.objects.filter(table=table, run__publication=publication, run__alias=alias)
    return scores.values_list("by_topic", flat=True)


@lru_cache(maxsize=64)
def _paired_test(
    stored: tuple[tuple[str, str], ...], spread: Spread, columns: tuple[str, ...], measure: str, relevant_from: int
) -> PairedTest:
    """`stored` has each run's label and file."""
    frames = {
        label: pl.DataFrame({"topic": spread.topics, **published_files.scores(file, columns)}) for label, file in stored
    }
    return compare_two(ScoreMatrix.of(frames, measure, relevant_from=relevant_from), *frames)


def _run_in_blocks(copy: str, removed_pairs: str, tag: str) -> Iterator[RankedRun]:
    removed = files.read_frame(removed_pairs) if removed_pairs else None
    for rows in topic_blocks(copy):
        block = RankedRun(rows, is_ordered=True, tag=tag)
        yield block if removed is None else block.without(removed)


def _shown(publication: Publication, only_team: str) -> list[ShownRun]:
    aliases, names = {}, {}
    for team, alias, name, revealed in _teams(publication.pk):
        if only_team in ("", alias):
            aliases[team] = alias
            if revealed or only_team or not publication.anonymous:
                names[team] = name
    shown = [
        ShownRun(alias, name, names[team], aliases[team], task, title, type, late, baseline, pooled, description, name)
        if team in names
        else ShownRun(alias, alias, aliases[team], aliases[team], task, title, type, late, baseline, pooled, "", alias)
        for alias, name, team, description, task, title, type, late, baseline, pooled in _runs(publication.pk)
        if team in aliases
    ]
    return sorted(shown)


def _labelled(runs: list[ShownRun]) -> dict[str, ShownRun]:
    """Two teams may give their runs one name."""
    names = Counter([run.name for run in runs])
    runs = [run if names[run.name] == 1 else run._replace(label=f"{run.name} ({run.team})") for run in runs]
    if len({run.label for run in runs}) < len(runs):
        runs = [run._replace(label=f"{run.name} ({run.id})") for run in runs]
    return {run.id: run for run in runs}
