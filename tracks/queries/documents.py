"""A collection's documents as they are now: for each id, the text of the latest import that gave one."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from django.db.models import Exists, OuterRef, QuerySet

from evaluation.id_lists import among
from tracks import files
from tracks.bulk import listed
from tracks.models import Collection, Document, DocumentBatch, PoolItem, Track
from tracks.prepared import prepared

ID_PLACE = "{id}"


def current_documents(collection: Collection | None, names: Iterable[str]) -> dict[str, Document]:
    """The newest text of each of these documents. One that has none is left out."""
    if collection is None:
        return {}
    return {document.name: document for document in _oldest_first(collection, names)}


def current_document(collection: Collection | None, name: str) -> Document | None:
    return _newest.first(collection.pk, collection.first_version, name) if collection else None


@prepared
def _newest(collection: int, first_version: int, name: str) -> QuerySet[Document]:
    batches = DocumentBatch.objects.filter(collection=collection, version__gte=first_version)
    return Document.objects.filter(batch__in=batches, name=name).order_by("-batch__version")[:1]


def current_values(collection: Collection, names: Iterable[str], *fields: str) -> dict[str, tuple[Any, ...]]:
    """As `current_documents`, with only these fields of each."""
    return {row[0]: row[1:] for row in _oldest_first(collection, names).values_list("name", *fields)}


def documents_after(collection: Collection, name: str, count: int) -> list[Document]:
    """The next documents with text, by id. Each batch is asked apart, so that its index gives the order."""
    ordered: list[str] = []
    for batch in (batches := current_batches(collection)):
        later = Document.objects.filter(batch=batch, name__gt=name).order_by("name").values_list("name", flat=True)
        # The database merges them, since its order of ids need not be Python's.
        both = Document.objects.filter(batch__in=batches, name__in=[*ordered, *later[:count]]).order_by("name")
        ordered = list(both.values_list("name", flat=True).distinct()[:count])
    found = current_documents(collection, ordered)
    return [found[name] for name in ordered]


def has_id(collection: Collection | None, name: str) -> bool:
    if collection is None or not collection.ids:
        return False
    with files.kept_path(collection.ids) as path:
        return bool(among(path, [name]))


def document_address(collection: Collection | None, name: str, document: Document | None = None) -> str:
    """Where a document can be read elsewhere, if anywhere. It is always http or https, so it is safe as a link."""
    if collection and collection.url_pattern:
        return collection.url_pattern.replace(ID_PLACE, quote(name, safe=""))
    return document.url if document and document.url.lower().startswith(("http://", "https://")) else ""


def pooled_names(track: Track) -> set[str]:
    """The documents pooled in this track, or in another that shares its collection."""
    tracks = track.collection.tracks.all() if track.collection else [track]
    return set(PoolItem.objects.filter(topic__track__in=tracks).values_list("document", flat=True).iterator())


def texts_new_in(batch: DocumentBatch) -> int:
    """How many documents get their first text from a batch that is not yet shown."""
    earlier = Document.objects.filter(batch__in=current_batches(batch.collection), name=OuterRef("name"))
    return batch.documents.filter(~Exists(earlier)).count()


def current_batches(collection: Collection) -> list[int]:
    batches = collection.batches.filter(version__gte=collection.first_version)
    return list(batches.order_by("version").values_list("pk", flat=True))


def _oldest_first(collection: Collection, names: Iterable[str]) -> QuerySet[Document]:
    batches = collection.batches.filter(version__gte=collection.first_version)
    return Document.objects.filter(batch__in=batches, name__in=listed(names)).order_by("batch__version")
