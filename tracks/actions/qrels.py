"""A track's named qrels: a new version, whether frozen or imported, and which versions are in force."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from evaluation.measures import parse_measure
from evaluation.problems import Problem
from evaluation.qrels import Qrels
from evaluation.qrels_changes import set_side_by_side
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.rounds import update_later_rounds
from tracks.actions.scores import score_missing
from tracks.models import QrelsSet, QrelsVersion, Track
from tracks.queries.qrels import all_versions, current_versions, load_qrels
from tracks.queries.qrels_versions import count_grades, judged_grades
from tracks.queries.scores import ScoreSettings, prepared_scorer
from tracks.refusals import Conflict, Refused, validate

DEFAULT_NAME = "main"


def check_name(name: str) -> None:
    validate(QrelsSet(name=name))


def finish_with_qrels(
    attempt: jobs.Attempt, name: str, qrels: Qrels, warnings: Iterable[Problem] = (), **fields: Any
) -> None:
    """End a job by making `qrels` the current version of that name. The job is done when every run is scored.

    `fields` are those of `QrelsVersion`: its origin at least. The track's first qrels become its primary ones.
    """
    job = attempt.job
    assert job.track is not None
    version = QrelsVersion(
        file=files.keep_written(qrels.write_parquet),
        size=len(qrels),
        topic_count=len(qrels.topics),
        highest_grade=int(qrels.grouped.rows["grade"].to_numpy().max()),
        counts=files.keep_written(count_grades(qrels).write_parquet),
        created_by=job.user,
        **{"grades": job.track.grades, **fields},
    )
    # Preparing the scorer refuses a measure that does not suit these qrels, before they displace any that it does.
    prepared_scorer(version.file, ScoreSettings.of(job.track, version))
    _compare_ahead(job.track, name, version, qrels)
    with attempt.finishing(warnings) as result:
        track = lock_track(job.track)
        refuse_unreachable(track, name, version.highest_grade, version.relevant_from)
        named = QrelsSet.objects.get_or_create(
            track=track, name=name, defaults={"primary": not track.qrels_sets.exists()}
        )[0]
        version.qrels, version.number = named, named.versions.count() + 1
        version.save()
        named.current = version
        named.save(update_fields=["current"])
        result.update(qrels=name, version=version.number)
        audit.record(job.user, track, job.kind, **result)
        score_missing(track, parent=job)
        update_later_rounds(track, parent=job)


def _compare_ahead(track: Track, name: str, version: QrelsVersion, qrels: Qrels) -> None:
    """With the last version of that name or, for a new name, with the primary qrels."""
    version.replaced = all_versions(track).filter(qrels__name=name).first() or current_versions(track).first()
    if version.replaced:
        judged = judged_grades(version.replaced, version)
        moves, changes = set_side_by_side(load_qrels(version.replaced.file), qrels, judged)
        version.moves = files.keep_written(moves.write_parquet)
        version.changes = files.keep_written(lambda path: changes.write_parquet(path, row_group_size=10_000))


@transaction.atomic
def make_primary(who: Standing, named: QrelsSet) -> None:
    who.require_organiser()
    track = lock_track(who.track)
    named.refresh_from_db()
    if named.current_id is None:
        raise Conflict(_("These qrels are retired. Put one of their versions back in force first."))
    if not named.primary:
        track.qrels_sets.filter(primary=True).update(primary=False)
        named.primary = True
        named.save(update_fields=["primary"])
        audit.record(who.user, track, "make_qrels_primary", qrels=named.name)


@transaction.atomic
def use_version(who: Standing, version: QrelsVersion) -> None:
    """Go back to an earlier version, or bring retired qrels back. Runs that it has not scored are scored."""
    who.require_organiser()
    track, named = lock_track(who.track), version.qrels
    refuse_unreachable(track, named.name, version.highest_grade, version.relevant_from)
    named.current = version
    named.save(update_fields=["current"])
    audit.record(who.user, track, "use_qrels_version", qrels=named.name, version=version.number)
    score_missing(track)
    update_later_rounds(track)


@transaction.atomic
def retire_qrels(who: Standing, named: QrelsSet) -> None:
    """Stop scoring runs on them. Their versions, and any publication of those, stay."""
    who.require_organiser()
    track = lock_track(who.track)
    named.refresh_from_db()
    if named.primary:
        raise Conflict(_("The primary qrels cannot be retired. Make other qrels primary first."))
    named.current = None
    named.save(update_fields=["current"])
    audit.record(who.user, track, "retire_qrels", qrels=named.name)
    update_later_rounds(track)


def refuse_unreachable_measures(track: Track) -> None:
    """For a change of the track's measures or threshold: each of its qrels must still suit them."""
    for version in current_versions(track):
        refuse_unreachable(track, version.qrels.name, version.highest_grade, version.relevant_from)


def refuse_unreachable(track: Track, name: str, highest: int, relevant_from: int | None) -> None:
    """A threshold above every grade would give each run a score of 0 that looks like a result."""
    usual = track.relevant_from if relevant_from is None else relevant_from
    values = {"qrels": name, "highest": highest}
    if usual > highest:
        message = _(
            "No document in the qrels “%(qrels)s” is relevant: the lowest relevant grade is %(threshold)s, and their "
            "highest grade is %(highest)s. Lower the threshold, or use other qrels."
        )
        raise Refused(message % {**values, "threshold": usual}, "relevant_from")
    for measure in track.measures:
        threshold = parse_measure(measure).threshold(usual)
        if threshold is not None and threshold > highest:
            message = _(
                "%(measure)s counts grades from %(threshold)s as relevant, and the highest grade in the qrels "
                "“%(qrels)s” is %(highest)s, so every run would score 0. Change the measure, or use other qrels."
            )
            raise Refused(message % {**values, "measure": measure, "threshold": threshold}, "measures")
