"""The pooled documents that have no text here.

A job stores the answer for a large pool (`tracks.actions.missing_texts`). Whatever that does not cover is looked up
when it is asked for, so the answer is the same before the job and after it.
"""

from collections.abc import Iterable
from typing import Any

import polars as pl
from django.db.models import Exists, OuterRef

from tracks import files, keys
from tracks.models import Document, MissingTexts, PoolItem, Track
from tracks.queries.documents import current_batches
from tracks.queries.topics import dropped_topics


def pooled_without_text(track: Track) -> pl.Series:
    """Their ids, in order."""
    return _joined(*_stored_and_rest(track))


def count_without_text(track: Track) -> int:
    stored, rest = _stored_and_rest(track)
    return stored.count if stored and not rest else len(_joined(stored, rest))


def count_pairs_without_text(track: Track) -> int:
    stored, rest = _stored_and_rest(track)
    return (stored.pairs if stored else 0) + len(rest)


def basis_of(track: Track) -> str:
    collection = track.collection and (track.collection.pk, track.collection.version)
    return keys.digest(repr((collection, dropped_topics(track.pk))))


def look_up_missing(track: Track, **items: Any) -> list[str]:
    """Among the pool's items that these filters pick. A document that several topics pooled comes several times."""
    batches = current_batches(track.collection) if track.collection else []
    text = Document.objects.filter(batch__in=batches, name=OuterRef("document"))
    lacking = PoolItem.objects.filter(~Exists(text), topic__dropped=False, **items)
    return list(lacking.values_list("document", flat=True))


def in_order(documents: Iterable[str]) -> pl.Series:
    return pl.Series("document", documents, pl.String).unique().sort()


def _stored_and_rest(track: Track) -> tuple[MissingTexts | None, list[str]]:
    stored = MissingTexts.objects.filter(track=track).first()
    if stored and stored.basis != basis_of(track):
        stored = None
    steps = set(track.pool_extensions.values_list("pk", flat=True)).difference(stored.steps if stored else ())
    return stored, look_up_missing(track, extension__in=steps) if steps else []


def _joined(stored: MissingTexts | None, rest: list[str]) -> pl.Series:
    if not (stored and stored.count):
        return in_order(rest)
    found = files.read_frame(stored.file)["document"]
    return found.append(in_order(rest)).unique().sort() if rest else found
