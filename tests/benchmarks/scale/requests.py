"""The gate's table of working requests, turned towards the large tracks.

A route gets timed by getting a row in `tests/gate/table.py`, which it cannot do without.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from campaign.results.plots import KINDS as PLOTS
from tests.gate.audiences import ORGANISERS
from tests.gate.table import API, Row, Table, table
from tests.gate.world import Phase

PHASE = Phase("measured", takes_runs=True, leaderboard=True, audience="public", files=True, archived=True)
ROLES = ("organiser", "operator", "member", "assessor", "unsigned", "outsider", "visitor")
OF_THE_TRACK = re.compile(r"/tracks/trees/|/runs/\{|/jobs/\{")
GATES_NAMES = re.compile(r"\b(trees|ash|birch|oak)\b")
"""Its track, a disputed document of topic 7, one that waits for the assessor there, and one pooled for topic 8."""


@dataclass(frozen=True)
class Request:
    name: str
    role: str
    row: Row
    rehearsal: Row
    """The same on the gate's own small track. It loads the code and the templates, and none of the large data."""


class Placeholders:
    def __getattr__(self, name):
        return f"{{{name}}}"


def rows(ids):
    """The gate's, and those that would tell nothing on a track as small as the gate's."""
    more = Table()
    more.under("/tracks/trees/")
    more.get(ORGANISERS, "manage/topics/?page=9999", "manage/topics/?q=tea", "manage/runs/?page=9999")
    more.get(ORGANISERS, "manage/log/?page=9999", "manage/jobs/?page=9999", "manage/documents/?after=LA000009")
    run = f"?run={ids.alias}"
    of_runs = {"median": run, "curve": run, "wins": f"{run}&run={ids.rival_alias}"}
    more.get(ORGANISERS, *(f"results/1/plots/{kind}.svg{of_runs.get(kind, '')}" for kind in PLOTS if kind != "means"))
    more.under(f"{API}tracks/trees/")
    more.get(ORGANISERS, "topics/?page=last", "runs/?page=last", "log/?page=last", "jobs/?page=last")
    more.get(ORGANISERS, "judgments/?page=last", "disagreements/?page=last")
    return [row for row in (*table(PHASE, ids), *more) if row.roles]


def requests(world_ids, track=None):
    """Those that concern `track`, which has the ids and names that differ from the gate's, or else all the others."""
    ids, seen = (track.ids if track else world_ids), Counter()
    for shown, row, rehearsal in zip(rows(Placeholders()), rows(ids), rows(world_ids), strict=True):
        if bool(OF_THE_TRACK.search(shown.address)) != bool(track):
            continue
        name = str(shown)
        if track:
            name = name.replace("/trees/", f"/{track.slug}/") if "/trees/" in name else f"{name} of {track.slug}"
            row = _towards(track.names, row)
        if seen[name]:
            name += f" with {', '.join(row.body)}"
        seen[name] += 1
        for role in _roles(row)[: None if not track or track.slug == "trec" or "live" in name else 1]:
            yield Request(f"{name} as {role}", role, row, rehearsal)


def _roles(row):
    """The first who may. A read can also be made as the least privileged of those who may, whose answer differs."""
    able = [role for role in ROLES if role in row.roles]
    if "assessor" in able and "member" not in able:
        return ["assessor", *["organiser"] * (row.method == "GET" and "organiser" in able)]
    if row.method != "GET":
        return able[:1]
    least = next((role for role in ("visitor", "member") if role in able), able[0])
    return list(dict.fromkeys([able[0], least]))


def _towards(names, row):
    def renamed(value):
        return GATES_NAMES.sub(lambda found: names[found[0]], value) if isinstance(value, str) else value

    body = {field: renamed(value) for field, value in row.body.items()}
    if "rule" in body:
        body["reworded"] = "keep"
        if row.address.startswith(API):
            del body["assessors"]  # Freeze everybody's judgments, not one assessor's.
    return replace(row, address=renamed(row.address), body=body)
