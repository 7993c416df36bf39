"""Scores as they stand now: a leaderboard's table, and what an organiser sees before publishing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from evaluation.correlation import ranks
from evaluation.measures import parse_measure
from tracks.access.results import latest_release, may_see_live_table
from tracks.access.standing import Standing
from tracks.kinds import KINDS
from tracks.models import Publication, PublishedRun, QrelsVersion, Run, Score
from tracks.prepared import prepared
from tracks.queries.qrels import versions_in_force
from tracks.queries.scores import ScoreSettings, scores_under
from tracks.queries.tables import Heading, Row, ShownRun, Table
from tracks.refusals import Hidden

NAMELESS = "–"
_FIELDS = ("pk", "name", "team__name", "team", "task__slug", "task__title", "type", "late", "baseline")


def live_table(who: Standing, qrels: str = "") -> Table | None:
    """The runs that the latest release lacks, on the primary qrels, or None where there are no qrels yet.

    It holds means only: scores by topic would let a team work out the hidden labels.
    """
    if not may_see_live_table(who):
        raise Hidden
    if qrels and not (who.organises or who.track.qrels_sets.filter(name=qrels, primary=True).exists()):
        raise Hidden  # Other qrels may be labels held out for the final ranking.
    latest = latest_release(who)
    table = _table(who, qrels, latest)
    if table and (latest.anonymous if latest else who.track.anonymous):
        return _masked(table, who, latest)
    return table


def current_table(who: Standing, qrels: str = "") -> Table | None:
    """Every scored run under its own name, for an organiser."""
    who.require_organiser()
    return _table(who, qrels, None)


def _table(who: Standing, qrels: str, published: Publication | None) -> Table | None:
    track = who.track
    version = next((each for each in versions_in_force(track.pk) if qrels in ("", each.qrels.name)), None)
    if version is None:
        if qrels:
            raise Hidden
        return None
    settings = ScoreSettings.of(track, version)
    # The runs are read every time, and the table is made anew only if they differ.
    runs = tuple(_scored_runs(version.pk, settings.digest, published.pk if published else 0))
    return _made(version, version.qrels.name, version.created_at, settings, tuple(track.measures), track.kind, runs)


@prepared
def _scored_runs(version: int, settings: str, other_publication: int) -> QuerySet[Score, tuple[Any, ...]]:
    scores = Score.objects.filter(qrels=version, settings=settings, run__state=Run.State.ACCEPTED)
    unpublished = scores.exclude(run__in=PublishedRun.objects.filter(publication=other_publication).values("run"))
    return unpublished.values_list(*(f"run__{name}" for name in _FIELDS), "by_topic")


@lru_cache(maxsize=8)
def _made(
    version: QrelsVersion,
    qrels: str,
    created_at: object,
    settings: ScoreSettings,
    measures: tuple[str, ...],
    kind: str,
    runs: tuple[tuple[Any, ...], ...],
) -> Table:
    """A version is equal to any other with its id, which a restored site may have given to another: hence its date."""
    means = _means(version, settings, [run[-1] for run in runs])
    rows = [
        Row(
            ShownRun(str(pk), name, team, str(team_id), task, title, type, late, baseline),
            means[file],
            {},
            {},
            (),
        )
        for pk, name, team, team_id, task, title, type, late, baseline, file in sorted(runs)
    ]
    headings = {}
    for name in measures:
        measure = parse_measure(name)
        headings[name] = Heading(
            name, measure.label(settings.relevant_from), measure.higher_is_better, measure.is_count
        )
    for late in (False, True):
        group = [row for row in rows if row.run.late == late]
        for name, heading in headings.items():
            merit = np.array([row.scores[name] for row in group]) * (1 if heading.higher_is_better else -1)
            for row, rank in zip(group, ranks(merit).tolist(), strict=True):
                row.ranks[name] = (rank,)  # type: ignore[index]
    return Table(
        qrels=qrels,
        version=version.number,
        topic_count=version.topic_count,
        relevant_from=settings.relevant_from,
        models=version.model_names,
        headings=headings,
        share_judged=KINDS[kind].share_judged,
        rows={row.run.id: row for row in rows},
    )


def _means(version: QrelsVersion, settings: ScoreSettings, files: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
    """By the file of scores by topic, from which they follow. So a new run costs the reading of its own means only."""
    known = _known_means(version.file, settings)
    if missing := [file for file in files if file not in known]:
        scores = scores_under(version, settings)
        wanted = scores.filter(by_topic__in=missing) if len(missing) < 100 else scores
        texts = wanted.values_list("by_topic", Cast("means", TextField()))
        known.update((file, orjson.loads(text)) for file, text in texts)
    return known


@lru_cache(maxsize=8)
def _known_means(qrels_file: str, settings: ScoreSettings) -> dict[str, Mapping[str, float]]:
    return {}


def _masked(table: Table, who: Standing, latest: Publication | None) -> Table:
    """Only a team that has revealed itself is named, and the reader's own. Runs keep no trace of their order.

    An alias would not do: whoever knows when a team sent a run, or what it scored, would learn the team's alias.
    """
    named = set(latest.teams.filter(revealed=True).values_list("team", flat=True)) if latest else set()
    if who.team:
        named.add(who.team.pk)
    return _naming_only(table, frozenset(map(str, named)))


@lru_cache(maxsize=8)
def _naming_only(table: Table, teams: frozenset[str]) -> Table:
    rows = {}
    for row in sorted(table.rows.values(), key=lambda row: [row.scores[name] for name in table.headings]):
        if row.run.team_id not in teams:
            row = row._replace(run=row.run._replace(name=NAMELESS, team=NAMELESS))
        rows[row.run.id] = row
    return replace(table, rows=rows)
