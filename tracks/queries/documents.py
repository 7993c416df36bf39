from collections.abc import Iterable

from tracks.models import Collection, Document


def current_documents(collection: Collection | None, names: Iterable[str]) -> dict[str, Document]:
    """The newest text of each of a few documents. One that has none is left out."""
    if collection is None:
        return {}
    batches = collection.batches.filter(version__isnull=False)
    found = Document.objects.filter(batch__in=batches, name__in=list(names)).order_by("batch__version")
    return {document.name: document for document in found}
