"""Topics as they leave the site. They are always generated, since the imported file may hold the answers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet

from evaluation.formats.topics import Topic as TopicText
from tracks.models import Topic, Track


def released_fields(track: Track) -> set[str]:
    return set(track.released_fields.values_list("name", flat=True))


def released_topics(track: Track) -> Iterator[TopicText]:
    """Every topic, dropped or not, with no field that is not released: for teams, publications and archives."""
    return topic_texts(track, released_fields(track))


def topic_texts(track: Track, fields: Collection[str] | None) -> Iterator[TopicText]:
    """The topics with these of their extra fields, or with all of them."""
    rows = track.topics.values_list("name", "title", "description", "narrative", "extra")
    # A list, because a download is streamed after its view has returned, and must not hold a cursor open.
    for name, title, description, narrative, extra in list(rows):
        yield TopicText(name, title, description, narrative, only_fields(extra, fields))


def only_fields(extra: dict[str, str], fields: Collection[str] | None) -> dict[str, str]:
    return {name: extra[name] for name in sorted(extra) if fields is None or name in fields}


def extra_fields(track: Track) -> dict[str, int]:
    """The name of each extra field, and how many topics have it."""
    extras = track.topics.exclude(extra={}).values_list("extra", flat=True)
    return dict(sorted(Counter(name for extra in extras for name in extra).items()))


def matching(topics: QuerySet[Topic], words: str) -> QuerySet[Topic]:
    # SQLite's icontains knows the case of ASCII letters only.
    return topics.filter(Q(name=words) | Q(title__iregex=re.escape(words[:200]))) if words else topics
