"""Importing, rewording, dropping and releasing topics."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.core.files import File
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, ProtectedError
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
from tracks.actions.missing_texts import find_missing_texts
from tracks.bulk import batches, insert_new, recount
from tracks.models import Job, Judgment, ReleasedField, Topic, Track, User
from tracks.models.runs import STANDING_STATES
from tracks.queries.topics import census, extra_fields, released_fields
from tracks.refusals import Conflict, Hidden, Refused

WORDING = ["title", "description", "narrative", "extra"]
ROWS_IN_A_QUERY = 1000
_REWORD = f"""
    UPDATE tracks_topic SET {" = %s, ".join(WORDING)} = %s, revision = revision + 1 WHERE track_id = %s AND name = %s
"""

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
    """Worked out before the transaction that makes them, which then has only to write."""

    version: int
    """Of the topics that the file was compared with."""
    added: list[tuple[str, ...]] = field(default_factory=list)
    changed: list[tuple[str, ...]] = field(default_factory=list)
    """Each is a topic's id and its wording, as the database holds them."""
    unchanged: int = 0
    removed: list[int] = field(default_factory=list)
    fields: Counter[str] = field(default_factory=Counter)
    """How many more topics have each extra field."""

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
            example = next(name for name, *_wording in changes.added if rule(name) in known)
            reading.near_match("rewrite_topics", rule, example, NEAR_MATCH, refuse=True)
    if changes.changed:
        judged = set(
            track.topics.filter(Exists(Judgment.objects.filter(topic=OuterRef("pk")))).values_list("name", flat=True)
        )
        if reworded := judged.intersection(name for name, *_wording in changes.changed):
            reading.note("rewords-judged", REWORDS_JUDGED, count=len(reworded), topics=some(reworded))
    if out := released_fields(track).intersection(fields):
        reading.note("released-fields", ALREADY_RELEASED, fields=", ".join(sorted(out)))
    if reading.stops_here():
        return
    with reading.attempt.finishing(reading.problems) as result:
        if census(lock_track(track)).version != changes.version:
            changes = _changes(track, topics.topics, options.replace)
        result.update(_apply(reading.user, track, changes))
    if len(changes.added) >= ROWS_IN_A_QUERY:
        recount(Topic)


@transaction.atomic
def store_topics(
    user: User | None, track: Track, topics: Sequence[TopicText], *, replace: bool = False
) -> dict[str, int]:
    """Add the new topics and reword the changed ones. Any other topic stays, unless they `replace` them all."""
    return _apply(user, track, _changes(lock_track(track), topics, replace))


@transaction.atomic
def change_topic(who: Standing, name: str, *, dropped: bool | None = None, **wording: Any) -> Topic:
    """Reword a topic, drop it from later pools and qrels, or take it back."""
    topic = _locked(who, name)
    if changed := {part: text for part, text in wording.items() if getattr(topic, part) != text}:
        before, fields = {part: getattr(topic, part) for part in changed}, Counter(dict.fromkeys(topic.extra, -1))
        for part, text in changed.items():
            setattr(topic, part, text)
        fields.update(topic.extra.keys())
        _count(who.track, 0, fields)
        _check_wording(topic)
        topic.revision += 1
        audit.record(who.user, who.track, "reword_topic", topic=name, revision=topic.revision, before=before)
    if dropped is not None and dropped != topic.dropped:
        topic.dropped = dropped
        audit.record(who.user, who.track, "drop_topic" if dropped else "restore_topic", topic=name)
        find_missing_texts([who.track])
    topic.save()
    return topic


@transaction.atomic
def remove_topic(who: Standing, name: str) -> None:
    """For a topic that came in by mistake, while nothing depends on it."""
    topic = _locked(who, name)
    _require_unused(who.track)
    _delete(who.track, [topic.pk])
    _count(who.track, -1, Counter(dict.fromkeys(topic.extra, -1)))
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
    changes = _Changes(census(track).version)
    known = {row[0]: row[1:] for row in track.topics.values_list("name", "pk", *WORDING)}
    for topic in topics:
        texts, old = (topic.title, topic.description, topic.narrative), known.pop(topic.id, None)
        if old and old[1:] == (*texts, topic.extra):
            changes.unchanged += 1
            continue
        (changes.changed if old else changes.added).append((topic.id, *texts, json.dumps(topic.extra)))
        changes.fields.update(topic.extra.keys())
        changes.fields.subtract(old[-1].keys() if old else ())
    if replace and known:
        _require_unused(track)
        changes.removed = [old[0] for old in known.values()]
        changes.fields.subtract(name for old in known.values() for name in old[-1])
    return changes


def _apply(user: User | None, track: Track, changes: _Changes) -> dict[str, int]:
    """The caller holds the track's lock, and the topics are still at the version that `changes` names."""
    if changes.removed:
        _require_unused(track)
        _delete(track, changes.removed)
    columns = ["name", *WORDING, "track_id", "revision", "dropped"]
    insert_new(Topic, columns, [(*row, track.pk, 1, False) for row in changes.added])
    with connection.cursor() as cursor:
        cursor.executemany(_REWORD, [(*wording, track.pk, name) for name, *wording in changes.changed])
    if changes.added or changes.changed or changes.removed:
        _count(track, len(changes.added) - len(changes.removed), changes.fields)
    audit.record(user, track, "import_topics", **changes.counts)
    return changes.counts


def _count(track: Track, more_topics: int, more_fields: Counter[str]) -> None:
    counted = census(track)
    counted.version, counted.topics = counted.version + 1, counted.topics + more_topics
    counted.fields = dict(Counter(counted.fields) + more_fields)
    counted.save()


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
        for batch in batches(keys, ROWS_IN_A_QUERY):
            track.topics.filter(pk__in=batch).delete()
    except ProtectedError as error:
        raise Conflict(_("A topic that is pooled, assigned or judged cannot be removed. Drop it instead.")) from error
