"""Every route, as every role, in every phase. `table` says who gets what, and `audiences` who may meet what."""

import os
import re
from dataclasses import replace

import pytest
from django.urls import URLResolver, get_resolver, resolve

from tests.gate.asking import Asker
from tests.gate.audiences import OPERATOR, ORGANISERS, Audiences, planted
from tests.gate.table import API, table
from tests.gate.world import PHASES, ROLES

pytestmark = pytest.mark.django_db


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern), entry.callback


def route_of(row):
    return resolve(row.address.partition("?")[0]).route


def left_out(rows):
    """What the URL map has and these rows do not. A page does not declare its methods, so any one counts."""
    listed, missing = {(route_of(row), row.method) for row in rows}, []
    for route, view in routes(get_resolver()):
        if f"/{route}".startswith(API):
            methods = [name.upper() for name in ("get", "post", "put", "patch", "delete") if hasattr(view.cls, name)]
            missing += [f"{method} {route}" for method in methods if (route, method) not in listed]
        elif not listed & {(route, "GET"), (route, "POST")}:
            missing.append(route)
    return missing


def test_no_route_is_left_out(world):
    assert not left_out(table(PHASES["open"], world.ids)), "Give these a row in tests/gate/table.py"


def test_a_page_does_nothing_by_a_method_that_the_table_does_not_give_it(world):
    """A page does not declare its methods, so this is what finds a form that has no row."""
    phase = PHASES["open"]
    world.enter(phase)
    rows = [row for row in table(phase, world.ids) if not row.address.startswith(API)]
    listed, asker, things = {(route_of(row), row.method) for row in rows}, Asker(world), planted(phase, world)
    faults = []
    for row in {route_of(row): row for row in rows}.values():
        for method in ("GET", "POST", "DELETE"):
            for role in () if (route_of(row), method) in listed else ("organiser", "member", "visitor"):
                answer = asker.ask(role, replace(row, method=method))
                if answer.changed or answer.status >= 500 or leaks(answer, role, things):
                    faults.append(f"{role}: {method} {row.address}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("phase", PHASES.values(), ids=PHASES)
def test_each_role_gets_what_is_meant_for_it_and_nothing_else(world, phase):
    world.enter(phase)
    asker, things, may = Asker(world), planted(phase, world), Audiences(phase)
    faults, unseen = {}, set(things if is_exhaustive(phase) else ())
    for row, role in cells(world, phase):
        answer = asker.ask(role, row)
        if row.method == "GET":
            unseen -= {thing for thing in unseen if role == witness(things[thing]) and re.search(thing, answer.text)}
        for fault in [*leaks(answer, role, things), *wrongs(answer, role, row, phase, may)]:
            faults.setdefault(f"{row}: {fault}", []).append(role)
    report = [f"The search proves nothing, since nobody was shown {thing}" for thing in unseen]
    report += [f"{fault} ({', '.join(roles)})" for fault, roles in faults.items()]
    assert not report, "\n".join(report)


def is_exhaustive(phase):
    return phase.name == "open" or os.environ.get("RUNPOOL_TEST_EVERY_CELL")


def cells(world, phase):
    """Every row with every role, except that a row on which phases have no bearing gets all roles in only one.

    In the other phases it gets the rival and one more role, in turn. RUNPOOL_TEST_EVERY_CELL=1 leaves nothing out.
    """
    tables = {name: table(each, world.ids) for name, each in PHASES.items()}
    roles, turn = list(ROLES), list(PHASES).index(phase.name)
    for place, row in enumerate(tables[phase.name]):
        constant = all(rows[place].roles == row.roles for rows in tables.values())
        shows_more_in_time = row.method == "GET" and "/tracks/" in row.address and row.roles - ORGANISERS - OPERATOR
        if is_exhaustive(phase) or not constant or shows_more_in_time or row.works_in == phase.name:
            yield from ((row, role) for role in roles)
        else:
            yield from ((row, role) for role in dict.fromkeys(["rival", roles[(place + turn) % len(roles)]]))


def witness(roles):
    """The organiser, unless the thing is not theirs to see."""
    return next(role for role in ROLES if role in roles)


def leaks(answer, role, things):
    return [f"leaks {thing}" for thing, roles in things.items() if role not in roles and re.search(thing, answer.text)]


def wrongs(answer, role, row, phase, may):
    status, reads = answer.status, row.method == "GET"
    if status >= 500:
        yield f"breaks down with {answer.error!r}"
    elif answer.changed and (reads or role not in row.roles):
        yield "changes something"
    elif role in row.roles:
        if answer.asks_to_sign_in or (status >= 400 if reads else status in (403, 404, 405)):
            yield f"is refused with {status}"
        elif not reads and row.works_in == phase.name and not answer.changed:
            yield f"does nothing, and answers {status}"
    elif not (role == "visitor" and answer.asks_to_sign_in):
        hidden = "/tracks/trees/" in row.address and role not in may.track
        if reads or hidden:
            if status != row.turned_away_with:
                yield f"answers {status}, not {row.turned_away_with}"
        elif row.address.startswith(API) and status < 400:
            yield f"answers {status} to a write that it should refuse"
    if "public" in answer.headers.get("Cache-Control", "") and role != "visitor":
        yield "lets a shared cache keep it"
