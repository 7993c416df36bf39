"""The live table of a leaderboard, made ready for `results/live_table.html`."""

from functools import partial
from typing import Any

from django.urls import reverse

from campaign.results.choices import Choice
from campaign.results.grid import grid
from campaign.results.links import with_query
from tracks.access.results import may_see_live_table
from tracks.access.standing import Standing
from tracks.queries.live import live_table
from tracks.queries.tables import Table


def live_context(who: Standing, choice: Choice | None = None) -> dict[str, Any] | None:
    if not may_see_live_table(who):
        return None
    choice, address = choice or Choice(), reverse("leaderboard", args=[who.track.slug])
    return unpublished_grid(live_table(who, choice.qrels), choice, address)


def unpublished_grid(table: Table | None, choice: Choice, address: str) -> dict[str, Any]:
    link = partial(_link, address, qrels=choice.qrels)
    return {"address": address, "choice": choice, "grid": grid(table, choice, link) if table and table.rows else None}


def _link(address: str, **query: Any) -> str:
    return with_query(address, query)
