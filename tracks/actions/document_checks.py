"""Runs that were accepted before their collection was complete, and name documents that it lacks.

They stay accepted, since their teams hold a receipt and may be past the deadline. Each gets a warning instead.
"""

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evaluation.checking import unknown_documents
from evaluation.coverage import some
from evaluation.problems import Problem, gettext_noop
from tracks import files, jobs
from tracks.actions.locks import lock_track
from tracks.models import Job, Run, Track, User
from tracks.queries.runs import collection_ids, load_run

KIND = "check_documents"
CODE = "outside-collection"
OUTSIDE = gettext_noop(
    "The collection was declared complete after this run was accepted, and lacks documents that the run names "
    "(%(count)s in all): %(documents)s. The run stays accepted."
)


def check_documents_again(track: Track, user: User | None) -> Job | None:
    """Call it in the transaction that changes which documents the track's runs may name."""
    return jobs.enqueue(KIND, {}, track=track, user=user) if _checked(track).exists() else None


def last_check(track: Track) -> Job | None:
    return track.jobs.filter(kind=KIND).order_by("pk").last()


def _checked(track: Track) -> QuerySet[Run]:
    """Withdrawn ones too, which can be restored."""
    return track.runs.exclude(copy="")


@jobs.handler(KIND, _("Checking the runs' document ids"))
def _check_documents(attempt: jobs.Attempt) -> None:
    track = Track.objects.select_related("collection").get(pk=attempt.job.track_id or 0)
    ids, copies = collection_ids(track), dict(_checked(track).values_list("pk", "copy"))
    warnings = _warnings(attempt, copies, ids) if ids else {}
    with attempt.finishing() as result:
        if collection_ids(lock_track(track)) != ids:
            return  # Whatever changed the collection has queued another check.
        runs = _checked(track).select_for_update(no_key=True).only("track", "state", "problems").order_by("pk")
        result["runs"] = [run.pk for run in runs if run.pk in warnings and run.state == Run.State.ACCEPTED]
        for run in runs:
            problems = [problem for problem in run.problems if problem["code"] != CODE]
            problems += [warnings[run.pk].as_json()] if run.pk in warnings else []
            if problems != run.problems:
                run.problems = problems
                run.save(update_fields=["problems"])


def _warnings(attempt: jobs.Attempt, copies: dict[int, str], ids: str) -> dict[int, Problem]:
    warnings = {}
    with files.kept_path(ids) as collection:
        for done, (run, copy) in enumerate(copies.items()):
            attempt.progress(done / len(copies))
            if count := len(unknown := unknown_documents(load_run(copy, ""), collection)):
                values = {"count": f"{count:,}", "documents": some(unknown["document"].to_list())}
                warnings[run] = Problem(CODE, OUTSIDE, values, "warning", count=count)
    return warnings
