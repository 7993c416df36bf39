"""Aliases for a track's teams and runs, such as T07 and T07-2."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tracks.models import PublishedRun, PublishedTeam, Run, Track


@dataclass(frozen=True)
class Aliases:
    """Both by the id of what they stand for."""

    teams: dict[int, str]
    runs: dict[int, str]


def draw_aliases(track: Track, runs: Sequence[Run]) -> Aliases:
    """Those of earlier publications are kept. New ones are drawn by lot, so they tell nothing of names or times."""
    teams = dict(PublishedTeam.objects.filter(publication__track=track).values_list("team", "alias"))
    known = dict(PublishedRun.objects.filter(publication__track=track).values_list("run", "alias"))
    last: defaultdict[str, int] = defaultdict(int)
    for alias in known.values():
        team, _, number = alias.partition("-")
        last[team] = max(last[team], int(number))

    new_teams = _shuffled(list({run.team_id for run in runs} - set(teams)))
    first = max((int(alias[1:]) for alias in teams.values()), default=0) + 1
    width = max(2, len(str(first + len(new_teams) - 1)))
    teams |= {team_id: f"T{number:0{width}}" for number, team_id in enumerate(new_teams, first)}
    for run in _shuffled([run for run in runs if run.pk not in known]):
        team = teams[run.team_id]
        last[team] += 1
        known[run.pk] = f"{team}-{last[team]}"
    return Aliases(teams, known)


def _shuffled(items: list) -> list:
    return secrets.SystemRandom().sample(items, len(items))
