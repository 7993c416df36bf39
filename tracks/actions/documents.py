"""Importing documents: texts go into an invisible batch, a little at a time, and one short transaction shows them."""

import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl
from django.core.files import File
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from evaluation.coverage import some
from evaluation.formats.documents import Document as DocumentText
from evaluation.formats.documents import Documents, read_documents, read_named_collection
from evaluation.id_lists import IdList, Merged, Repeats, among
from evaluation.problems import Problem, gettext_noop, shown
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.collections import collection_of
from tracks.actions.document_checks import check_documents_again
from tracks.actions.imports import FIRST_RECORDS, Reading, importer, start_import
from tracks.actions.missing_texts import find_missing_texts
from tracks.bulk import insert_new, listed, recount
from tracks.models import Collection, Document, DocumentBatch, Job, Judgment
from tracks.models.jobs import OPEN_STATES
from tracks.queries.documents import current_values, pooled_names, texts_new_in

TEXT = ("title", "text", "url", "html")
# What one transaction writes. SQLite's other writers, such as assessors, wait for it.
ROWS_AT_ONCE = 10_000
CHARACTERS_AT_ONCE = 4_000_000
MANY_ROWS = 1000

SAME_AGAIN = gettext_noop("Document %(id)s is listed twice (first in %(file)s, line %(first)s) and was read once.")
REPEATED = gettext_noop(
    "Document %(id)s is listed twice with different text (first in %(file)s, line %(first)s). "
    "Remove one, or skip bad records to keep the first."
)
NO_POOL = gettext_noop("Nothing is pooled yet, so only the ids are kept. Import the file again once there is a pool.")
POOLED_MISSING = gettext_noop("The collection lacks pooled documents (%(count)s in all): %(ids)s.")
NEAR_MATCH = gettext_noop(
    "Document %(found)s nearly matches %(expected)s in the pool, but ids must match exactly. "
    "Rewrite the document ids with %(rule)s."
)


def import_documents(who: Standing, file: File, *, preview: bool = False, **options: Any) -> Job:
    return start_import(who, "documents", file, preview=preview, **options)


def _tidy_later(job: Job) -> None:
    if DocumentBatch.objects.filter(job=job, version=None).exists():
        jobs.enqueue("tidy_documents", {}, track=job.track)


@importer("documents", _("Importing documents"), on_failure=_tidy_later)
def _import_documents(reading: Reading) -> None:
    while True:
        with tempfile.TemporaryDirectory() as folder:
            load = _Load(reading, IdList(Path(folder)))
            load.read_all()
            merged = load.merge_ids()
            load.report(merged)
            if reading.stops_here():
                return
            load.keep_first_texts(merged)
            while not load.is_outdated:
                if load.show(merged):
                    return
                merged = load.merge_ids()
        reading.problems.clear()


class _Load:
    """One attempt at one import. A preview does everything but write."""

    def __init__(self, reading: Reading, ids: IdList) -> None:
        self.reading, self.ids, self.replaces = reading, ids, reading.options.replace
        self.batch: DocumentBatch | None = None
        if not reading.record.preview:
            with reading.attempt.holding():
                reading.track.collection = collection = collection_of(reading.track)
                _tidy_later(reading.attempt.job)
                DocumentBatch.objects.filter(job=reading.attempt.job, version=None).update(job=None)
                self.batch = DocumentBatch.objects.create(collection=collection, job=reading.attempt.job)
        self.collection = reading.track.collection
        self.pooled = pooled_names(reading.track)
        self.first: list[DocumentText] = []
        self.files: dict[str, int] = {}
        self.texts = self.changed = self.unchanged = self.skipped = 0
        self.format = ""
        self.began_at = self.collection.version if self.collection else 0

    @property
    def is_outdated(self) -> bool:
        """Texts were passed over as being there already, and another import may since have changed them."""
        return bool(self.unchanged and self.collection and self.collection.version != self.began_at)

    def read_all(self) -> None:
        reading, options = self.reading, self.reading.options
        rule = options.rule("rewrite_documents")
        if reading.dataset:
            self._read(read_named_collection(reading.dataset, options.skip_bad, rewrite=rule))
        else:
            with reading.source() as source:
                self._read(read_documents(source, options.skip_bad, rewrite=rule))

    def _read(self, documents: Documents) -> None:
        for part in self._parts(documents):
            self.first += part[: FIRST_RECORDS - len(self.first)]
            only = self.pooled if self.reading.options.pooled_only else None
            self._write([it for it in part if it.has_text and (only is None or it.id in only)])
            self.reading.attempt.progress(documents.progress)
        self.format, self.skipped = documents.format, documents.skipped
        self.reading.problems += documents.warnings

    def merge_ids(self) -> Merged:
        if self.collection:
            self.collection.refresh_from_db()
        earlier = self.collection.ids if self.collection and not self.replaces else ""
        with files.kept_path(earlier) if earlier else nullcontext() as path:
            return self.ids.merge(path)

    def report(self, merged: Merged) -> None:
        reading, options = self.reading, self.reading.options
        self._note_repeats(merged.same, "repeated-document", SAME_AGAIN, refuse=False)
        self._note_repeats(merged.different, "duplicate-document", REPEATED, refuse=not options.skip_bad)
        reading.found(
            map(asdict, self.first),
            format=self.format,
            count=merged.read,
            skipped=self.skipped + (merged.different.count if options.skip_bad else 0),
            added=merged.added,
            changed=self.changed,
            texts=min(self.texts, merged.with_text),
            replaced=self.collection.size if self.collection and self.replaces else 0,
        )
        if options.pooled_only and not self.pooled:
            reading.note("no-pool", NO_POOL)
        if self.pooled and (missing := self.pooled - among(merged.file, self.pooled)):
            reading.note("pooled-missing", POOLED_MISSING, count=len(missing), ids=some(missing))
            if 2 * len(missing) > len(self.pooled) and (near := self.ids.suggest_rewrite(missing)):
                # Only a warning, since another part of the collection may number its documents in the same way.
                reading.near_match("rewrite_documents", *near, NEAR_MATCH, refuse=False)

    def keep_first_texts(self, merged: Merged) -> None:
        """An id's first text is not written if it is already there, which would leave its second one to win."""
        for file in merged.disputed:
            for part in pl.read_parquet(file, glob=False).iter_slices(ROWS_AT_ONCE):
                marks = dict(part.iter_rows())
                written = Document.objects.filter(batch=self.batch, name__in=listed(marks))
                rows = written.values_list("pk", "name", "title", "text").iterator(100)
                later = [key for key, name, title, text in rows if hash((title, text)) != marks[name]]
                with self.reading.attempt.holding():
                    Document.objects.filter(pk__in=later).delete()

    def show(self, merged: Merged) -> bool:
        """Switch the collection over and end the job, unless another import has come first."""
        reading, batch = self.reading, self.batch
        assert batch is not None
        assert self.collection is not None
        written = batch.documents.count()
        if written >= MANY_ROWS:
            recount(Document)
        new_texts = texts_new_in(batch) if self.collection.texts and not self.replaces else written
        with merged.file.open("rb") as file:
            ids = files.keep(file) if merged.added else self.collection.ids
        with reading.attempt.holding():
            collection = Collection.objects.select_for_update(no_key=True).get(pk=self.collection.pk)
            if collection.version != self.collection.version:
                return False
            with reading.attempt.finishing(reading.problems) as result:
                if written or merged.added:
                    collection.version = batch.version = collection.version + 1
                    if self.replaces:
                        collection.first_version, collection.texts = collection.version, 0
                        jobs.enqueue("tidy_documents", {}, track=reading.track)
                    collection.ids, collection.size = ids, merged.size
                    collection.texts += new_texts
                    collection.save()
                    find_missing_texts(collection.tracks.all())
                    for track in collection.tracks.all() if collection.complete and merged.added else ():
                        check_documents_again(track, reading.attempt.job.user)
                if written:
                    batch.save()
                else:
                    batch.delete()
                result.update(version=collection.version)
                counts = {name: result[name] for name in ("count", "added", "changed", "replaced", "version")}
                audit.record(reading.user, reading.track, "import_documents", file=reading.record.name, **counts)
        return True

    def _parts(self, documents: Documents) -> Iterator[list[DocumentText]]:
        part: list[DocumentText] = []
        places: list[int] = []
        lines: list[int] = []
        characters = 0
        for document in documents:
            part.append(document)
            places.append(self.files.setdefault(documents.faults.file, len(self.files)))
            lines.append(documents.line)
            characters += len(document.text) + len(document.title) + len(document.url)
            if len(part) >= ROWS_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
                yield self._listed(part, places, lines)
                part, places, lines, characters = [], [], [], 0
        if part:
            yield self._listed(part, places, lines)

    def _listed(self, part: list[DocumentText], places: list[int], lines: list[int]) -> list[DocumentText]:
        marks = [hash((it.title, it.text)) if it.has_text else None for it in part]
        self.ids.add([it.id for it in part], marks, places, lines)
        return part

    def _write(self, part: list[DocumentText]) -> None:
        self.texts += len(part)
        key = self.batch and self.batch.pk
        rows = [(key, it.id, it.title, it.text, it.url, it.html) for it in part]
        if self.collection and self.collection.texts and not self.replaces:
            known = current_values(self.collection, [it.id for it in part], *TEXT)
            rows = [row for row in rows if known.get(row[1]) != row[2:]]
            self.unchanged += len(part) - len(rows)
            self.changed += sum(row[1] in known for row in rows)
        if self.batch and rows:
            with self.reading.attempt.holding():
                insert_new(Document, ["batch_id", "name", *TEXT], rows)

    def _note_repeats(self, repeats: Repeats, code: str, template: str, *, refuse: bool) -> None:
        if repeats.first is not None:
            names, row = list(self.files), repeats.first.row(0, named=True)
            values = {"id": shown(row["document"]), "file": names[row["first_file"]], "first": row["first_line"]}
            lines = tuple(repeats.first.filter(file=row["file"])["line"])
            problem = Problem(
                code, template, values, "error" if refuse else "warning", names[row["file"]], lines, repeats.count
            )
            self.reading.problems.append(problem)


@jobs.handler("tidy_documents", _("Clearing away documents that are no longer needed"))
def _tidy_documents(attempt: jobs.Attempt) -> None:
    """Delete what a failed import wrote, and replaced texts unless an assessor may have seen them."""
    assert attempt.job.track is not None
    for collection in attempt.job.track.campaign.collections.all():
        unneeded = Q(version=None) & ~Q(job__state__in=OPEN_STATES)
        if not Judgment.objects.filter(topic__track__collection=collection).exists():
            unneeded |= Q(version__lt=collection.first_version)
        for batch in collection.batches.filter(unneeded):
            while keys := list(batch.documents.values_list("pk", flat=True)[:ROWS_AT_ONCE]):
                with transaction.atomic():
                    Document.objects.filter(pk__in=keys).delete()
            batch.delete()
