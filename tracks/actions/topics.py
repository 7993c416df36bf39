"""Importing, rewording, dropping and releasing topics."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.coverage import some
from evaluation.formats.faults import NOT_STORABLE
from evaluation.formats.topics import Topic as TopicText
from evaluation.formats.topics import read_topics
from evaluation.ids import suggest_rewrite
from evaluation.problems import gettext_noop
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.imports import FIRST_RECORDS, Reading, importer, start_import
from tracks.actions.locks import lock_track
from tracks.bulk import insert_new
from tracks.models import Job, ReleasedField, Topic, Track, User
from tracks.models.runs import STANDING_STATES
from tracks.queries.topics import extra_fields, released_fields
from tracks.refusals import Conflict, Hidden, Refused

WORDING = ["title", "description", "narrative", "extra"]
ROWS_IN_A_QUERY = 1000

NEAR_MATCH = gettext_noop(
    "Topic %(found)s nearly matches the track's topic %(expected)s, and would be added beside it. "
    "Rewrite the topic ids with %(rule)s, or choose to keep the ids as they are."
)
REWORDS_JUDGED = gettext_noop(
    "The file rewords topics that already have judgments: %(topics)s. Those judgments stay in force."
)
ALREADY_RELEASED = gettext_noop("Teams will get these fields too, because they are released: %(fields)s.")


@dataclass
class _Changes:
    added: list[TopicText]
    changed: list[Topic]
    unchanged: int
    removed: list[int]

    @property
    def counts(self) -> dict[str, int]:
        added, changed, removed = len(self.added), len(self.changed), len(self.removed)
        return {"added": added, "changed": changed, "unchanged": self.unchanged, "removed": removed}


def import_topics(who: Standing, file: File, *, preview: bool = False, **options: Any) -> Job:
    return start_import(who, "topics", file, preview=preview, **options)


@importer("topics", gettext_lazy("Importing topics"))
def _import_topics(reading: Reading) -> None:
    track, options = reading.track, reading.options
    with reading.source() as source:
        topics = read_topics(source, skip_bad=options.skip_bad, rewrite=options.rule("rewrite_topics"))
    changes = _changes(track, topics.topics, options.replace)
    fields = sorted({name for topic in topics for name in topic.extra})
    reading.problems += topics.warnings
    reading.found(
        ({**asdict(topic), "extra": list(topic.extra.items())} for topic in topics.topics[:FIRST_RECORDS]),
        format=topics.format,
        count=len(topics),
        skipped=topics.skipped,
        fields=fields[:100],
        **changes.counts,
    )
    if changes.added and not options.replace:
        known = set(track.topics.values_list("name", flat=True))
        if rule := suggest_rewrite([topic.id for topic in topics], known):
            example = next(topic.id for topic in changes.added if rule(topic.id) in known)
            reading.near_match("rewrite_topics", rule, example, NEAR_MATCH, refuse=True)
    if changes.changed:
        judged = set(track.topics.filter(judgments__isnull=False).values_list("name", flat=True).distinct())
        if reworded := judged.intersection(topic.name for topic in changes.changed):
            reading.note("rewords-judged", REWORDS_JUDGED, count=len(reworded), topics=some(reworded))
    if out := released_fields(track).intersection(fields):
        reading.note("released-fields", ALREADY_RELEASED, fields=", ".join(sorted(out)))
    if reading.stops_here():
        return
    with reading.attempt.finishing(reading.problems) as result:
        result.update(store_topics(reading.user, track, topics.topics, replace=options.replace))


@transaction.atomic
def store_topics(
    user: User | None, track: Track, topics: Sequence[TopicText], *, replace: bool = False
) -> dict[str, int]:
    """Add the new topics and reword the changed ones. Any other topic stays, unless they `replace` them all."""
    lock_track(track)
    changes = _changes(track, topics, replace)
    _delete(track, changes.removed)
    rows = [
        (track.pk, topic.id, topic.title, topic.description, topic.narrative, json.dumps(topic.extra), 1, False)
        for topic in changes.added
    ]
    insert_new(Topic, ["track_id", "name", *WORDING, "revision", "dropped"], rows)
    Topic.objects.bulk_create(
        changes.changed,
        ROWS_IN_A_QUERY,
        update_conflicts=True,
        unique_fields=["track", "name"],
        update_fields=[*WORDING, "revision"],
    )
    audit.record(user, track, "import_topics", **changes.counts)
    return changes.counts


@transaction.atomic
def change_topic(who: Standing, name: str, *, dropped: bool | None = None, **wording: Any) -> Topic:
    """Reword a topic, drop it from later pools and qrels, or take it back."""
    topic = _locked(who, name)
    if changed := {field: text for field, text in wording.items() if getattr(topic, field) != text}:
        before = {field: getattr(topic, field) for field in changed}
        for field, text in changed.items():
            setattr(topic, field, text)
        _check_wording(topic)
        topic.revision += 1
        audit.record(who.user, who.track, "reword_topic", topic=name, revision=topic.revision, before=before)
    if dropped is not None and dropped != topic.dropped:
        topic.dropped = dropped
        audit.record(who.user, who.track, "drop_topic" if dropped else "restore_topic", topic=name)
    topic.save()
    return topic


@transaction.atomic
def remove_topic(who: Standing, name: str) -> None:
    """For a topic that came in by mistake, while nothing depends on it."""
    topic = _locked(who, name)
    _require_unused(who.track)
    _delete(who.track, [topic.pk])
    audit.record(who.user, who.track, "remove_topic", topic=name, **{key: getattr(topic, key) for key in WORDING})


@transaction.atomic
def release_fields(who: Standing, names: Collection[str]) -> None:
    """Make these, and no others, the extra fields that go out with the topics."""
    who.require_organiser()
    track = lock_track(who.track)
    if unknown := set(names).difference(extra_fields(track)):
        raise Refused(_("No topic has these fields: %(fields)s.") % {"fields": some(unknown)}, "released")
    if set(names) != released_fields(track):
        track.released_fields.all().delete()
        ReleasedField.objects.bulk_create(ReleasedField(track=track, name=name) for name in set(names))
        audit.record(who.user, track, "release_fields", fields=sorted(set(names)))


def topics_in_use(track: Track) -> bool:
    return track.runs.filter(state__in=STANDING_STATES).exists() or track.qrels_sets.exists()


def _changes(track: Track, topics: Iterable[TopicText], replace: bool) -> _Changes:
    known = {row[0]: row[1:] for row in track.topics.values_list("name", "pk", "revision", *WORDING)}
    changes = _Changes([], [], 0, [])
    for topic in topics:
        wording = (topic.title, topic.description, topic.narrative, topic.extra)
        if (old := known.pop(topic.id, None)) is None:
            changes.added.append(topic)
        elif old[2:] == wording:
            changes.unchanged += 1
        else:
            fields = dict(zip(WORDING, wording, strict=True))
            changes.changed.append(Topic(track=track, name=topic.id, revision=old[1] + 1, **fields))
    if replace and known:
        _require_unused(track)
        changes.removed = [old[0] for old in known.values()]
    return changes


def _locked(who: Standing, name: str) -> Topic:
    who.require_organiser()
    if topic := lock_track(who.track).topics.filter(name=name).first():
        return topic
    raise Hidden


def _check_wording(topic: Topic) -> None:
    texts = [topic.title, topic.description, topic.narrative, *topic.extra.values()]
    if not any(texts):
        raise Refused(_("A topic needs a title or some other text."), "title")
    if not all(topic.extra) or any(map(NOT_STORABLE.search, [*texts, *topic.extra])):
        raise Refused(_("A field has no name, or holds a character that cannot be stored."), "extra")


def _require_unused(track: Track) -> None:
    if topics_in_use(track):
        raise Conflict(_("The track has runs or qrels, so its topics cannot be removed. Drop them instead."))


def _delete(track: Track, keys: list[int]) -> None:
    try:
        for start in range(0, len(keys), ROWS_IN_A_QUERY):
            track.topics.filter(pk__in=keys[start : start + ROWS_IN_A_QUERY]).delete()
    except ProtectedError as error:
        raise Conflict(_("A topic that is pooled, assigned or judged cannot be removed. Drop it instead.")) from error
