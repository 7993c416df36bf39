"""Topics as they leave the site. They are always generated, since the imported file may hold the answers."""

import re
from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from evaluation.formats.topics import Topic as TopicText
from tracks.models import ReleasedField, Topic, TopicCensus, Track
from tracks.prepared import prepared
from tracks.refusals import Conflict

FIRST_BATCH, LARGEST_BATCH = 50, 3200


@prepared
def _census(track: int) -> QuerySet[TopicCensus]:
    return TopicCensus.objects.filter(track=track)


@prepared
def _released_fields(track: int) -> QuerySet[ReleasedField, str]:
    return ReleasedField.objects.filter(track=track).values_list("name", flat=True)


@prepared
def dropped_topics(track: int) -> QuerySet[Topic, int]:
    return Topic.objects.filter(track=track, dropped=True).values_list("pk", flat=True)


def census(track: Track) -> TopicCensus:
    return _census.first(track.pk) or TopicCensus(track=track)


def released_fields(track: Track) -> set[str]:
    return set(_released_fields(track.pk))


def released_topics(track: Track) -> Iterator[TopicText]:
    """Every topic, dropped or not, with no field that is not released: for teams, publications and archives."""
    return topic_texts(track, released_fields(track))


def topic_texts(track: Track, fields: Collection[str] | None) -> Iterator[TopicText]:
    """The topics with these of their extra fields, or with all of them.

    They are read a batch at a time, since a download must not hold a cursor open. If they change meanwhile it breaks
    off, rather than give a mixture of two versions.
    """
    version, last, size = census(track).version, 0, FIRST_BATCH
    columns = track.topics.values_list("pk", "name", "title", "description", "narrative", "extra")
    while True:
        rows = list(columns.filter(pk__gt=last)[:size])
        if census(track).version != version:
            raise Conflict(_("The topics changed while they were being read. Try again."))
        yield from (TopicText(*row[1:5], only_fields(row[5], fields)) for row in rows)
        if len(rows) < size:
            return
        last, size = rows[-1][0], min(2 * size, LARGEST_BATCH)


def only_fields(extra: dict[str, str], fields: Collection[str] | None) -> dict[str, str]:
    return {name: extra[name] for name in sorted(extra) if fields is None or name in fields}


def extra_fields(track: Track) -> dict[str, int]:
    """The name of each extra field, and how many topics have it."""
    return dict(sorted(census(track).fields.items()))


def matching(topics: QuerySet[Topic], words: str) -> QuerySet[Topic]:
    # SQLite's icontains is the quicker by far, but knows the case of ASCII letters only.
    in_title = Q(title__icontains=words[:200]) if words.isascii() else Q(title__iregex=re.escape(words[:200]))
    return topics.filter(Q(name=words) | in_title) if words else topics
