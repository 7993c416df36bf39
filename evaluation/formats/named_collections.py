"""Collections named in ir_datasets, which is an optional extra."""

from collections.abc import Callable, Iterator
from typing import Any

from evaluation.problems import InputError, Problem, gettext_noop, shown

NOT_INSTALLED = gettext_noop(
    "Named collections need ir_datasets. Install Runpool with its extra: runpool[ir-datasets]."
)
UNKNOWN = gettext_noop("ir_datasets has no collection of documents named “%(name)s”.")
NOT_OBTAINED = gettext_noop("ir_datasets could not obtain the collection (%(reason)s).")


def named_records(name: str, on_progress: Callable[[float], None]) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        import ir_datasets
    except ImportError:
        raise InputError(Problem("not-installed", NOT_INSTALLED)) from None
    try:
        dataset = ir_datasets.load(name)
    except KeyError:
        dataset = None
    if dataset is None or not dataset.has_docs():
        raise InputError(Problem("unknown-collection", UNKNOWN, {"name": shown(name)}))
    try:
        total = dataset.docs_count()
        for number, document in enumerate(dataset.docs_iter(), 1):
            if total:
                on_progress(min(1.0, number / total))
            yield number, _record(document)
    except Exception as error:  # Downloads, licences and parsers each fail in their own way.
        raise InputError(Problem("not-obtained", NOT_OBTAINED, {"reason": shown(error)}, file=shown(name))) from error


def _record(document: Any) -> dict[str, Any]:
    text = getattr(document, "text", None)
    return {
        "id": document.doc_id,
        "title": getattr(document, "title", ""),
        "text": text if isinstance(text, str) else document.default_text(),
        "url": getattr(document, "url", ""),
    }
