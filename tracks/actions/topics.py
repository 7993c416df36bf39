from collections.abc import Sequence

from django.db import transaction

from evaluation.formats.topics import Topic as TopicText
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.models import Topic, Track, User

WORDING = ["title", "description", "narrative", "extra"]


@transaction.atomic
def store_topics(user: User | None, track: Track, topics: Sequence[TopicText]) -> dict[str, int]:
    """Add the new topics and reword the changed ones. A topic that the file leaves out stays."""
    lock_track(track)
    known = {topic.name: topic for topic in track.topics.all()}
    rows = []
    for topic in topics:
        wording = {field: getattr(topic, field) for field in WORDING}
        old = known.get(topic.id)
        if old is None or any(getattr(old, field) != text for field, text in wording.items()):
            rows.append(Topic(track=track, name=topic.id, revision=old.revision + 1 if old else 1, **wording))
    Topic.objects.bulk_create(
        rows, 1000, update_conflicts=True, unique_fields=["track", "name"], update_fields=[*WORDING, "revision"]
    )
    added = sum(row.revision == 1 for row in rows)
    counts = {"added": added, "changed": len(rows) - added, "unchanged": len(topics) - len(rows)}
    audit.record(user, track, "import_topics", **counts)
    return counts
