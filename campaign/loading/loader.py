"""Loading what a track.toml says through the same actions as the pages, with this process as a worker."""

import hashlib
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction

from campaign.cli.progress import Progress
from campaign.loading.track_file import IMPORTS, said
from evaluation.problems import InputError, Problem
from tracks import jobs
from tracks.access.standing import Standing, in_campaign, in_track, organised_tracks, visible_campaigns
from tracks.actions.campaigns import create_campaign
from tracks.actions.collections import change_collection
from tracks.actions.entries import admit_team
from tracks.actions.imports import import_from_server
from tracks.actions.pools import record_past_pool
from tracks.actions.publications import publish
from tracks.actions.run_changes import change_run
from tracks.actions.runs import submit_run
from tracks.actions.tracks import change_track, create_track
from tracks.models import Job, PoolExtension, Run, User
from tracks.models.jobs import OPEN_STATES
from tracks.refusals import Conflict, Refused

CONTENTS = ("campaign", *IMPORTS, "collection", "teams", "runs", "pool", "publication")
SET_ONCE = ("slug", "preset", "copy_of")
SENT_ONCE = ("file", "team", "task", "encoding", "pooled")


def track_for(user: User, told: dict[str, Any], *, update: bool) -> Standing:
    """Make the track, and its campaign if that is new. Nothing is made if either is refused."""
    settings = {name: value for name, value in told.items() if name not in CONTENTS}
    about = told["campaign"]
    if track := organised_tracks(user).filter(slug=told["slug"], campaign__slug=about["slug"]).first():
        if not update:
            raise Conflict(f"The site already has the track {track.slug}. Add --update to bring it up to date.")
        who = in_track(user, track.slug)
        change_track(who, **{name: value for name, value in settings.items() if name not in SET_ONCE})
        return who
    with transaction.atomic():
        if not visible_campaigns(user).filter(slug=about["slug"]).exists():
            create_campaign(user, **{"title": about["slug"], **about})
        return in_track(user, create_track(in_campaign(user, about["slug"]), **settings).slug)


class Loader:
    def __init__(
        self, who: Standing, say: Callable[[str], None], warn: Callable[[Iterable[Problem]], None], bar: Progress
    ) -> None:
        self.who, self.say, self.warn, self.bar = who, say, warn, bar

    def load(self, told: dict[str, Any]) -> None:
        self._import("topics", told)
        self._import("documents", told)
        if "collection" in told:
            change_collection(self.who, **told["collection"])
        for team in told.get("teams", []):
            admit_team(self.who, **team)
        runs = self._runs(told["runs"])
        self._import("qrels", told)
        if "pool" in told:
            # Once any run is marked as pooled, the unmarked ones are not.
            usually = not any(each.get("pooled") for each in told["runs"])
            fed = [run for run, each in zip(runs, told["runs"], strict=True) if each.get("pooled", usually)]
            self._record_pool([run for run in fed if not run.late], told["pool"]["depth"])
        if "publication" in told:
            self._see_through(publish(self.who, **told["publication"]), "Publishing")
            self.say("published")

    def _import(self, kind: str, told: dict[str, Any]) -> None:
        for entry in told[kind]:
            options = dict(entry)
            path = options.pop("file")
            self.bar.start(f"Importing {path.name}")
            record = import_from_server(self.who.track, kind, path, preview=False, on_progress=self.bar, **options)
            assert record.job is not None
            self._see_through(record.job, "Scoring the runs")
            self.say(f"{kind}: {path.name}")

    def _runs(self, described: list[dict[str, Any]]) -> list[Run]:
        runs, problems = [], []
        for entry in self.bar.each("Copying the runs", described):
            try:
                runs.append(self._submit(entry))
            except Refused as refusal:
                problems.append(said(entry["file"][0].name, str(refusal)))
        self._work("Checking the runs")
        for run in runs:
            run.refresh_from_db()
            problems += map(Problem.from_json, run.problems)
        if sum(run.state == Run.State.ACCEPTED for run in runs) < len(described):
            raise InputError(problems)
        self.warn(problems)
        if runs:
            self.say(f"runs: {len(runs):,}")
        return runs

    def _submit(self, entry: dict[str, Any]) -> Run:
        """A run that is already in keeps its place, unless its file has changed."""
        details = {"late": False, **{name: value for name, value in entry.items() if name not in ("file", "pooled")}}
        details.setdefault("baseline", "team" not in entry)
        whose = {"team__name": " ".join(entry["team"].split())} if "team" in entry else {"baseline": True}
        earlier = self.who.track.runs.filter(name=entry["name"], state=Run.State.ACCEPTED, **whose).first()
        if earlier and sorted(earlier.files.values_list("sha256", flat=True)) == sorted(map(_sha256, entry["file"])):
            return change_run(self.who, earlier, **{key: details[key] for key in details if key not in SENT_ONCE})
        with ExitStack() as stack:
            sent = [File(stack.enter_context(path.open("rb"))) for path in entry["file"]]
            return submit_run(self.who, sent, replaces=earlier.pk if earlier else None, **details)

    def _record_pool(self, runs: list[Run], depth: int) -> None:
        if not runs:
            raise Refused("No run of this file fed the pool.", "pool")
        last = self.who.track.pool_extensions.filter(method=PoolExtension.Method.PAST).order_by("pk").last()
        if not (last and last.settings["depth"] == depth and set(last.runs.all()) == set(runs)):
            self.bar.start("Recording the pool")
            record_past_pool(self.who, runs, depth)
        self.say(f"runs that fed the pool: {len(runs):,}")

    def _see_through(self, job: Job, doing: str) -> None:
        self._work(doing)
        job.refresh_from_db()
        problems = [Problem.from_json(problem) for problem in job.problems]
        if job.state == Job.State.FAILED:
            raise InputError(problems)
        self.warn(problems)

    def _work(self, doing: str) -> None:
        """Until the track has no open job. If the site is running, its workers take some of them."""
        waiting = self.who.track.jobs.filter(state__in=OPEN_STATES)
        while waiting.exists():
            if queued := list(waiting.filter(state=Job.State.QUEUED).order_by("pk").values_list("pk", flat=True)):
                for job_id in self.bar.each(doing, queued):
                    jobs.perform(job_id)
            else:
                jobs.sweep()
                time.sleep(0.1)
        self.who.track.refresh_from_db()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
