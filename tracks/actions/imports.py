"""What importing topics, documents and qrels has in common: options, the preview, confirming and discarding.

A preview is the import itself, stopped before it writes. Confirming reads the file again, so it meets the track as
it is then.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from evaluation.formats.source import Limits, Source
from evaluation.ids import IdRewrite
from evaluation.problems import InputError, Problem, gettext_noop, shown
from evaluation.rows import has_errors
from tracks import files, jobs
from tracks.access.documents import require_collection_keeper
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.qrels import DEFAULT_NAME, check_name
from tracks.jobs.housekeeping import UPLOADS_WAIT
from tracks.models import Import, Job, Track, User
from tracks.models.jobs import OPEN_STATES
from tracks.refusals import Conflict, Refused

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

FIRST_RECORDS = 5
SHOWN_CHARACTERS = 300
PROMPT_BYTES = 2 << 20

Rule = Literal["rewrite_topics", "rewrite_documents"]
RULES: tuple[Rule, ...] = ("rewrite_topics", "rewrite_documents")
OPTIONS = {
    "topics": {"encoding", "skip_bad", "rewrite_topics", "keep_ids", "replace"},
    "documents": {"encoding", "skip_bad", "rewrite_documents", "pooled_only", "replace"},
    "qrels": {"encoding", "skip_bad", "rewrite_topics", "rewrite_documents", "keep_ids", "name", "subtopics"},
    "judgments": {"encoding", "skip_bad", "rewrite_topics", "rewrite_documents", "keep_ids", "assessor", "model"},
}

STILL_NEAR = gettext_noop(
    "With your rule, %(found)s still only nearly matches %(expected)s. Correct the rule, or clear it to be offered one."
)


@dataclass(frozen=True)
class Options:
    """docs/importing.md explains each."""

    encoding: str = ""
    skip_bad: bool = False
    rewrite_topics: dict[str, Any] = field(default_factory=dict)
    rewrite_documents: dict[str, Any] = field(default_factory=dict)
    keep_ids: bool = False
    replace: bool = False
    pooled_only: bool = False
    name: str = ""
    subtopics: bool = False
    assessor: str = ""
    model: bool = False

    def rule(self, which: Rule) -> IdRewrite:
        return IdRewrite.from_json(getattr(self, which))


def start_import(who: Standing, kind: str, file: File, *, preview: bool = False, **options: Any) -> Job:
    _require_importer(who, kind)
    chosen = _checked(kind, options)
    upload = files.receive(file)
    with transaction.atomic():
        record = Import.objects.create(
            track=who.track, kind=kind, created_by=who.user, name=upload.name, sha256=upload.sha256, upload=upload.key
        )
        queue = Job.Queue.PROMPT if upload.size <= PROMPT_BYTES else Job.Queue.BULK
        return _enqueue(who.user, record, chosen, preview, queue)


@transaction.atomic
def read_again(who: Standing, record: Import, **changes: Any) -> Job:
    """A new preview of a waiting file, with some options changed."""
    record = _waiting(who, record)
    return _enqueue(who.user, record, _checked(record.kind, {**record.options, **changes}), preview=True)


@transaction.atomic
def confirm_import(who: Standing, record: Import) -> Job:
    record = _waiting(who, record)
    if record.state != Import.State.READY:
        raise Conflict(_("This file could not be read. Change the options and read it again, or send another."))
    return _enqueue(who.user, record, record.options, preview=False)


@transaction.atomic
def discard_import(who: Standing, record: Import) -> None:
    _drop_upload(_waiting(who, record), discarded=True)
    audit.record(who.user, who.track, "discard_import", kind=record.kind, file=record.name)


def import_from_server(
    track: Track, kind: str, place: Path | str, *, preview: bool, on_progress: Callable[[float], None], **options: Any
) -> Import:
    """Import a path, or a name in ir_datasets, in this process: no worker may be able to reach it.

    Only the command line calls this, since it reads whatever the server's account can.
    """
    name = "".join(filter(str.isprintable, place.name if isinstance(place, Path) else place))[-255:]
    with transaction.atomic():
        record = Import.objects.create(
            track=track, kind=kind, name=name, options=_checked(kind, options), preview=preview
        )
        arguments = {"import_id": record.pk, "path" if isinstance(place, Path) else "dataset": str(place)}
        record.job = jobs.take_on(f"import_{kind}", arguments, track=track)
        record.save(update_fields=["job"])
    jobs.carry_out(jobs.Attempt(record.job, on_progress))
    Import.objects.filter(pk=record.pk, preview=True).update(discarded=True)
    return Import.objects.select_related("job").get(pk=record.pk)


class Reading:
    """One job's pass over an import's file."""

    def __init__(self, attempt: jobs.Attempt, record: Import, path: str, dataset: str) -> None:
        self.attempt, self.record, self.path, self.dataset = attempt, record, path, dataset
        self.track, self.user = record.track, attempt.job.user
        self.options = Options(**record.options)
        self.summary: dict[str, Any] = {}
        self.problems: list[Problem] = []

    @property
    def has_errors(self) -> bool:
        return has_errors(self.problems)

    @contextmanager
    def source(self) -> Iterator[Source]:
        name, encoding = self.record.name, self.options.encoding
        if self.path:
            limits = Limits(**settings.FILE_LIMITS)
            yield Source(Path(self.path), name, encoding or None, limits, self.attempt.progress)
        else:
            with files.upload_source(self.record.upload, name, encoding) as source:
                yield replace(source, on_progress=self.attempt.progress)

    def found(self, records: Iterable[dict[str, Any]], **counts: Any) -> None:
        first = [{name: _shortened(value) for name, value in record.items()} for record in records]
        self.summary.update(counts, first=first)

    def note(self, code: str, template: str, *, refuse: bool = False, count: int = 1, **values: str | int) -> None:
        severity: Literal["error", "warning"] = "error" if refuse else "warning"
        values = {"count": f"{count:,}", **values}
        self.problems.append(Problem(code, template, values, severity, self.record.name, count=count))

    def near_match(self, which: Rule, rule: IdRewrite, example: str, template: str, *, refuse: bool) -> None:
        """Say that ids differ only in spelling. `rule` is offered unless it would have to follow another."""
        if self.options.rule(which):
            template = STILL_NEAR
        else:
            self.summary.setdefault("suggested", {})[which] = rule.as_json()
        values = {"found": shown(example), "expected": shown(rule(example)), "rule": json.dumps(rule.as_json())}
        self.note("near-match", template, refuse=refuse and not self.options.keep_ids, count=1, **values)

    def stops_here(self) -> bool:
        """Call it before writing. It refuses a file with errors, and ends a preview."""
        with self.attempt.holding():
            Import.objects.filter(pk=self.record.pk).update(summary=self.summary)
        if self.has_errors:
            raise InputError(sorted(self.problems, key=lambda problem: problem.severity))
        self.attempt.job.result.update(self.summary)
        if self.record.preview:
            with self.attempt.finishing(self.problems):
                pass
        return self.record.preview


def importer(
    kind: str, label: "StrOrPromise", on_failure: Callable[[Job], None] | None = None
) -> Callable[[Callable[[Reading], None]], None]:
    """Register the function that reads one kind of file and, unless the reading `stops_here`, writes it."""

    def register(read: Callable[[Reading], None]) -> None:
        @jobs.handler(f"import_{kind}", label, on_failure)
        def work(attempt: jobs.Attempt, import_id: int, path: str = "", dataset: str = "") -> None:
            record = Import.objects.select_related("track").get(pk=import_id)
            if record.applied:
                return
            if record.job_id != attempt.job.pk or record.discarded:
                raise Conflict(_("This import has since been read again or discarded."))
            read(Reading(attempt, record, path, dataset))
            if not record.preview:
                _drop_upload(record, applied=True)

    return register


def _require_importer(who: Standing, kind: str) -> None:
    who.require_organiser()
    if kind == Import.Kind.DOCUMENTS:
        require_collection_keeper(who)


def _waiting(who: Standing, record: Import) -> Import:
    _require_importer(who, record.kind)
    record = Import.objects.select_for_update(no_key=True).get(pk=record.pk, track=who.track)
    if not record.is_waiting:
        raise Conflict(_("This import is under way or over, so it cannot be changed."))
    return record


def _checked(kind: str, options: dict[str, Any]) -> dict[str, Any]:
    chosen = {name: value for name, value in options.items() if value}
    if strays := chosen.keys() - OPTIONS[kind]:
        raise Refused(
            _("The option %(name)s does not apply to this kind of file.") % {"name": min(strays)}, min(strays)
        )
    check_name(chosen.get("name", DEFAULT_NAME))
    for which in RULES:
        try:
            Options(**chosen).rule(which)
        except InputError as error:
            raise Refused(_(error.problems[0].template), which) from error
    return chosen


def _enqueue(user: User, record: Import, options: dict[str, Any], preview: bool, queue: Job.Queue | None = None) -> Job:
    queue = queue or Job.Queue(record.job.queue if record.job else Job.Queue.BULK)
    job = jobs.enqueue(f"import_{record.kind}", {"import_id": record.pk}, track=record.track, user=user, queue=queue)
    job.result = {"import": record.pk}
    job.save(update_fields=["result"])
    record.job, record.options, record.preview, record.summary = job, options, preview, {}
    record.save()
    return job


def _drop_upload(record: Import, **outcome: bool) -> None:
    Import.objects.filter(pk=record.pk).update(upload="", **outcome)
    if record.upload:
        transaction.on_commit(partial(files.discard_upload, record.upload), robust=True)


@jobs.chore
@transaction.atomic
def _expire_uploads() -> None:
    old = Import.objects.filter(created_at__lt=timezone.now() - UPLOADS_WAIT).exclude(upload="")
    for record in old.exclude(job__state__in=OPEN_STATES).select_for_update(of=["self"], no_key=True):
        _drop_upload(record, discarded=record.is_waiting)


def _shortened(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_shortened(item) for item in value[:20]]
    return f"{value[:SHOWN_CHARACTERS]}…" if isinstance(value, str) and len(value) > SHOWN_CHARACTERS else value
