"""Finding, in a built site, the things that the gate's requests name."""

import json
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from tests.benchmarks.scale.stages import account, standing
from tests.cast import api
from tracks.models import Assignment, PoolItem


@dataclass(frozen=True)
class Place:
    slug: str
    ids: SimpleNamespace
    names: dict


def world(bench):
    """The gate's `ids`, and each role's token."""
    kept = json.loads((Path(bench.folder) / "benchmark" / "world.json").read_text())
    return SimpleNamespace(**kept | {"ids": SimpleNamespace(**kept["ids"])})


def place(slug, world_ids):
    """What a track lacks, as a leaderboard lacks a pool, gets the id 0. Those requests are timed on the others."""
    track = standing(slug).track
    own = track.runs.filter(team=world_ids.team).order_by("pk")
    aliases = track.publications.get(number=1).runs.order_by("run")
    found = {
        "run": own.filter(state="accepted"),
        "file": own.filter(state="accepted").first().files,
        "withdrawn": own.filter(state="withdrawn"),
        "waiting": track.imports.filter(preview=True),
        "preview": track.jobs.filter(kind="preview_pool"),
        "job": track.jobs.filter(state="failed"),
        "step": track.pool_extensions,
        "assignment": Assignment.objects.filter(assessor__track=track, assessor__name="assessor"),
        "seat": track.assessors.filter(name="seat"),
        "model": track.assessors.filter(name="model"),
    }
    ids = {name: rows.values_list("pk", flat=True).first() or 0 for name, rows in found.items()}
    ids["alias"] = aliases.filter(run__team=world_ids.team).first().alias
    ids["rival_alias"] = aliases.exclude(run__team=world_ids.team).first().alias
    names = {"trees": slug, "ash": "none", "birch": "none", "oak": "none"}
    if ids["step"]:
        disputes = _read("organiser", f"{slug}/disagreements/", topic="7")["results"]
        names["ash"] = next(each["document"] for each in disputes if each["topic"] == "7")
        names["birch"] = _read("assessor", f"{slug}/next/", topic="7")["document"]
        names["oak"] = PoolItem.objects.filter(topic__track=track, topic__name="8").first().document
    return Place(slug, SimpleNamespace(**vars(world_ids) | ids), names)


def _read(role, path, **query):
    return api(account(role)).get(f"/api/v1/tracks/{path}", query).json()
