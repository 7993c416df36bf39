"""The job that takes a publication's snapshot. Nothing of it can be seen until all of it is there."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from tracks import files, jobs
from tracks.actions import audit
from tracks.actions.archives import let_go
from tracks.actions.locks import lock_track
from tracks.actions.publications import move_switches
from tracks.kinds import KINDS
from tracks.models import (
    Publication,
    PublishedQrels,
    PublishedRun,
    PublishedScore,
    PublishedTeam,
    QrelsVersion,
    Run,
)
from tracks.queries.aliases import Aliases, draw_aliases
from tracks.queries.analyses import Analysis, add_correlations, analyse, changes_since
from tracks.queries.pools import runs_that_fed
from tracks.queries.scores import ScoreSettings
from tracks.queries.topics import released_topics

CELLS_READ_AT_ONCE = 1 << 15


@jobs.handler("publish", _("Publishing results"))
def _publish(
    attempt: jobs.Attempt,
    run_ids: list[int],
    tables: list[tuple[int, dict[str, Any]]],
    measures: list[str],
    note: str,
    switches: dict[str, Any],
) -> None:
    job, track, chosen = attempt.job, attempt.job.track, set(run_ids)
    assert track is not None
    runs = [run for run in track.runs.select_related("team", "task").defer("problems") if run.pk in chosen]
    aliases = draw_aliases(track, runs)
    analyses: list[Analysis] = []

    def on_progress(share: float) -> None:
        attempt.progress((len(analyses) + share) / len(tables))

    for version_id, settings in tables:
        version = QrelsVersion.objects.select_related("qrels").get(pk=version_id)
        analysis = analyse(track, version, ScoreSettings.from_json(settings), measures, runs, aliases, on_progress)
        analyses.append(analysis)
    add_correlations(analyses)
    publication = Publication(
        track=track,
        created_by=job.user,
        title=track.title,
        campaign_title=track.campaign.title,
        ranked=KINDS[track.kind].ranked,
        measures=measures,
        share_judged=KINDS[track.kind].share_judged,
        max_depth=track.max_depth,
        topics=_keep_json([asdict(topic) for topic in released_topics(track)]),
        removed_pairs=analyses[0].settings.removed_pairs,
        note=note,
    )
    stored = [_table(publication, analysis) for analysis in analyses]

    with attempt.finishing() as result:
        lock_track(track)
        for draft in track.publications.filter(released_at=None):
            _discard(draft)
        publication.number = (track.publications.aggregate(last=Max("number"))["last"] or 0) + 1
        if previous := track.publications.order_by("-number").first():
            publication.changes = changes_since(previous, measures, analyses)
        publication.save()
        published = _store_runs(publication, runs, aliases)
        for table, analysis in zip(stored, analyses, strict=True):
            table.save()
            PublishedScore.objects.bulk_create(
                PublishedScore(table=table, run=run, by_topic=analysis.by_topic[run.alias]) for run in published
            )
        move_switches(job.user, publication, switches)
        result["publication"] = publication.number
        names = [table.name for table in stored]
        audit.record(job.user, track, "publish", number=publication.number, qrels=names, runs=len(runs), **switches)


def _table(publication: Publication, analysis: Analysis) -> PublishedQrels:
    return PublishedQrels(
        publication=publication,
        version=analysis.version,
        name=analysis.version.qrels.name,
        settings=asdict(analysis.settings),
        figures=_keep_json(analysis.overview.figures),
        spread=files.keep_written(analysis.overview.spread.write_parquet),
        pairs=files.keep_written(partial(analysis.overview.pairs.write_parquet, row_group_size=CELLS_READ_AT_ONCE)),
    )


def _store_runs(publication: Publication, runs: Sequence[Run], aliases: Aliases) -> list[PublishedRun]:
    track = publication.track
    revealed = set(PublishedTeam.objects.filter(publication__track=track, revealed=True).values_list("team", flat=True))
    teams = {
        team.pk: PublishedTeam(
            publication=publication,
            team=team,
            alias=aliases.teams[team.pk],
            name=team.name,
            revealed=team.pk in revealed,
        )
        for team in {run.team for run in runs}
    }
    PublishedTeam.objects.bulk_create(teams.values())
    fed = set(runs_that_fed(track).values_list("pk", flat=True))
    return PublishedRun.objects.bulk_create(
        PublishedRun(
            publication=publication,
            run=run,
            team=teams[run.team_id],
            alias=aliases.runs[run.pk],
            name=run.name,
            description=run.description,
            task=run.task.slug,
            task_title=run.task.title,
            type=run.type,
            late=run.late,
            baseline=run.baseline,
            pooled=run.pk in fed if fed else None,
            copy=run.copy,
        )
        for run in runs
    )


def _discard(draft: Publication) -> None:
    """A draft gives up its number to the next snapshot, so that readers count only what was released."""
    PublishedScore.objects.filter(table__publication=draft).delete()
    for rows in (draft.tables, draft.runs, draft.teams):
        rows.all().delete()
    let_go(draft.archive)
    draft.delete()


def _keep_json(value: Any) -> str:
    return files.keep(json.dumps(value, allow_nan=False).encode())
