"""Importing judgments that were made elsewhere, by people or by a model, under an assessor's name."""

from typing import Any

import polars as pl
from django.core.files import File
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.coverage import some
from evaluation.formats.qrels import read_judgments
from evaluation.ids import suggest_rewrite
from evaluation.merging import PAIR
from evaluation.problems import gettext_noop
from evaluation.qrels import UNJUDGED, Qrels
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.imports import FIRST_RECORDS, Reading, importer, start_import
from tracks.actions.judgments import append_judgments
from tracks.actions.locks import lock_track
from tracks.bulk import give_way, listed
from tracks.models import Assessor, Import, Job, JudgmentImport, Track
from tracks.queries.judgments import current_judgments
from tracks.queries.pools import pooled_pairs
from tracks.refusals import Refused, validate

ROWS_IN_A_BATCH = 2000

NAMELESS = gettext_noop("The file does not say whose judgments these are. Give the assessor's name.")
SEVERAL_NAMES = gettext_noop("The file's assessor column has several names. Leave the name blank to use them.")
UNKNOWN_TOPICS = gettext_noop(
    "Topics that the track does not have (%(count)s): %(ids)s. Import those topics first, or skip bad records."
)
SKIPPED_TOPICS = gettext_noop("The judgments of topics that the track does not have are left out (%(count)s): %(ids)s.")
NOTHING_LEFT = gettext_noop("The file has no judgment of any topic of the track.")
NEAR_MATCH = gettext_noop(
    "The file has the id %(found)s where the track has %(expected)s. Rewrite its ids with %(rule)s."
)
SUPERSEDES = gettext_noop("Grades that %(assessor)s gave before and that this file changes: %(count)s.")


def import_judgments(who: Standing, file: File, *, assessor: str = "", model: bool = False, **options: Any) -> Job:
    """Under the name `assessor` or, with none, those in the file's `assessor` column. A new name makes an assessor."""
    who.require_organiser()
    if assessor := " ".join(assessor.split()):
        _assessor(who.track, assessor, model)
    return start_import(who, Import.Kind.JUDGMENTS, file, assessor=assessor, model=model, **options)


@importer(Import.Kind.JUDGMENTS, gettext_lazy("Importing judgments"))
def _import(reading: Reading) -> None:
    track, options = reading.track, reading.options
    with reading.source() as source:
        found = read_judgments(
            source,
            grades=track.grade_values,
            skip_bad=options.skip_bad,
            rewrite_topics=options.rule("rewrite_topics"),
            rewrite_documents=options.rule("rewrite_documents"),
        )
    reading.problems += [warning for qrels in found.values() for warning in qrels.warnings]
    if options.assessor and len(found) > 1:
        reading.note("several-assessors", SEVERAL_NAMES, refuse=True)
    elif "" in found and not options.assessor:
        reading.note("no-assessor", NAMELESS, refuse=True)
    labels = pl.concat(_labels(options.assessor or name, qrels) for name, qrels in found.items())
    labels = _of_known_topics(reading, labels)
    if labels.select(pl.struct(*PAIR, "assessor").is_duplicated().any()).item() and not options.assessor:
        raise Refused(_("The file spells one assessor's name in two ways, and judges a document under both."))
    _summarise(reading, labels)
    if reading.stops_here():
        return

    attempt, written = reading.attempt, 0
    parts = labels.sort(PAIR).partition_by("assessor", as_dict=True)
    with attempt.holding():
        lock_track(track)
        assessors = [_assessor(track, str(name), options.model) for (name,) in parts]
        for assessor in assessors:
            if assessor.pk is None:
                assessor.save()
            JudgmentImport.objects.update_or_create(assessor=assessor, defaults={"file_name": reading.record.name})
    for assessor, part in zip(assessors, parts.values(), strict=True):
        for batch in part.iter_slices(ROWS_IN_A_BATCH):
            with attempt.holding():
                append_judgments(assessor, batch)
            written += len(batch)
            if written < len(labels):
                give_way()
            attempt.progress(written / len(labels))
    with attempt.finishing(reading.problems):
        JudgmentImport.objects.filter(assessor__in=assessors).delete()
        details = {"file": reading.record.name, "judgments": written, "assessors": [each.pk for each in assessors]}
        audit.record(reading.user, track, "import_judgments", **details)


def _assessor(track: Track, name: str, model: bool) -> Assessor:
    """The assessor of that name, or a new one, unsaved. A model's labels never go under a person's name."""
    assessor = track.assessors.filter(name=name).first()
    if assessor is None:
        assessor = Assessor(track=track, name=name, kind=Assessor.Kind.MODEL if model else Assessor.Kind.IMPORT)
        validate(assessor)
    elif model and assessor.kind != Assessor.Kind.MODEL:
        raise Refused(_("%(name)s is not a model. Give the model a name of its own.") % {"name": name}, "assessor")
    return assessor


def _labels(assessor: str, qrels: Qrels) -> pl.DataFrame:
    """-1 is "cannot be judged", except in a stratified file, where it marks what nobody was asked."""
    grade = pl.col("grade").cast(pl.Int64)
    frame = qrels.frame.filter(grade != UNJUDGED) if "stratum" in qrels.grouped.rows else qrels.frame
    name = pl.lit(" ".join(assessor.split()), pl.String)
    return frame.select(pl.col(PAIR).cast(pl.String), grade=pl.when(grade != UNJUDGED).then(grade), assessor=name)


def _of_known_topics(reading: Reading, labels: pl.DataFrame) -> pl.DataFrame:
    known, topics = set(reading.track.topics.values_list("name", flat=True)), set(labels["topic"].unique())
    if unknown := sorted(topics - known):
        if rule := suggest_rewrite(topics, known):
            example = next(topic for topic in unknown if rule(topic) in known)
            reading.near_match("rewrite_topics", rule, example, NEAR_MATCH, refuse=True)
        skip, ids = reading.options.skip_bad, some(unknown)
        template = SKIPPED_TOPICS if skip else UNKNOWN_TOPICS
        reading.note("unknown-topics", template, refuse=not skip, count=len(unknown), ids=ids)
    if not topics & known:
        reading.note("no-known-topic", NOTHING_LEFT, refuse=True)
    return labels.filter(pl.col("topic").is_in(list(known)))


def _summarise(reading: Reading, labels: pl.DataFrame) -> None:
    track = reading.track
    known = track.assessors.filter(name__in=listed(labels["assessor"].unique())).values_list("pk", flat=True)
    current = current_judgments(track, list(known))
    assessors = []
    for (name,), theirs in labels.filter(pl.col("assessor") != "").group_by("assessor", maintain_order=True):
        assessor = _assessor(track, str(name), reading.options.model)
        both = theirs.unique(PAIR).join(current.filter(assessor=assessor.pk or 0), on=PAIR, suffix="_before")
        if changed := len(both.filter(pl.col("grade").ne_missing(pl.col("grade_before")))):
            reading.note("supersedes", SUPERSEDES, count=changed, assessor=assessor.name)
        about = {"name": assessor.name, "kind": assessor.kind, "new": assessor.pk is None}
        assessors.append(
            about | {"added": len(theirs) - len(both), "changed": changed, "unchanged": len(both) - changed}
        )
    pool = pooled_pairs(track)
    outside = labels.join(pool, on=PAIR, how="anti") if len(pool) else labels.clear()
    if 2 * len(outside) > len(labels) and (rule := suggest_rewrite(set(labels["document"]), set(pool["document"]))):
        pooled = set(pool["document"])
        if example := next((name for name in outside["document"] if name not in pooled and rule(name) in pooled), None):
            reading.near_match("rewrite_documents", rule, example, NEAR_MATCH, refuse=True)
    reading.found(
        labels.head(FIRST_RECORDS).to_dicts(),
        count=len(labels),
        topics=labels["topic"].n_unique(),
        outside_pool=len(outside),
        grades=labels["grade"].value_counts().sort("grade", nulls_last=True).to_dicts(),
        assessors=assessors,
    )
