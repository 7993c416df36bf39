"""Giving a site the runs that its twin on SQLite has checked, which spares checking a thousand of them twice."""

import json
import os
from pathlib import Path

from django.db import transaction

from tracks import files
from tracks.actions import audit
from tracks.models import Job, RunFile

OF_A_RUN = ("name", "description", "type", "priority", "state", "problems", "copy", "lines", "topic_count")
OF_A_FILE = ("name", "size", "sha256", "stored")


def offer_runs(bench, track):
    offered = [
        {
            "team": file.run.team.name,
            "run": {name: getattr(file.run, name) for name in OF_A_RUN},
            "file": {name: getattr(file, name) for name in OF_A_FILE},
        }
        for file in RunFile.objects.filter(run__track=track).select_related("run__team")
    ]
    _offer(bench.folder, track).write_text(json.dumps(offered))


@transaction.atomic
def take_runs(bench, track):
    """With the job and the log entries that each would have left. Say whether the twin had any to offer."""
    if not (bench.twin and _offer(bench.twin, track).exists()):
        return False
    task, taken = track.tasks.get(), set(track.runs.values_list("name", flat=True))
    for each in json.loads(_offer(bench.twin, track).read_text()):
        if each["run"]["name"] in taken:
            continue
        for sha256 in (each["run"]["copy"], each["file"]["stored"]):
            theirs, ours = (Path(folder, "files", files.kept_name(sha256)) for folder in (bench.twin, bench.folder))
            ours.parent.mkdir(exist_ok=True)
            if not ours.exists():
                os.link(theirs, ours)
        team = track.campaign.teams.get(name=each["team"])
        user = team.memberships.earliest("pk").user
        run = track.runs.create(task=task, team=team, submitted_by=user, **each["run"])
        run.files.create(**each["file"])
        done = {"state": Job.State.DONE, "attempt": 1, "last_attempt": 3, "finished_at": run.received_at}
        track.jobs.create(kind="check_run", arguments={"run_id": run.pk}, user=user, queue="prompt", **done)
        audit.record(user, track, "submit_run", run=run.pk, name=run.name, team=team.name)
        audit.record(None, track, "check_run", run=run.pk, name=run.name, state=run.state)
    return True


def _offer(folder, track):
    return Path(folder) / "benchmark" / f"runs of {track.slug}.json"
