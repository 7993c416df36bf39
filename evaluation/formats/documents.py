"""Stream a collection from a file, a folder or an archive, in memory that does not grow with its size."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

from evaluation.formats import json_values, markup_documents, record_documents
from evaluation.formats.archives import files_in
from evaluation.formats.document import Document
from evaluation.formats.faults import Faults
from evaluation.formats.fields import DOCUMENT
from evaluation.formats.recognition import recognise
from evaluation.formats.record_documents import Found, is_header
from evaluation.formats.source import Source, SourceLike, as_source
from evaluation.formats.tables import text_table, workbook_table
from evaluation.ids import IdRewrite
from evaluation.problems import InputError, Problem, gettext_noop

__all__ = ["Document", "Documents", "read_documents", "read_named_collection"]

# What collections are shipped with. Read as documents, BEIR's queries would pass unnoticed.
COMPANIONS = re.compile(
    r"/(readme|licen[cs]e|copying|changelog|md5sums?|sha\d*sums?|queries|topics|qrels)([._-][^/]*)?$"
    r"|/(qrels|dtds)/|\.(md|dtd|md5|sha\d+)$",
    re.IGNORECASE,
)

NO_DOCUMENTS = gettext_noop("No documents were found.")
LEFT_OUT = gettext_noop("By its name this file holds no documents, so it was left out.")


class Documents:
    """Documents to iterate over. The attributes tell how far the latest pass has come.

    A bad record raises `InputError` only at the end of the pass, so that all of them are listed at once; nothing is
    yielded after the first. A repeated id is not noticed, since that would take memory for every id.
    """

    def __init__(
        self, name: str, parts: Callable[["Documents"], Iterator[Found]], skip_bad: bool, rewrite: IdRewrite | None
    ) -> None:
        self._name, self._parts, self._skip_bad, self._rewrite = name, parts, skip_bad, rewrite
        self.faults = Faults(name, skip_bad=skip_bad)
        self.format = ""
        self.count = 0
        self.line = 0
        """Where the latest document starts, in the file that `faults.file` names."""
        self.progress = 0.0
        """The share of the input that has been read, from 0 to 1."""

    @property
    def warnings(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.faults.problems if problem.severity == "warning")

    @property
    def skipped(self) -> int:
        return self.faults.skipped

    def __iter__(self) -> Iterator[Document]:
        faults = self.faults = Faults(self._name, skip_bad=self._skip_bad)
        self.format, self.count, self.progress = "", 0, 0.0
        rewrite, accepts_id, storable = self._rewrite or None, faults.accepts_id, faults.storable
        try:
            for part in self._parts(self):
                for line, document in part:
                    if rewrite is not None and document.id:
                        document.id = rewrite(document.id)
                    if not accepts_id(document.id, line) or faults.errors:
                        continue
                    document.text = storable(document.text, line)
                    if document.title or document.url:
                        document.title, document.url = storable(document.title, line), storable(document.url, line)
                    self.count += 1
                    self.line = line
                    yield document
        except InputError as error:
            raise faults.refusal(error) from None
        faults.finish()
        if not self.count:
            raise faults.refusal(InputError(Problem("empty", NO_DOCUMENTS, file=self._name)))
        self.progress = 1.0


def read_documents(source: SourceLike, skip_bad: bool = False, *, rewrite: IdRewrite | None = None) -> Documents:
    """With `skip_bad`, bad records are left out and listed among the warnings. A list of ids always does that."""
    whole = as_source(source)

    def parts(documents: Documents) -> Iterator[Found]:
        def advance(share: float) -> None:
            documents.progress = max(documents.progress, share)
            if whole.on_progress:
                whole.on_progress(documents.progress)

        faults, formats = documents.faults, {}
        collection = whole.limited(lines=sys.maxsize, unpacked_bytes=whole.limits.collection_bytes)
        for file in files_in(replace(collection, on_progress=advance)):
            faults.file = file.name
            if file.name != whole.name and COMPANIONS.search("/" + file.name.removeprefix(whole.name)):
                faults.warn("left-out", LEFT_OUT, None)
                continue
            format, found = _read(file, faults)
            formats[format] = True
            documents.format = ", ".join(formats)
            faults.skip_bad = skip_bad or format == "ids"
            yield found

    return Documents(whole.name, parts, skip_bad, rewrite)


def read_named_collection(name: str, skip_bad: bool = False, *, rewrite: IdRewrite | None = None) -> Documents:
    """A collection by its name in ir_datasets, which downloads it if need be. A document's number is its line."""
    from evaluation.formats.named_collections import named_records

    def parts(documents: Documents) -> Iterator[Found]:
        documents.format = "ir_datasets"
        records = named_records(name, lambda share: setattr(documents, "progress", share))
        yield record_documents.from_objects(records, documents.faults)

    return Documents(name, parts, skip_bad, rewrite)


def _read(source: Source, faults: Faults) -> tuple[str, Found]:
    family, head = recognise(source)
    if family == "markup":
        return markup_documents.read(source, head, faults)
    if family == "json":
        return "json", record_documents.from_objects(json_values.keyed_records(source, head, faults, DOCUMENT), faults)
    if family == "xlsx":
        return record_documents.from_table(source, workbook_table(source, DOCUMENT, is_header), faults)
    return record_documents.from_table(source, text_table(source, head, DOCUMENT, is_header), faults)
